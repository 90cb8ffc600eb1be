"""Weighted ridge regression with leave-one-out predictions, for learning summaries and for adjustment."""

from typing import NamedTuple

import numpy as np

_PENALTIES = np.logspace(-9, 2, 23)


class Ridge(NamedTuple):
    centre: np.ndarray
    slopes: np.ndarray
    intercept: np.ndarray
    #: For each training row, the prediction of slopes that left it out. Unlike a fitted value, this is no
    #: closer to its target than a prediction for new data would be.
    held_out: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        return (features - self.centre) @ self.slopes + self.intercept


def ridge(features: np.ndarray, targets: np.ndarray, weights: np.ndarray | None = None) -> Ridge:
    """Regress each column of `targets`, with the penalty that predicts it best."""
    rows = len(features)
    weights = np.full(rows, 1 / rows) if weights is None else weights / weights.sum()
    centre, intercept = weights @ features, weights @ targets
    x, y = features - centre, targets - intercept
    spread = np.sqrt(weights @ x**2)
    spread[spread <= 1e-12 * abs(centre)] = np.inf  # a constant, but for rounding
    x /= spread
    variances, axes = np.linalg.eigh((x.T * weights) @ x)
    x = x @ axes
    shrink = 1 / (np.maximum(variances, 0)[:, None] + _PENALTIES)
    leverage = weights[:, None] * (x**2 @ shrink)
    unexplained = np.maximum(1 - weights[:, None] - leverage, 1e-9)
    slopes, held_out = np.empty((x.shape[1], y.shape[1])), np.empty(y.shape)
    for column, covariance in enumerate((y.T * weights) @ x):
        candidates = covariance[:, None] * shrink
        errors = (y[:, [column]] - x @ candidates) / unexplained
        best = (weights @ errors**2).argmin()
        slopes[:, column] = axes @ candidates[:, best] / spread
        # The intercept keeps the row. A mean without it falls as the row's target rises, so where the slopes
        # are near 0 the prediction would be a faint but perfect copy of the target.
        held_out[:, column] = intercept[column] + x @ candidates[:, best] - leverage[:, best] * errors[:, best]
    return Ridge(centre, slopes, intercept, held_out)
