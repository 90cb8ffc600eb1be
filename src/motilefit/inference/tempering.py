"""Posterior draws from a likelihood that is known, by sequential Monte Carlo (Del Moral, Doucet & Jasra 2006).

This is ABC-SMC in which the density of the measurement error takes the place of a tolerance (Wilkinson 2013). The
likelihood is raised to a power that climbs from 0 to 1, and the particles are resampled and moved at each. They live on
the prior's normal scores, and move by Crank-Nicolson steps about a Student's t that is fitted to them (Karamanis et al.
2022), which cross the whole posterior at once if it is nearly normal.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from ..results.particles import systematic_rows

_PARTICLES = 512
_KEPT = 0.5  # the effective share of the particles, each time that the power rises
_TAILS = 8.0  # the degrees of freedom of the proposal's Student's t
_ACCEPTANCE = 0.3  # the share of moves that the stride is tuned to have accepted
#: The particles move until their mean squared jumps add up to this, in units of their variance.
_TRAVEL, _MOST_MOVES = 1.0, 10
_LAST_TRAVEL, _MOST_LAST_MOVES = 3.0, 40
_MOST_POWERS = 60


def temper(
    log_likelihood: Callable[[np.ndarray], np.ndarray],
    size: int,
    chains: int,
    draws: int,
    budget: int,
    generator: np.random.Generator,
) -> tuple[np.ndarray, int]:
    """Scores by (chain, draw, parameter) under a standard normal prior, and the number of evaluations that they took.

    The chains share the climb, as they share a pilot in ABC. Then each starts from particles of its own. Once
    half of the `budget` of evaluations is spent, the particles move only once at each power.
    """
    swarm = _Swarm(log_likelihood, generator.standard_normal((_PARTICLES, size)), generator)
    power = 0.0
    for left in range(_MOST_POWERS, 0, -1):
        rise = _rise(swarm.values, 1 - power) if left > 1 else 1 - power
        power, weights = power + rise, softmax(rise * swarm.values)
        swarm.fit_proposal(weights)
        swarm.resample(weights, _PARTICLES)
        swarm.move(power, _TRAVEL, _MOST_MOVES if swarm.evaluations < budget / 2 else 1)
        if power >= 1 - 1e-12:
            break
    equal = np.full(_PARTICLES, 1 / _PARTICLES)
    swarm.fit_proposal(equal)
    swarm.resample(equal, chains * draws)
    affordable = max((budget - swarm.evaluations) // (chains * draws), 1)
    swarm.move(1.0, _LAST_TRAVEL, min(affordable, _MOST_LAST_MOVES))
    return swarm.scores.reshape(chains, draws, size), swarm.evaluations


def _rise(values: np.ndarray, most: float) -> float:
    """How far the power can rise while the particles keep their effective share."""
    values = values - values.max()

    def spare(log_rise: float) -> float:
        weights = np.exp(np.exp(log_rise) * values)
        return float(weights.sum() ** 2 / (weights @ weights) - _KEPT * np.isfinite(values).sum())

    return most if spare(np.log(most)) >= 0 else float(np.exp(brentq(spare, -40, np.log(most), xtol=0.02)))


class _Swarm:
    """Particles on normal scores, each with the log likelihood in `values`. They need a proposal to move."""

    def __init__(
        self, log_likelihood: Callable[[np.ndarray], np.ndarray], scores: np.ndarray, generator: np.random.Generator
    ) -> None:
        self.log_likelihood, self.generator, self.stride = log_likelihood, generator, 0.9
        self.scores, self.values, self.evaluations = scores, log_likelihood(scores), len(scores)

    def fit_proposal(self, weights: np.ndarray) -> None:
        self.centre = weights @ self.scores
        offsets = self.scores - self.centre
        self.root = np.linalg.cholesky((offsets.T * weights) @ offsets + 1e-10 * np.eye(len(self.centre)))
        self.whitening = np.linalg.inv(self.root).T

    def resample(self, weights: np.ndarray, count: int) -> None:
        """The copies of a particle stay next to each other, and so they end up in the same chain."""
        rows = systematic_rows(weights, count, self.generator)
        self.scores, self.values = self.scores[rows], self.values[rows]

    def move(self, power: float, travel: float, most: int) -> None:
        """Up to `most` Metropolis-Hastings steps, until the mean squared jumps add up to `travel` variances."""
        count, size = self.scores.shape
        random = self.generator

        def excess(values: np.ndarray, scores: np.ndarray, white: np.ndarray) -> np.ndarray:
            """The log of the target's density over that of the Student's t, which the steps leave as it is."""
            student = -(_TAILS + size) / 2 * np.log1p((white**2).sum(axis=1) / _TAILS)
            return np.asarray(power * values - (scores**2).sum(axis=1) / 2 - student)

        white = (self.scores - self.centre) @ self.whitening
        current = excess(self.values, self.scores, white)
        for _ in range(most):
            variance = (_TAILS + (white**2).sum(axis=1)) / random.chisquare(_TAILS + size, count)
            # Strides of many lengths serve both the wide and the narrow parts of a posterior.
            stride = np.minimum(self.stride * np.exp(0.6 * random.standard_normal((count, 1))), 1)
            fresh = np.sqrt(variance)[:, None] * random.standard_normal(white.shape)
            moved = np.sqrt(1 - stride**2) * white + stride * fresh
            scores = self.centre + moved @ self.root.T
            values = self.log_likelihood(scores)
            reached = excess(values, scores, moved)
            taken = reached - current > -random.exponential(size=count)
            travel -= ((moved - white)[taken] ** 2).sum() / white.size
            white[taken], current[taken] = moved[taken], reached[taken]
            self.scores[taken], self.values[taken] = scores[taken], values[taken]
            self.stride = min(self.stride * np.exp(2 * (taken.mean() - _ACCEPTANCE)), 2.0)
            self.evaluations += count
            if travel <= 0:
                return
