"""Find the region that holds the posterior: simulate in a region, linearise there, and move to what that implies."""

from collections.abc import Callable

import numpy as np

from ...running.seeds import Streams
from .scores import FURTHEST, Normal

#: A region is as wide as the posterior that this power of the likelihood gives, so that slopes can be seen in it.
REGION_POWER = 0.4
_MOST_ROUNDS = 14
#: In SDs of the region that was simulated. Further out its linearisation is not to be trusted.
_LONGEST_STEP = 5.0
_SETTLED_SHIFT, _SETTLED_SHRINKAGE = 0.5, 0.1  # in SDs and in the log of the SD, on average over the parameters


def settle(linearise: Callable[[Normal, Streams], np.ndarray], region: Normal, streams: Streams) -> Normal:
    """The region that its own simulations confirm. `linearise` gives the `Linearisation.residuals` of a region."""
    for round_ in range(_MOST_ROUNDS):
        earlier, region = region, next_region(linearise(region, streams.child(round_)), region)
        size = len(region.mean)
        shrinkage = (np.linalg.slogdet(earlier.covariance)[1] - np.linalg.slogdet(region.covariance)[1]) / (2 * size)
        if earlier.distance(region.mean) < _SETTLED_SHIFT * np.sqrt(size + 1) and shrinkage < _SETTLED_SHRINKAGE:
            break
    return region


def next_region(residuals: np.ndarray, region: Normal) -> Normal:
    """A step of Levenberg and Marquardt's method towards the posterior. The region is stretched along the step."""
    target = Normal.given(residuals)
    precision, restraint = np.linalg.inv(target.covariance), np.linalg.inv(region.covariance)
    for damping in np.r_[0, 2.0 ** np.arange(-6, 40)]:
        step = np.linalg.solve(precision + damping * restraint, precision @ (target.mean - region.mean))
        if region.distance(region.mean + step) <= _LONGEST_STEP:
            break
    covariance = Normal.given(residuals, REGION_POWER).covariance + np.outer(step, step) / _LONGEST_STEP**2
    return Normal(np.clip(region.mean + step, 1 - FURTHEST, FURTHEST - 1), covariance)
