"""From each well's own posterior of a rate to the population that the wells came from.

The wells' log rates are normal with mean μ and spread τ, cut to the prior's range. The rate exp(μ) of the median
well has the user's prior, and τ a half-Cauchy one. With only two unknowns, the posterior is found on a grid.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import ndtr, softmax

#: Half of the prior of τ lies below this: wells that differ by a factor of 1.6 are no surprise.
_USUAL_SPREAD, _MOST_SPREAD = 0.5, 3.0
_SPREADS, _CENTRES, _REACH = 40, 48, 7.0
_SMOOTHING = 0.5  # of a well's own SD
_POINTS = 50  # that stand for a well's draws


def population_draws(
    wells: Sequence[np.ndarray],
    density: Callable[[np.ndarray], np.ndarray],
    bounds: np.ndarray,
    count: int,
    generator: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Draws of exp(μ) and τ, from each well's draws under the prior that has this `density` and these `bounds`."""
    low, high = np.log(np.maximum(bounds, 1e-300))
    logs = [np.log(np.maximum(draws, 1e-6 * draws.mean())) for draws in wells]
    means, variances = np.array([(values.mean(), values.var() + 1e-12) for values in logs]).T
    edges = np.linspace(0, 1, _SPREADS + 1) ** 3 * _MOST_SPREAD
    spread = (edges[1:] + edges[:-1])[:, None] / 2
    # For each τ, μ gets a grid of its own around where normal theory would put it.
    precision = (1 / (variances + spread**2)).sum(axis=1, keepdims=True)
    middle = (means / (variances + spread**2)).sum(axis=1, keepdims=True) / precision
    reach = _REACH / np.sqrt(precision) + variances.mean()
    start, stop = np.maximum(middle - reach, low), np.minimum(middle + reach, high)
    step = (stop - start) / _CENTRES
    centre = start + step * (np.arange(_CENTRES) + 0.5)

    def log_prior(values: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(density(np.exp(values)), 1e-300)) + values

    mass = log_prior(centre) + np.log(step * np.diff(np.arctan(edges / _USUAL_SPREAD))[:, None])
    # Wells vary by factors. A prior that is flat in the rate would read their scatter as a pull upwards, so it is
    # taken as flat in the log, unless the wells say nothing: then their logs have its variance of 1, and it stays.
    mass -= centre * max(1 - variances.mean(), 0)
    for values in logs:
        points, width = _smoothed(values)
        total = np.sqrt(spread**2 + width**2)
        # Dividing the well's posterior by its prior leaves its likelihood, and slides each kernel down the slope.
        heights = log_prior(np.clip(points, low, high))
        points = points - width**2 * np.cov(points, heights)[0, 1] / (points.var(ddof=1) + 1e-300)
        terms = -0.5 * ((points - centre[..., None]) / total[..., None]) ** 2 - heights
        mass += (top := terms.max(axis=2)) + np.log(np.exp(terms - top[..., None]).sum(axis=2))  # as logsumexp, faster
        mass -= np.log(total * (ndtr((high - centre) / total) - ndtr((low - centre) / total)))
    row, column = np.unravel_index(generator.choice(mass.size, count, p=softmax(mass.ravel())), mass.shape)
    within = generator.random((2, count))
    return np.exp(start[row, 0] + step[row, 0] * (column + within[0])), edges[row] + np.diff(edges)[row] * within[1]


def _smoothed(values: np.ndarray) -> tuple[np.ndarray, float]:
    """The centres and the width of normal kernels that together have the values' mean and about their variance."""
    points = np.quantile(values, (np.arange(_POINTS) + 0.5) / _POINTS)
    width = _SMOOTHING * min(values.std(), 0.3) + 1e-9
    shrink = np.sqrt(max(values.var() - width**2, 0) / (points.var() + 1e-300))
    return values.mean() + shrink * (points - points.mean()), width
