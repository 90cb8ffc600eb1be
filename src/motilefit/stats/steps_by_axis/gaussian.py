"""The means and covariances of steps, which are nearly all that there is to know of a Gaussian walk.

Tracks are first cut at wrong links.
"""

import numpy as np

from ...data.track_batch import TrackBatch
from .series import LONGEST_LAG, series_of
from .statistic import by_axis

#: Each lag is pooled with those up to the next group. Far lags are thinned, since they tell only of a long memory.
_LAGS = (
    *((1,), (2,), (3,), (4,), (5, 6), (7, 8, 9), range(10, 15), range(15, 23)),
    *(range(23, 35, 2), range(35, 53, 3), range(53, LONGEST_LAG, 5)),
)


@by_axis("µm/min", axis=("x", "y", "z"))
def mean_velocity(batch: TrackBatch) -> np.ndarray:
    """The mean velocity of all steps."""
    series = series_of(batch)
    return np.hstack([series.mean(along) for along in series.velocity])


@by_axis("µm/min")
def convergence(batch: TrackBatch) -> np.ndarray:
    """The mean velocity towards the mean x and y of each movie's points."""
    series = series_of(batch)
    return series.mean(series.inward)[:, 0]


@by_axis()
def step_power(batch: TrackBatch) -> np.ndarray:
    """The log of the mean squared velocity about the mean velocity, in (µm/min)²."""
    return np.log(_variances(batch).sum(axis=1))


@by_axis(of=("x against y", "diagonals", "z"))
def axis_balance(batch: TrackBatch) -> np.ndarray:
    """How the variance of the velocity is shared between x and y, between their diagonals, and between z and both.

    Each is (a − b) / (a + b) for two variances, so it is 0 if all directions are alike.
    """
    series, variances = series_of(batch), _variances(batch)
    x, y, z = variances[:, :1], variances[:, 1:2], variances[:, 2:]
    diagonals = 2 * series.mean(series.about_drift[0] * series.about_drift[1])
    return np.hstack([(x - y) / (x + y), diagonals / (x + y), (2 * z - x - y) / (2 * z + x + y)])


@by_axis(along=("xy", "z"), lag=[lags[0] for lags in _LAGS])
def step_memory(batch: TrackBatch) -> np.ndarray:
    """Fisher's z of the correlation of steps about the mean velocity, by the first of each group of lags in frames."""
    series = series_of(batch)
    planes = [axes for axes in (series.about_drift[:2], series.about_drift[2:]) if axes]
    return np.arctanh(np.stack([series.correlations(axes, _LAGS) for axes in planes], axis=1) * (1 - 1e-5))


def _variances(batch: TrackBatch) -> np.ndarray:
    series = series_of(batch)
    return np.hstack([series.mean(along * along) for along in series.about_drift])
