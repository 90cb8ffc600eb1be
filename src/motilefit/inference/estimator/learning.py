"""Learn one summary for each parameter from many statistics (Fearnhead & Prangle 2012)."""

from typing import NamedTuple

import numpy as np

from ..._jit import kernel
from ...running.seeds import Streams
from .model_error import MISFIT_SCORE, model_error
from .ridge import Ridge

#: A summary's error is nearly all model error if that makes it this many times as large.
_MOSTLY_MODEL_ERROR = 3


class LearnedSummaries(NamedTuple):
    """Regression estimates of the parameters, in units of their own errors. A first axis may hold data sets.

    In those units a distance means the same for every parameter, and a parameter that the statistics cannot
    predict has a summary that hardly varies, so it costs no simulations.
    """

    slopes: np.ndarray
    error: np.ndarray
    #: How much further the parameters of new data lie from their summaries than those of the training rows do.
    optimism: np.ndarray
    #: The SD of the noise to add to each simulated statistic, for data that the model cannot produce.
    model_error: np.ndarray
    #: Whether `error` is nearly all model error, which is only a rough guess.
    guessed: np.ndarray

    def of(self, data_set: int) -> "LearnedSummaries":
        return LearnedSummaries(*(field[data_set] for field in self))

    def offsets(self, rows: np.ndarray, observed: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        """The summaries of simulations less those of one data set."""
        if self.model_error.any():
            rows = rows + self.model_error * generator.standard_normal(rows.shape)
        return (rows - observed) @ self.slopes


class SummaryLearner:
    """Regressions of `theta` on `rows`. Both have a first axis of data sets, or of length 1 to serve any data."""

    def __init__(self, theta: np.ndarray, rows: np.ndarray, weights: np.ndarray | None = None) -> None:
        self.theta, self.rows, self.weights = theta, rows, weights
        self.ridge = Ridge(rows, weights)
        self.without_misfit = _summaries(self.ridge, theta)

    def for_data(self, observed: np.ndarray) -> LearnedSummaries:
        """The summaries for each row of observed statistics, which allow for any misfit."""
        repeats = len(observed) // len(self.rows)
        learned = LearnedSummaries(*(np.repeat(field, repeats, axis=0) for field in self.without_misfit))
        outlying = abs(self.ridge.standard_scores(observed[:, None])).max(axis=(1, 2)) > MISFIT_SCORE
        for index in np.flatnonzero(outlying):
            source = index // repeats
            theta, rows = self.theta[source], self.rows[source]
            if (noise := model_error(theta, rows, observed[index])).any():
                noisy = _summaries(Ridge(rows, None if self.weights is None else self.weights[source], noise), theta)
                guessed = (noisy.error > _MOSTLY_MODEL_ERROR * learned.error[index]).any()
                for field, value in zip(learned, noisy._replace(model_error=noise, guessed=guessed), strict=True):
                    field[index] = value
        return learned


def learn_offsets(
    theta: np.ndarray, rows: np.ndarray, observed: np.ndarray, weights: np.ndarray | None = None
) -> tuple[LearnedSummaries, np.ndarray]:
    """Learn summaries for each data set from rows of its own, and give those rows' offsets from the data."""
    learned = SummaryLearner(theta, rows, weights).for_data(observed)
    return learned, offsets_of(learned, rows, observed, Streams(0))


def offsets_of(learned: LearnedSummaries, rows: np.ndarray, observed: np.ndarray, streams: Streams) -> np.ndarray:
    """`LearnedSummaries.offsets` for several data sets, each with rows of its own."""
    offsets = rows @ learned.slopes - observed[:, None] @ learned.slopes
    for index in np.flatnonzero(learned.model_error.any(axis=1)).tolist():
        offsets[index] = learned.of(index).offsets(rows[index], observed[index], streams.generator())
    return offsets


def _summaries(ridge: Ridge, theta: np.ndarray) -> LearnedSummaries:
    fit = ridge.fit(theta)

    def optimism(freedom: np.ndarray) -> np.ndarray:
        used = np.clip(freedom / ridge.effective_rows, 0, 0.9)
        return np.sqrt((1 + used) / (1 - used))

    error = np.sqrt(fit.residual_variance) * optimism(fit.freedom)
    error = np.maximum(error, 1e-6 * theta.std(axis=-2) + 1e-300)
    return LearnedSummaries(
        slopes=fit.slopes / error[..., None, :],
        error=error,
        # The adjustment allows for one slope on each summary by itself.
        optimism=optimism(fit.freedom - theta.shape[-1]),
        model_error=np.zeros(fit.slopes.shape[:-1]),
        guessed=np.zeros(error.shape[:-1], bool),
    )


def squared_lengths(offsets: np.ndarray) -> np.ndarray:
    return np.einsum("...j,...j->...", offsets, offsets)


def nearest(distances: np.ndarray, count: int) -> np.ndarray:
    """The indices of the least along the last axis, in their original order, so that they stay independent draws."""
    count, rows = min(count, distances.shape[-1]), distances.reshape(-1, distances.shape[-1])
    return _up_to(rows, np.partition(rows, count - 1)[:, count - 1].copy(), count).reshape(*distances.shape[:-1], count)


@kernel
def _up_to(distances: np.ndarray, limits: np.ndarray, count: int) -> np.ndarray:
    """For each row, the entries below its limit, and the first of those that equal it to make up the count."""
    chosen = np.zeros((len(distances), count + 1), np.int64)
    for row in range(len(distances)):
        ties, found = count - (distances[row] < limits[row]).sum(), 0
        for index, distance in enumerate(distances[row]):
            tied = (distance == limits[row]) & (ties > 0)
            chosen[row, found] = index
            found, ties = found + ((distance < limits[row]) | tied), ties - tied
    return chosen[:, :count]
