"""Take the prior out of a unit's posterior, and put it back once for the unit's population."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

LogDensity = Callable[[np.ndarray], np.ndarray]

_REACH, _POINTS = 6.0, 64  # of the grid about a unit's mean, in its SDs
_BEYOND = 3.0  # how many of those SDs outside the grid a likelihood may peak
_LEAST_PRECISION = 1e-3  # of the posterior's
_TAIL = 0.1


def likelihoods(units: Sequence[np.ndarray], prior: LogDensity, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The peak and the SD of each unit's likelihood, from the posterior draws that it gave under `prior`.

    The likelihood is the normal curve that, times the prior, has the mean and the variance of the draws. So a unit
    that says nothing gets a vast SD, and one that lies against an edge gets a curve that the edge cuts. The curve is
    written as the product of one that peaks beyond either end of a grid, which makes the search convex.
    """
    mean, sd = np.array([(values.mean(), values.std() + 1e-9 * abs(values.mean()) + 1e-100) for values in units]).T
    low, high = np.clip((bounds[:, None] - mean) / sd, -_REACH, _REACH)
    points = low[:, None] + (high - low)[:, None] * (np.arange(_POINTS) + 0.5) / _POINTS
    ends = np.array([low - _BEYOND, high + _BEYOND])
    log_prior = prior(mean[:, None] + sd[:, None] * points)
    squares, wanted = (points - ends[..., None]) ** 2 / 2, (1 + ends**2) / 2

    def divergence(flat: np.ndarray) -> tuple[float, np.ndarray]:
        precisions = flat.reshape(ends.shape)
        log_density = log_prior - (precisions[..., None] * squares).sum(axis=0)
        log_shares = log_softmax(log_density, axis=1)
        slope = wanted - (np.exp(log_shares) * squares).sum(axis=2)
        return float((precisions * wanted).sum() + (log_density - log_shares)[:, 0].sum()), slope.ravel()

    start, limits = np.full(ends.size, 0.5), [(_LEAST_PRECISION, None)] * ends.size
    found = minimize(divergence, start, jac=True, bounds=limits, options={"ftol": 0, "gtol": 2e-3})
    precisions = found.x.reshape(ends.shape)
    total = precisions.sum(axis=0)
    return mean + sd * (precisions * ends).sum(axis=0) / total, sd / np.sqrt(total)


def under_prior(draws: np.ndarray, prior: LogDensity, prior_points: np.ndarray) -> np.ndarray:
    """Draws made under a flat prior, each moved to its own quantile of the posterior under `prior`.

    As the draws keep their order, they keep their dependence on those of other conditions. `prior_points` are in
    order, and span all that the prior allows.
    """
    # Far out in their tail the draws are too few, and a nearer part of it stands in.
    low, high = np.quantile(draws, [_TAIL, 1 - _TAIL])
    draws = draws + max(prior_points[0] - high, 0) - max(low - prior_points[-1], 0)
    ordered = np.sort(draws)
    shares = (np.arange(len(draws)) + 0.5) / len(draws)
    edges = np.union1d(np.clip(ordered, prior_points[0], prior_points[-1]), prior_points)
    log_prior = prior((edges[1:] + edges[:-1]) / 2)
    mass = np.diff(np.interp(edges, ordered, shares)) * np.exp(log_prior - log_prior.max())
    return np.asarray(np.interp(np.interp(draws, ordered, shares), np.r_[0, mass.cumsum()] / mass.sum(), edges))
