"""The weights that `benchmarks.tune` and `benchmarks.fit` make, and the examples written for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from pydantic import BaseModel

from indexer.factcheck import FactCheck

FOLDER = Path(__file__).parent
EMBEDDING_MODEL = "intfloat/e5-small-v2"
SECOND_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
POST_ADAPTER = FOLDER / "post_adapter.npz"
"""For `EMBEDDING_MODEL`, on posts alone: an index holds the plain model's vectors."""
JUDGE_ADAPTER = FOLDER / "judge_adapter.npz"
STUDENT = FOLDER / "student.onnx"
TUNED_PROMPT = "PD-6+NLI-5, 0-shot, cut at 700"
JUDGE_NAME = f"google/flan-t5-base tuned for claims, {TUNED_PROMPT}"


class Linear(BaseModel):
    """Log-odds from named features, which may be numbers or arrays of them."""

    weights: dict[str, float] = {}
    bias: float = 0.0

    def __call__(self, features: Mapping[str, Any]) -> Any:
        return self.bias + sum(weight * features[name] for name, weight in self.weights.items())


class Weights(BaseModel):
    first_look: Linear = Linear()
    second_look: Linear = Linear()
    """A post passes the screen if both are above zero."""
    alone: Linear = Linear()
    """A pair by itself."""
    among_rivals: Linear = Linear()
    by_meaning: Linear = Linear()
    """A pair in two languages, where words cannot help."""
    with_tuned_judge: Linear = Linear()
    with_plain_judge: Linear = Linear()
    """For another embedded model or prompt."""
    even_odds: Linear = Linear()
    even_odds_by_one_embedding: Linear = Linear()
    even_odds_by_plain_judge: Linear = Linear()
    stance_by_words: Linear = Linear()
    stance_with_judge: Linear = Linear()
    reranking: Linear = Linear()
    alert_threshold: float = 0.5
    review_threshold: float = 0.1
    true_pair_cosine: float = 0.0
    """Of the anchors, under `EMBEDDING_MODEL`."""


@dataclass(frozen=True, slots=True)
class WrittenCase:
    factcheck: FactCheck
    repeats: list[str]
    disputes: list[str]
    near_misses: list[str]


@cache
def weights() -> Weights:
    return Weights.model_validate_json((FOLDER / "weights.json").read_bytes())


@cache
def arrays(name: str) -> dict[str, Any]:
    with np.load(FOLDER / f"{name}.npz") as archive:
        return dict(archive)


def written_cases() -> list[WrittenCase]:
    """Made-up fact-checks and posts: model-written and model-labelled."""
    rows = map(orjson.loads, (FOLDER / "written_pairs.jsonl").read_bytes().splitlines())
    return [
        WrittenCase(FactCheck(id=f"written-{number}", **row), row["repeats"], row["disputes"], row["near_misses"])
        for number, row in enumerate(rows)
    ]
