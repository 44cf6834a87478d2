"""A closer look at the fact-checks that are nearly level at the top of a ranking."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

from tokenizers import Tokenizer

from indexer.embedding import MAX_TOKENS, load_embedder
from indexer.factcheck import FactCheck
from indexer.networks import Recipe, Runtime, converted, open_network
from matchers.judges.base import Pair
from matchers.judges.embedded import EmbeddedJudge
from matchers.judges.settings import JudgeSettings
from matchers.scorer import Candidate
from matchers.second_opinion import SecondOpinion
from matchers.statements import statement

CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
LARGER_MODEL = "sentence-transformers/all-mpnet-base-v2"
CONTENDERS = 10
NEARLY_LEVEL = 0.17
WORTH_RERANKING = 0.65
"""In fused score, as `NEARLY_LEVEL`. A post whose best is lower is hardly about any fact-check."""

Pairs = Sequence[tuple[str, FactCheck]]


class Opinion(Protocol):
    def __call__(self, pairs: Pairs) -> Sequence[float]: ...


class CrossEncoder:
    def __init__(self, runtime: Runtime) -> None:
        recipe = Recipe("indexer.cross_model", CROSS_ENCODER)
        self._tokenizer = Tokenizer.from_file(str(converted(recipe, runtime) / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(2 * MAX_TOKENS)
        self._network = open_network(recipe, runtime)

    def __call__(self, pairs: Pairs) -> list[float]:
        encodings = self._tokenizer.encode_batch_fast([(text, factcheck.text) for text, factcheck in pairs])
        return [float(row[0]) for row in self._network.run([each.ids for each in encodings])] if pairs else []


def load_opinions(runtime: Runtime) -> dict[str, Opinion]:
    larger = SecondOpinion(load_embedder(LARGER_MODEL, runtime))
    judge = partial(_judged, EmbeddedJudge(JudgeSettings(), runtime))
    return {"cross_encoder": CrossEncoder(runtime), "larger_cosine": larger.cosines, "judge": judge}


def _judged(judge: EmbeddedJudge, pairs: Pairs) -> list[float]:
    rulings = judge.judge([Pair(text, statement(factcheck, remote=False)) for text, factcheck in pairs])
    return [ruling.log_odds for ruling in rulings]


def contenders(ranking: Sequence[Candidate], least: float = WORTH_RERANKING) -> list[Candidate]:
    """The top of a ranking, if its order is in doubt."""
    if not ranking or ranking[0].fused < least:
        return []
    level = [candidate for candidate in ranking[:CONTENDERS] if candidate.fused > ranking[0].fused - NEARLY_LEVEL]
    return level if len(level) > 1 else []


def with_opinions(
    opinions: dict[str, Opinion], pairs: Pairs, candidates: Sequence[Candidate]
) -> list[dict[str, float]]:
    views = {name: opinion(pairs) for name, opinion in opinions.items()}
    return [each.features | {name: view[at] for name, view in views.items()} for at, each in enumerate(candidates)]
