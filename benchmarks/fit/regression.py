"""Logistic regression on named features."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from matchers.fitted import Linear

Array = NDArray[np.float64]


def fit_linear(features: Mapping[str, Array], truth: Array, weights: Array, strength: float = 3.0) -> Linear:
    used = weights > 0
    inputs = np.column_stack(list(features.values()))[used]
    centre, spread = inputs.mean(0), inputs.std(0) + 1e-6
    model = LogisticRegression(C=1 / strength, max_iter=500)
    model.fit((inputs - centre) / spread, truth[used], sample_weight=weights[used])
    slopes = model.coef_[0] / spread
    return Linear(
        weights={name: round(float(slope), 4) for name, slope in zip(features, slopes, strict=True)},
        bias=round(float(model.intercept_[0] - slopes @ centre), 4),
    )


def columns(rows: list[dict[str, float]], *names: str) -> dict[str, Array]:
    return {name: np.array([row[name] for row in rows]) for name in names or rows[0]}
