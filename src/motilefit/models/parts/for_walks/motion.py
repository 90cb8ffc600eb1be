"""How parts change the long-time spread of cells, so that `PersistentWalk` can keep its motility coefficient.

A cell's step is a product of factors that are independent of each other, so its autocovariance is the product of
theirs. Each is a sum of geometric series in the lag. The motility coefficient is half the sum over all lags, times the
step's duration (Taylor 1922). These are the covariances of the steps as they are simulated, so the result does not
depend on the steps being short.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

#: Each parameter's values, as a column with a row for each draw.
Values = Mapping[str, np.ndarray]
_TERMS = 3  # of the series for a steady speed


class Covariance(NamedTuple):
    """The mean product of a factor in two steps k apart: `same` for k = 0, and else Σ `weights` `decays`^(k − 1)."""

    same: np.ndarray
    weights: np.ndarray  # the terms lie along the last axis
    decays: np.ndarray

    @classmethod
    def of_step_means(cls, steps: np.ndarray) -> "Covariance":
        """For the mean over a step of a process whose correlation falls by e in 1 / `steps` steps."""
        x = np.clip(steps, 1e-7, 1e12)
        lost = -np.expm1(-x)
        return cls(2 * (x - lost) / x**2, ((lost / x) ** 2)[..., None], np.exp(-x)[..., None])

    def about_one(self, variance: np.ndarray) -> "Covariance":
        """For 1 plus this factor, scaled to have `variance` times its covariance."""
        weights, decays = np.broadcast_arrays(variance[..., None] * self.weights, self.decays)
        ones = np.ones_like(weights[..., :1])
        return Covariance(1 + variance * self.same, *(np.concatenate([ones, x], axis=-1) for x in (weights, decays)))

    def times(self, other: "Covariance") -> "Covariance":
        pairs = (a[..., :, None] * b[..., None, :] for a, b in zip(self[1:], other[1:], strict=True))
        return Covariance(self.same * other.same, *(pair.reshape(*pair.shape[:-2], -1) for pair in pairs))

    def total(self) -> np.ndarray:
        """The sum over all lags, of both signs."""
        return np.asarray(self.same + 2 * (self.weights / np.maximum(1 - self.decays, 1e-12)).sum(axis=-1))


_ONE = np.ones((1, 1, 1))


class Motion(NamedTuple):
    """What decides the spread of cells, by draw and movie. A part's `moving` returns it with its own effect."""

    step: np.ndarray  # minutes
    persistence_time: np.ndarray
    dimensions: int
    activity: Covariance = Covariance(_ONE[0], _ONE, _ONE)  # its first term is the constant 1
    persistences: np.ndarray = _ONE  # the factor for each kind of cell, along a last axis
    shares: np.ndarray = _ONE  # each kind's share of the cells, times its mean squared pace
    steadiness: np.ndarray = 0 * _ONE[0]
    xy_power: np.ndarray = _ONE[0]  # the factor on the squared velocity in the plane
    z_factor: np.ndarray = _ONE[0]
    drift: tuple[Any, ...] = (0.0, 0.0, 0.0)  # µm/min
    approach: Any = 0.0
    drift_coupling: Any = 0.0

    def scales(self, motility: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The SD of the velocity along an axis that gives this motility coefficient, and the usual speed of a step."""
        steps = (self.step / self.persistence_time)[..., None]
        typical, velocity = Covariance.of_step_means(steps).same, Covariance.of_step_means(steps / self.persistences)
        if self.steadiness.any():
            velocity = self._steadied(velocity, typical)
        axes = 1 + (2 * (self.xy_power - 1) + self.z_factor**2 - 1) / self.dimensions
        activity = Covariance(*(np.expand_dims(each, 2) for each in self.activity))
        with_unit_sd = (self.shares * velocity.times(activity).total()).sum(axis=-1) * self.step / 2 * axes
        sd = np.sqrt(np.maximum(motility - self._from_drift(), 0) / with_unit_sd)
        return sd, sd * np.sqrt(self.dimensions * typical[..., 0])

    def _from_drift(self) -> np.ndarray:
        """A drift that follows a cell's activity spreads it about its own mean drift."""
        same, weights, decays = self.activity
        changes = Covariance(same - 1, weights[..., 1:], decays[..., 1:]).total() * self.step / 2
        squares = (sum(along**2 for along in self.drift) + self.approach**2) * self.drift_coupling**2
        return np.asarray(squares * self.shares.sum(axis=-1) * changes / self.dimensions)

    def _steadied(self, velocity: Covariance, typical: np.ndarray) -> Covariance:
        """For w (usual speed / |w|)^s. Gaussian w with correlation ρ give it ρ ₂F₁(s/2, s/2; d/2 + 1; ρ²), to scale."""
        s, half = self.steadiness[..., None], self.dimensions / 2
        scale = velocity.same * (half * typical / velocity.same) ** s
        first = np.exp(2 * (gammaln(half + 1 - s / 2) - gammaln(half + 1)))
        same = np.exp(gammaln(half + 1 - s) - gammaln(half + 1))
        terms = [first]
        for n in range(_TERMS - 2):
            terms.append(terms[-1] * (s / 2 + n) ** 2 / ((half + 1 + n) * (n + 1)))
        terms.append(same - sum(terms))  # the last stands for all the rest, which sum to `same` at ρ = 1
        powers, next_step = 2 * np.arange(_TERMS) + 1, velocity.weights / velocity.same[..., None]
        weights = scale[..., None] * np.stack(terms, axis=-1) * next_step**powers
        return Covariance(scale * same, weights, velocity.decays**powers)
