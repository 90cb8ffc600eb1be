"""Where a prior allows draws to lie, and a scale on which a regression cannot carry them out of it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Support(NamedTuple):
    bounds: np.ndarray
    #: Which rows of parameters are allowed, if the bounds alone do not tell.
    allows: Callable[[np.ndarray], np.ndarray] | None = None

    def fold(self, theta: np.ndarray) -> np.ndarray:
        """Map to a scale from which `unfold` cannot leave the bounds.

        Roots rather than logarithms: a rate near 0 is known about as well as a Poisson count, whose root has a
        steady variance, and draws close to a bound do not become outliers.
        """
        return np.stack([_fold(theta[..., column], *ends) for column, ends in enumerate(self.bounds)], axis=-1)

    def unfold(self, values: np.ndarray) -> np.ndarray:
        return np.stack([_unfold(values[..., column], *ends) for column, ends in enumerate(self.bounds)], axis=-1)

    def keep_allowed(self, adjusted: np.ndarray, theta: np.ndarray) -> np.ndarray:
        """Undo the adjustment of draws that it carried across a constraint other than the bounds."""
        if self.allows is None:
            return adjusted
        allowed = self.allows(adjusted.reshape(-1, adjusted.shape[-1])).reshape(*adjusted.shape[:-1], 1)
        return np.where(allowed, adjusted, theta)


def _fold(values: np.ndarray, low: float, high: float) -> np.ndarray:
    if np.isfinite(low) and np.isfinite(high):
        return np.arcsin(np.sqrt(np.clip((values - low) / (high - low), 0, 1)))
    if np.isfinite(low) or np.isfinite(high):
        return np.sqrt(abs(values - (low if np.isfinite(low) else high)))
    return values


def _unfold(values: np.ndarray, low: float, high: float) -> np.ndarray:
    if np.isfinite(low) and np.isfinite(high):
        return np.minimum(low + (high - low) * np.sin(values) ** 2, high)
    if np.isfinite(low) or np.isfinite(high):
        return low + values**2 if np.isfinite(low) else high - values**2
    return values
