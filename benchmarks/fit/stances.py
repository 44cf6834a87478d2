"""The weights that tell a post that disputes a claim from one that repeats it."""

import re

import numpy as np

from benchmarks.fit.data import Data, json_lines
from benchmarks.fit.models import Models
from benchmarks.fit.regression import Array, columns, fit_linear
from indexer.factcheck import FactCheck
from indexer.headlines import checked_claim
from matchers import fitted
from matchers.cleaning import clean
from matchers.stance_cues import cues
from matchers.statements import statement

ORIGINALS_DISPUTING = 0.045
"""The share of `dev`'s tweets that may be marked as disputing; a few of them do."""
WITH_JUDGE = {"judge": 1.0, "words": 0.4, "verdict": 4.0}
"""Chosen on `dev`: a fit would trust the words too much, since they pick its cases. The judge misses "debunked"."""
_JUDGE_MARGIN = 0.6
"""Just above the threshold are spreaders who call something else fake."""
_AUXILIARY = re.compile(r"\b(is|are|was|were|will|has|have|had|can|did|does)\b(?!['’]| not| no\b)")

Case = tuple[str, FactCheck, bool]


def fit_stance(data: Data, models: Models) -> None:
    by_id = {factcheck.id: factcheck for factcheck in data.factchecks}
    training = _training_cases(data, by_id)
    negations = json_lines(data.folder / "pairs" / "negations.jsonl")
    choosing = [
        (clean(row[kind]), by_id[row["factcheck"]], kind == "negated")
        for row in negations
        for kind in ("original", "negated")
    ]
    weights = fitted.weights()
    truth = np.array([disputes for _, _, disputes in training])
    weights.stance_by_words = fit_linear(_signs(training), truth, np.ones(len(truth)))
    weights.stance_with_judge = fitted.Linear(weights=WITH_JUDGE)

    signs, negated = _signs(choosing), np.array([disputes for _, _, disputes in choosing])
    _set_threshold("words", weights.stance_by_words, signs, negated)
    judged = models.judge([(text, statement(factcheck, remote=False)) for text, factcheck, _ in choosing])[1]
    both = signs | {"words": weights.stance_by_words(signs), "judge": judged}
    _set_threshold("words and judge", weights.stance_with_judge, both, negated, _JUDGE_MARGIN)


def _set_threshold(
    name: str, model: fitted.Linear, features: dict[str, Array], negated: Array, margin: float = 1e-3
) -> None:
    limit = np.quantile(model(features)[~negated], 1 - ORIGINALS_DISPUTING, method="higher")
    model.bias = round(model.bias - float(limit) - margin, 4)
    marked = model(features) > 0
    print(f"stance by {name}: negated {marked[negated].mean():.3f}, originals {marked[~negated].mean():.3f}")


def _signs(cases: list[Case]) -> dict[str, Array]:
    return columns([_cues(text, factcheck) for text, factcheck, _ in cases])


def _cues(text: str, factcheck: FactCheck) -> dict[str, float]:
    return cues(text, checked_claim(factcheck), factcheck.title or "")


def _training_cases(data: Data, by_id: dict[str, FactCheck]) -> list[Case]:
    """The written posts; and the true tweets of `train`, taken to repeat their claim, each beside a negated copy."""
    cases: list[Case] = []
    for case in fitted.written_cases():
        cases += [(clean(text), case.factcheck, text in case.disputes) for text in case.repeats + case.disputes]
    for post in data.stream:
        if post.gold and post.split == "train":
            factcheck = by_id[min(post.gold)]
            if not may_dispute(post.text, factcheck):
                cases.append((post.text, factcheck, False))
                if negated := negate(post.text, factcheck):
                    cases.append((negated, factcheck, True))
    return cases


def may_dispute(text: str, factcheck: FactCheck) -> bool:
    """The true tweets have no stance label; the others are taken to repeat their claim."""
    signs = _cues(text, factcheck)
    return any(signs[name] for name in ("verdict", "scorn", "denial", "opens_with_no", "negated_statement"))


def negate(text: str, factcheck: FactCheck) -> str | None:
    """Puts a "not" at the first verb where it bears on the claim."""
    negated = (f"{text[: verb.end()]} not{text[verb.end() :]}" for verb in _AUXILIARY.finditer(text))
    return next((each for each in negated if _cues(each, factcheck)["negates_main_clause"] >= 0.5), None)
