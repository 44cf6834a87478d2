"""Texts to unit vectors, with any sentence-transformers model."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
import orjson
from tokenizers import Tokenizer

from indexer.factcheck import FactCheck
from indexer.headlines import affirmed_text
from indexer.networks import Floats, Recipe, Runtime, converted, open_network

BUILDER = "indexer.sentence_model"
MAX_TOKENS = 256


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def dimensions(self) -> int: ...

    def embed_factchecks(self, factchecks: Sequence[FactCheck]) -> Floats: ...

    def embed_posts(self, texts: Sequence[str]) -> Floats: ...

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]: ...


class SentenceEmbedder:
    def __init__(self, name: str, runtime: Runtime, adapter: Path | None) -> None:
        recipe = Recipe(BUILDER, name, adapter)
        folder = converted(recipe, runtime)
        self._facts = orjson.loads((folder / "facts.json").read_bytes())
        self.name = name
        self.dimensions: int = self._facts["dimensions"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(self._facts["max_tokens"], MAX_TOKENS))
        self._network = open_network(recipe, runtime)

    def embed_factchecks(self, factchecks: Sequence[FactCheck]) -> Floats:
        return self.embed_documents([affirmed_text(factcheck) for factcheck in factchecks])

    def embed_documents(self, texts: Sequence[str]) -> Floats:
        return self._embed([self._facts["factcheck_prefix"] + text for text in texts])

    def embed_posts(self, texts: Sequence[str]) -> Floats:
        return self._embed([self._facts["post_prefix"] + text for text in texts])

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]

    def _embed(self, texts: list[str]) -> Floats:
        if not texts:
            return np.empty((0, self.dimensions), np.float32)
        return self._network.run(self.tokenize(texts))


@cache
def load_embedder(name: str, runtime: Runtime = "auto", adapter: Path | None = None) -> SentenceEmbedder:
    return SentenceEmbedder(name, runtime, adapter)
