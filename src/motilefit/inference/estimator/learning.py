"""Learn one summary for each parameter from many statistics (Fearnhead & Prangle 2012)."""

from typing import NamedTuple

import numpy as np

from .ridge import Ridge, ridge


class LearnedSummaries(NamedTuple):
    """Regression estimates of the parameters, in units of their own errors.

    In those units a distance means the same for every parameter, and a parameter that the statistics cannot
    predict has a summary that hardly varies, so it costs no simulations.
    """

    regression: Ridge
    error: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self.regression.predict(rows) / self.error

    @property
    def held_out(self) -> np.ndarray:
        """The summaries of the training rows, each learned without that row."""
        return self.regression.held_out / self.error


def learn_summaries(theta: np.ndarray, rows: np.ndarray, weights: np.ndarray | None = None) -> LearnedSummaries:
    regression = ridge(rows, theta, weights)
    error = np.sqrt(np.average((regression.held_out - theta) ** 2, axis=0, weights=weights))
    return LearnedSummaries(regression, np.maximum(error, 1e-6 * theta.std(axis=0) + 1e-300))


def nearest(offsets: np.ndarray, count: int) -> np.ndarray:
    """The indices of the shortest rows, in their original order, so that they stay independent draws."""
    squares = np.einsum("ij,ij->i", offsets, offsets)
    return np.sort(np.argpartition(squares, min(count, len(squares)) - 1)[:count])
