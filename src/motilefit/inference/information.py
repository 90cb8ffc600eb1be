"""The Kullback-Leibler divergence of a posterior from its prior, on plain arrays."""

from functools import cached_property

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter

from ..running.seeds import Streams
from .entropy import entropy, entropy_if_independent, entropy_of_ranks
from .prior import Prior
from .prior_forms import Independent

_JOINT_DRAWS = 30_000
_KNOTS = np.r_[0, 0.002, 0.01, np.linspace(0.04, 0.96, 19), 0.99, 0.998, 1]
_GRID = 512


class PriorScale:
    """The scale on which each parameter's prior is uniform from 0 to 1. The divergence is the same on any scale.

    A joint prior does not tell its marginals, so they are smoothed from its draws.
    """

    def __init__(self, prior: Prior) -> None:
        self.prior = prior

    def shares(self, theta: np.ndarray) -> np.ndarray:
        """The share of each marginal prior that lies below each value."""
        if isinstance(source := self.prior.source, Independent):
            columns = zip(source.marginals, (theta * source.factors).T, strict=True)
            return np.column_stack([marginal.cdf(values) for marginal, values in columns])
        return np.column_stack([self._curve(column, values, 0) for column, values in enumerate(theta.T)])

    def marginal_density(self, column: int, values: np.ndarray) -> np.ndarray:
        if isinstance(source := self.prior.source, Independent):
            return source.marginals[column].pdf(values * source.factors[column]) * source.factors[column]
        return np.maximum(self._curve(column, values, 1), 1e-300)

    def log_density(self, theta: np.ndarray) -> np.ndarray:
        """Of the joint prior on this scale, which is 0 unless it ties the parameters together."""
        if isinstance(self.prior.source, Independent):
            return np.zeros(len(theta))
        return self._unnormalised(theta) + self._constant

    def _unnormalised(self, theta: np.ndarray) -> np.ndarray:
        marginals = [self.marginal_density(column, values) for column, values in enumerate(theta.T)]
        return np.log(self.prior.density(theta)) - np.log(marginals).sum(axis=0)

    @cached_property
    def _constant(self) -> float:
        """A pyabc prior need not integrate to 1. This makes its divergence from itself 0."""
        draws = self._draws[:10_000]
        return float(gains(self.shares(draws), self._unnormalised(draws))[0])

    @cached_property
    def _draws(self) -> np.ndarray:
        return self.prior.sample(_JOINT_DRAWS, Streams(0).generator())

    def _curve(self, column: int, values: np.ndarray, derivative: int) -> np.ndarray:
        knots = np.quantile(self._draws[:, column], _KNOTS)
        farthest = knots[[0, -1]] + np.array([-1, 1]) * np.ptp(knots)
        knots[[0, -1]] = np.clip(farthest, *self.prior.bounds[column])
        return PchipInterpolator(knots, _KNOTS)(np.clip(values, knots[0], knots[-1]), derivative)


def gains(shares: np.ndarray, log_density: np.ndarray) -> np.ndarray:
    """The joint gain and then each parameter's, from draws on the `PriorScale`.

    Resampling and Markov chains repeat draws, which would pass for a spike, so repeats become weights.
    """
    distinct = (np.unique(values, return_counts=True) for values in shares.T)
    each = [-entropy(values, counts.astype(float)) for values, counts in distinct]
    dependence = 0.0
    if len(each) > 1:
        points, counts = np.unique(shares, axis=0, return_counts=True)
        ranks = entropy_of_ranks(np.ascontiguousarray(points.T), counts.astype(float))
        dependence = entropy_if_independent(len(each), len(points)) - ranks
    return np.array([sum(each) + dependence - log_density.mean(), *each])


def gains_on_a_grid(shares: np.ndarray, log_density: np.ndarray) -> np.ndarray:
    """As `gains`, by the reflected Gaussian kernel estimate of Parker et al. (2018), with Silverman's width."""
    each = [_on_a_grid(values[:, None]) for values in shares.T]
    return np.array([_on_a_grid(shares) - log_density.mean(), *each])


def _on_a_grid(shares: np.ndarray) -> float:
    count, dimensions = shares.shape
    width = shares.std(axis=0) * (4 / ((dimensions + 2) * count)) ** (1 / (dimensions + 4))
    counts, _ = np.histogramdd(shares, bins=_GRID, range=[(0, 1)] * dimensions)
    mass = gaussian_filter(counts / count, width * _GRID, mode="reflect")
    return float((mass[mass > 0] * np.log(mass[mass > 0] * mass.size)).sum())
