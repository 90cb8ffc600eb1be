"""Find the best fit: simulate in a region, linearise there, and move to what that implies."""

from collections.abc import Callable

import numpy as np

from ...running.seeds import Streams
from .scores import FURTHEST, Normal

#: A region is as wide as the posterior that this power of the likelihood gives, so that slopes can be seen in it.
_POWER = 0.3
#: But in the end its SD is nowhere above this. Across the whole range of a parameter of which the data say little,
#: the statistics curve so much that the curve would drown the noise, and the search would stall.
_WIDEST = 0.3
_NARROWING = 0.7  # each round, until then
_MOST_ROUNDS = 14
#: For estimates of progress.
USUAL_ROUNDS = 7
#: In SDs of the region that was simulated. Further out its linearisation is not to be trusted.
_LONGEST_STEP = 6.0
_LEAST_DAMPING = 0.125
_SETTLED_SHRINKAGE = 0.15  # in the log of the SD, on average over the parameters


def region_for(residuals: np.ndarray, widest: float = _WIDEST) -> Normal:
    """Where to simulate, given a `Linearisation`'s residuals."""
    slopes = residuals[:, 1:]
    covariance = np.linalg.inv(np.eye(slopes.shape[1]) / widest**2 + _POWER * slopes.T @ slopes)
    return Normal(Normal.given(residuals).mean, covariance)


def settle(linearise: Callable[[Normal, Streams], np.ndarray], count: int, region: Normal, streams: Streams) -> Normal:
    """The region that its own simulations confirm.

    `linearise` gives the `Linearisation.residuals` of `count` simulations in a region.
    """
    widest, size = region.spread.max(), len(region.mean)
    for round_ in range(_MOST_ROUNDS):
        residuals = linearise(region, streams.child(round_))
        widest = max(_NARROWING * widest, _WIDEST)
        earlier, region = region, next_region(residuals, region, widest)
        shrinkage = (np.linalg.slogdet(earlier.covariance)[1] - np.linalg.slogdet(region.covariance)[1]) / (2 * size)
        if widest == _WIDEST and shrinkage < _SETTLED_SHRINKAGE and _is_noise(residuals, count, earlier, region):
            break
    return region


def _is_noise(residuals: np.ndarray, count: int, earlier: Normal, later: Normal) -> bool:
    """Whether a step is small, or no longer than the errors of slopes from `count` simulations would make it."""
    posterior = Normal.given(residuals)
    misfit = ((residuals @ np.r_[1, earlier.mean]) ** 2).sum()
    by_chance = misfit / count * np.trace(np.linalg.solve(earlier.covariance, posterior.covariance))
    step = posterior._replace(mean=earlier.mean).distance(later.mean) ** 2
    return bool(step < 1 + 0.2 * len(later.mean) + 1.5 * by_chance)


def next_region(residuals: np.ndarray, region: Normal, widest: float = _WIDEST) -> Normal:
    """A step of Levenberg and Marquardt's method towards the posterior. The region is stretched along the step."""
    target = Normal.given(residuals)
    precision, restraint = np.linalg.inv(target.covariance), np.linalg.inv(region.covariance)
    for damping in _LEAST_DAMPING * 2.0 ** np.arange(50):
        step = np.linalg.solve(precision + damping * restraint, precision @ (target.mean - region.mean))
        if region.distance(region.mean + step) <= _LONGEST_STEP:
            break
    covariance = region_for(residuals, widest).covariance + np.outer(step, step) / _LONGEST_STEP**2
    return Normal(np.clip(region.mean + step, 1 - FURTHEST, FURTHEST - 1), covariance)
