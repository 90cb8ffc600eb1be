"""Weighted ridge regression, with the penalty chosen by generalised cross-validation (Golub et al. 1979).

Arrays have a row for each observation. Any leading axes hold separate regressions, which are solved together.
"""

from typing import NamedTuple

import numpy as np

_PENALTIES = np.logspace(-9, 2, 23)
#: Counting each degree of freedom 1.4 times keeps the penalty from being too small on few rows (Kim & Gu 2004).
_COST_OF_FREEDOM = 1.4
_ROUNDING = 1e-12


class RidgeFit(NamedTuple):
    """A prediction is a function of the features alone, so a row's own target cannot leak into it."""

    slopes: np.ndarray
    intercept: np.ndarray
    #: For each target: the penalty, the effective number of slopes, and the mean squared residual.
    penalty: np.ndarray
    freedom: np.ndarray
    residual_variance: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        return features @ self.slopes + self.intercept


class Ridge:
    """The principal axes of some features, from which any targets can be regressed on them cheaply.

    With `noise`, the fit is the one to be expected if each feature had further noise of that SD.
    """

    def __init__(
        self, features: np.ndarray, weights: np.ndarray | None = None, noise: np.ndarray | None = None
    ) -> None:
        count, size = features.shape[-2:]
        self.weights = np.full(count, 1 / count) if weights is None else weights / weights.sum(axis=-1, keepdims=True)
        self.effective_rows = 1 / (self.weights**2).sum(axis=-1, keepdims=True)
        self.centre = self.weights[..., None, :] @ features
        self.centred = features - self.centre
        if weights is None:
            covariance = self.centred.mT @ self.centred / count
        else:
            covariance = (self.centred.mT * self.weights[..., None, :]) @ self.centred
        if noise is not None:
            covariance += noise[..., None] ** 2 * np.eye(size)
        spread = np.sqrt(np.diagonal(covariance, axis1=-2, axis2=-1))[..., None]
        spread = np.where(spread > _ROUNDING * abs(self.centre.mT), spread, np.inf)
        variances, axes = np.linalg.eigh(covariance / spread / spread.mT)
        self.variances, self.axes = np.maximum(variances, 0)[..., None], axes / spread

    def fit(self, targets: np.ndarray) -> RidgeFit:
        """Regress each column of `targets`, with the penalty that should predict it best."""
        mean = self.weights[..., None, :] @ targets
        weighted = (targets - mean) * self.weights[..., None]
        total = np.einsum("...nt,...nt->...t", weighted, targets - mean)
        covariances = self.axes.mT @ (self.centred.mT @ weighted)

        # These have an axis for the penalties, and then one for the principal axes or for the targets.
        inverse = 1 / (self.variances.mT + _PENALTIES[:, None])
        kept = self.variances.mT * inverse
        freedom = kept.sum(axis=-1, keepdims=True)
        residual = np.maximum(total[..., None, :] - (inverse * (2 - kept)) @ covariances**2, 0)
        unused = 1 - _COST_OF_FREEDOM * (freedom + 1) / self.effective_rows[..., None]
        score = np.where(unused > 0, residual / np.maximum(unused, _ROUNDING) ** 2, np.inf)
        # Among equal scores the largest penalty wins.
        penalty = _PENALTIES[::-1][score[..., ::-1, :].argmin(axis=-2)]

        inverse = 1 / (self.variances + penalty[..., None, :])
        kept = self.variances * inverse
        slopes = self.axes @ (covariances * inverse)
        residual = np.maximum(total - (inverse * (2 - kept) * covariances**2).sum(axis=-2), 0)
        return RidgeFit(slopes, mean - self.centre @ slopes, penalty, kept.sum(axis=-2), residual)

    def least_squares(self, targets: np.ndarray) -> np.ndarray:
        """The slopes with no penalty."""
        covariances = self.axes.mT @ (self.centred.mT @ (targets * self.weights[..., None]))
        return self.axes @ (covariances / np.where(self.variances > _ROUNDING, self.variances, np.inf))

    def leverage(self, fit: RidgeFit) -> np.ndarray:
        """By (row, target): how much of a row's fitted value is its own target."""
        squares = (self.centred @ self.axes) ** 2
        return self.weights[..., None] * (1 + squares @ (1 / (self.variances + fit.penalty[..., None, :])))

    def standard_scores(self, features: np.ndarray) -> np.ndarray:
        """How many SDs new rows lie from the centre, along each principal axis."""
        return (features - self.centre) @ self.axes / np.sqrt(self.variances.mT + _ROUNDING)
