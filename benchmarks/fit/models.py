"""The product's models with their outputs kept on disk, so that a second fit takes minutes."""

import pickle
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from zlib import crc32

import numpy as np

from indexer.embedding import Embedder, load_embedder
from indexer.factcheck import FactCheck
from indexer.headlines import affirmed_text
from indexer.networks import Floats
from indexer.snapshot import Snapshot
from matchers import fitted
from matchers.catalogue import Catalogue
from matchers.judges.base import Pair
from matchers.judges.embedded import DEFAULT_MODEL, EmbeddedJudge
from matchers.judges.settings import JudgeSettings
from matchers.second_opinion import SecondOpinion
from matchers.space import Space


class Memo:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path
        self._known = pickle.loads(path.read_bytes()) if path.exists() else {}

    def get(self, items: Sequence, compute: Callable, key: Callable[..., Hashable] = lambda item: item) -> Floats:
        if missing := {key(item): item for item in items if key(item) not in self._known}:
            self._known |= zip(missing, compute(list(missing.values())), strict=True)
            self._path.write_bytes(pickle.dumps(self._known))
        return np.array([self._known[key(item)] for item in items], np.float32)


def _label(model: str, adapter: Path | None) -> str:
    return Path(model).name + (f"-{crc32(adapter.read_bytes()):x}" if adapter else "")


class KeptEmbedder:
    def __init__(self, name: str, folder: Path, adapter: Path | None = None) -> None:
        self._embedder = load_embedder(name, "auto", adapter)
        self.name, self.dimensions, self.tokenize = name, self._embedder.dimensions, self._embedder.tokenize
        paths = (folder / f"{_label(name, adapter)}-{kind}.pkl" for kind in ("posts", "factchecks"))
        self._posts, self._factchecks = map(Memo, paths)

    def embed_posts(self, texts: Sequence[str]) -> Floats:
        return self._posts.get(texts, self._embedder.embed_posts)

    def embed_factchecks(self, factchecks: Sequence[FactCheck]) -> Floats:
        return self._factchecks.get(factchecks, self._embedder.embed_factchecks, affirmed_text)


class KeptJudge:
    def __init__(self, folder: Path, *, tuned: bool) -> None:
        self._settings = JudgeSettings(judge_model=None if tuned else DEFAULT_MODEL)
        self._answers = Memo(folder / f"{_label(DEFAULT_MODEL, fitted.JUDGE_ADAPTER if tuned else None)}.pkl")

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """A row of the log-odds of a match, and one of those of a dispute."""
        return self._answers.get(pairs, self._ask).T

    def _ask(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, float]]:
        return [(each.log_odds, each.disputes or 0.0) for each in self._judge.judge([Pair(*pair) for pair in pairs])]

    @cached_property
    def _judge(self) -> EmbeddedJudge:
        return EmbeddedJudge(self._settings)


class Models:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.embedder = KeptEmbedder(fitted.EMBEDDING_MODEL, folder)
        for_posts = KeptEmbedder(fitted.EMBEDDING_MODEL, folder, fitted.POST_ADAPTER)
        self.space = replace(Space.of(fitted.EMBEDDING_MODEL, "auto"), embedder=for_posts)
        self.second_opinion = SecondOpinion(KeptEmbedder(fitted.SECOND_MODEL, folder))
        self.judge, self.plain_judge = KeptJudge(folder, tuned=True), KeptJudge(folder, tuned=False)

    def catalogue(self, factchecks: Sequence[FactCheck]) -> Catalogue:
        return catalogue_of(factchecks, self.embedder, self.space)


def catalogue_of(factchecks: Sequence[FactCheck], embedder: Embedder, space: Space) -> Catalogue:
    return Catalogue(Snapshot("fit", factchecks, embedder.embed_factchecks(factchecks)), space)
