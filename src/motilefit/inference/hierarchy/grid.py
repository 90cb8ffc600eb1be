"""The posterior of the mean μ and the SD τ of a normal population, from each replicate's own posterior.

With only two unknowns it is found on a grid. The population is cut to the prior's range, and τ has a half-Cauchy
prior (Gelman 2006).
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import ndtr, softmax

LogDensity = Callable[[np.ndarray], np.ndarray]

_SPREADS, _MOST_SPREAD = 50, 6.0  # in units of the usual spread
_CENTRES, _REACH, _ZOOMS = 40, 7.0, 3
#: A replicate's draws are smoothed by this share of their SD, or of 0.6 usual spreads if that is less.
_SMOOTHING, _WIDEST = 0.5, 0.6
_POINTS = 50  # that stand for a replicate's draws


def population_on_a_grid(
    replicates: Sequence[np.ndarray],
    replicate_prior: LogDensity,
    centre_prior: LogDensity,
    bounds: np.ndarray,
    usual_spread: float,
    count: int,
    generator: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Draws of μ and τ, from the draws that each replicate gave under `replicate_prior`."""
    (low, high), edges = bounds, np.linspace(0, 1, _SPREADS + 1) ** 3 * _MOST_SPREAD * usual_spread
    spread = (edges[1:] + edges[:-1])[:, None] / 2
    likelihoods = [_Likelihood(values, replicate_prior, bounds, usual_spread) for values in replicates]

    def log_posterior(centre: np.ndarray) -> np.ndarray:
        return sum((each.of_population(centre, spread) for each in likelihoods), centre_prior(centre))

    # For each τ, μ gets a grid of its own. The first reaches well beyond all of the replicates, and each
    # later one spans the part of the last that holds the mass.
    means, variances = np.array([(values.mean(), values.var() + 1e-300) for values in replicates]).T
    reach = _REACH / np.sqrt((1 / (variances + spread**2)).sum(axis=1, keepdims=True))
    ends = np.concatenate([means, *(each.centres for each in likelihoods)])
    start, stop = np.maximum(ends.min() - reach, low), np.minimum(ends.max() + reach, high)
    for _ in range(_ZOOMS):
        step = (stop - start) / _CENTRES
        centre = start + step * (np.arange(_CENTRES) + 0.5)
        mass = log_posterior(centre)
        held = mass > mass.max(axis=1, keepdims=True) - _REACH**2 / 4
        start = np.maximum(centre.min(axis=1, where=held, initial=np.inf, keepdims=True) - step, low)
        stop = np.minimum(centre.max(axis=1, where=held, initial=-np.inf, keepdims=True) + step, high)
    mass += np.log(step * np.diff(np.arctan(edges / usual_spread))[:, None])
    row, column = np.unravel_index(generator.choice(mass.size, count, p=softmax(mass.ravel())), mass.shape)
    within = generator.random((2, count))
    return centre[row, column] + step[row, 0] * (within[0] - 0.5), edges[row] + np.diff(edges)[row] * within[1]


class _Likelihood:
    """A replicate's posterior divided by its prior, as a sum of normal kernels."""

    def __init__(self, values: np.ndarray, prior: LogDensity, bounds: np.ndarray, usual_spread: float) -> None:
        points = np.quantile(values, (np.arange(_POINTS) + 0.5) / _POINTS)
        width = _SMOOTHING * min(values.std(), _WIDEST * usual_spread) + 1e-9 * usual_spread
        # Together the kernels have the values' mean and variance.
        shrink = np.sqrt(max(values.var() - width**2, 0) / (points.var() + 1e-300))
        points = values.mean() + shrink * (points - points.mean())
        self.bounds, self.width = bounds, width
        width = np.clip(np.gradient(points), width, np.ptp(bounds) / 2)  # so that a long tail has no gaps

        # Across one kernel the log prior is about a parabola, and dividing by it leaves another normal curve.
        inner = np.clip(points, bounds[0] + width, bounds[1] - width)
        below, middle, above = prior(inner - width), prior(inner), prior(inner + width)
        slope, precision = (above - below) / 2, np.clip(1 + below - 2 * middle + above, 0.5, 2)
        self.centres, self.widths = points - width * slope / precision, width / np.sqrt(precision)
        self.log_weights = slope**2 / (2 * precision) - np.log(precision) / 2 - prior(np.clip(points, *bounds))

    def of_population(self, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """The log likelihood of each μ and τ, with the replicate's own value integrated out."""
        total = np.hypot(spread[..., None], self.widths)
        terms = self.log_weights - np.log(total) - 0.5 * ((self.centres - centre[..., None]) / total) ** 2
        top = terms.max(axis=2)
        below, above = ((end - centre) / np.hypot(spread, self.width) for end in self.bounds)
        # This is SciPy's logsumexp, but several times faster.
        return np.asarray(top + np.log(np.exp(terms - top[..., None]).sum(axis=2) / (ndtr(above) - ndtr(below))))
