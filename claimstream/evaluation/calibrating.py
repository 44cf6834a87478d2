"""Fitting a judge's weights and thresholds to labelled events."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from claimstream.evaluation.figures import share
from claimstream.evaluation.labels import Labels
from claimstream.evaluation.runs import Run
from indexer.atomic import replacing_file
from indexer.errors import SetupError
from indexer.plurals import counted
from matchers.calibration import Calibration, calibration_path

FEWEST_LABELS = 50
FEWEST_OF_EACH = 10
LOWEST_THRESHOLD = 0.05
"""Below it lie the many pairs that never became events, of which the labels say nothing."""

Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Fit:
    judge_name: str
    calibration: Calibration
    before: Run
    """The judge's events."""
    after: Run
    """The same, scored anew; those below the review threshold are gone."""


def fit_calibration(
    run: Run, labels: Labels, precision: float, review_precision: float, judge_name: str | None = None
) -> Fit:
    judge_name = _choose_judge(run, judge_name)
    evidence = {
        ids: (finding.retrieval_log_odds, finding.judge_log_odds)
        for ids, finding in run.items()
        if finding.judge_name == judge_name
        and finding.retrieval_log_odds is not None
        and finding.judge_log_odds is not None
    }
    labelled = [ids for ids in evidence if labels.of(ids) is not None]
    truth = np.array([labels.of(ids) for ids in labelled], dtype=float)
    right, wrong = int(truth.sum()), int((1 - truth).sum())
    if len(truth) < FEWEST_LABELS or min(right, wrong) < FEWEST_OF_EACH:
        raise SetupError(
            f"Too few labelled events to calibrate: {right} right and {wrong} wrong. It takes {FEWEST_LABELS}, with "
            f"{FEWEST_OF_EACH} of each kind; a low CLAIMSTREAM_REVIEW_THRESHOLD gives more events to label."
        )

    inputs = np.array([(*evidence[ids], 1.0) for ids in labelled])
    weights = _logistic_weights(inputs, truth)
    scores = expit(inputs @ weights)
    alert = _threshold(scores, truth, precision)
    if alert is None:
        raise SetupError(
            f"No threshold gives precision {precision:g} on {counted(len(truth), 'labelled event')} with a margin for "
            "chance: label more of them, or ask for less."
        )
    calibration = Calibration(
        retrieval_weight=weights[0],
        judge_weight=weights[1],
        bias=weights[2],
        alert_threshold=alert,
        review_threshold=min(alert, _threshold(scores, truth, review_precision) or alert),
    )
    rescored = {ids: float(expit(calibration.log_odds(*odds))) for ids, odds in evidence.items()}
    after = {
        ids: replace(run[ids], score=score, tier="alert" if score >= alert else "review")
        for ids, score in rescored.items()
        if score >= calibration.review_threshold
    }
    return Fit(judge_name, calibration, {ids: run[ids] for ids in evidence}, after)


def save_calibration(home: Path, fit: Fit) -> Path:
    path = calibration_path(home, fit.judge_name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing_file(path) as file:
        file.write(fit.calibration.model_dump_json(indent=2).encode() + b"\n")
    return path


def _choose_judge(run: Run, wanted: str | None) -> str:
    names = Counter(finding.judge_name for finding in run.values() if finding.judge_name)
    if not names:
        raise SetupError("No event names its judge and log-odds: use events from `match`, `worker` or `replay`.")
    if wanted is None and len(names) == 1:
        return next(iter(names))
    if wanted is None or wanted not in names:
        listed = "; ".join(f"{name!r} ({counted(count, 'event')})" for name, count in names.most_common())
        raise SetupError(f"Choose one of the events' judges with --judge: {listed}")
    return wanted


def _logistic_weights(inputs: Floats, truth: Floats) -> Floats:
    """Weights are never negative, and stay near 1 where the labels are silent, as when a judge said yes to all."""
    prior, pull = np.array([1.0, 1.0, 0.0]), np.array([1.0, 1.0, 0.0])

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_odds, drift = inputs @ weights, pull * (weights - prior)
        value = np.sum(np.logaddexp(0, log_odds) - truth * log_odds) + drift @ drift / 2
        return value, inputs.T @ (expit(log_odds) - truth) + drift

    weights: Floats = minimize(loss, prior, jac=True, bounds=[(0, None), (0, None), (None, None)]).x
    return weights


def _threshold(scores: Floats, truth: Floats, precision: float) -> float | None:
    """The lowest that beats `precision` by one standard error: one that just meets it would miss half the time."""
    order = np.argsort(-scores)
    ranked, rights = scores[order], np.cumsum(truth[order])
    for at in reversed(range(len(ranked))):
        below = ranked[at + 1] if at + 1 < len(ranked) else ranked[at] * 0.999
        separates = ranked[at] > below and ranked[at] >= LOWEST_THRESHOLD
        if separates and share(int(rights[at]), at + 1, z=1).low >= precision:
            return max(float(ranked[at] + below) / 2, LOWEST_THRESHOLD)
    return None
