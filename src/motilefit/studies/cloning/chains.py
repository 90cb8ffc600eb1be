"""The Markov chains of ABC data cloning (Picchini & Anderson 2017), on plain arrays.

With K clones they sample π(θ) E[J]^K, where J = exp(−d² / 2ε²) is the kernel of one simulated data set.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.stats import multivariate_t

from ...inference.prior import Prior
from ...running.seeds import Streams

#: Heavier tails than the normal that the paper uses, so that a chain cannot be stranded in the target's tail.
_DEGREES_OF_FREEDOM = 7
#: The least effective sample size of the last stage, as a share of its draws, that noisy kernels may leave.
_EFFICIENCY = 0.25
_BURN_IN = 0.1


class Target(NamedTuple):
    prior: Prior
    #: From rows of parameters and their seeds to the statistics' offsets from the data, and squared distances.
    measure: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]

    def log_score(
        self, theta: np.ndarray, seeds: np.ndarray, tolerance: float, width: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """log π + Σ log J with a column of `seeds` for each clone, and `width` of the first clone's offsets."""
        density = self.prior.density(theta)
        inside, clones = density > 0, seeds.shape[1]
        score, offsets = np.full(len(theta), -np.inf), np.zeros((len(theta), width))
        if inside.any():
            rows, squares = self.measure(theta[inside].repeat(clones, axis=0), seeds[inside].ravel())
            score[inside] = np.log(density[inside]) - squares.reshape(-1, clones).sum(axis=1) / (2 * tolerance**2)
            offsets[inside] = rows[::clones, :width]
        return score, offsets


class Stage(NamedTuple):
    """Chains at one tolerance and one number of clones, after burn-in."""

    theta: np.ndarray  # (chain, draw, parameter)
    offsets: np.ndarray
    tolerance: float
    clones: int

    @property
    def pooled(self) -> np.ndarray:
        return self.theta.reshape(-1, self.theta.shape[2])

    @property
    def moved(self) -> np.ndarray:
        """By (chain, step)."""
        return np.asarray(np.diff(self.theta, axis=1).any(axis=2))


def covariance_of(theta: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """A little of the earlier covariance is kept, so that chains which hardly moved can move again."""
    return np.atleast_2d(np.cov(theta.T)) + 0.01 * earlier


def random_walk(
    target: Target,
    start: np.ndarray,
    covariance: np.ndarray,
    tolerance: float,
    steps: int,
    width: int,
    streams: Streams,
) -> Stage:
    """ABC-MCMC with one clone. The chains step together, and their starting states are simulated afresh."""
    generator = streams.generator()
    chains, size = start.shape
    seeds = streams.seeds((steps + 1) * chains).reshape(steps + 1, chains, 1)
    jumps = generator.standard_normal((steps, chains, size)) @ np.linalg.cholesky(covariance * 2 / size).T
    log_uniform = -generator.exponential(size=(steps, chains))
    theta = start
    score, offsets = target.log_score(start, seeds[-1], tolerance, width)
    path, seen = np.empty((chains, steps, size)), np.empty((chains, steps, width))
    for step in range(steps):
        proposed = theta + jumps[step]
        new_score, new_offsets = target.log_score(proposed, seeds[step], tolerance, width)
        accept = new_score - log_uniform[step] > score
        score = np.where(accept, new_score, score)
        path[:, step] = theta = np.where(accept[:, None], proposed, theta)
        seen[:, step] = offsets = np.where(accept[:, None], new_offsets, offsets)
    burn = int(_BURN_IN * steps)
    return Stage(path[:, burn:], seen[:, burn:], tolerance, 1)


def with_clones(
    target: Target, last: Stage, centre: np.ndarray, covariance: np.ndarray, clones: int, steps: int, streams: Streams
) -> Stage:
    """An independence sampler. Proposals do not depend on the state, so all are simulated in one batch."""
    generator, burn = streams.generator(), int(_BURN_IN * steps)
    chains, _, size = last.theta.shape
    # Parameters may differ in size by many orders, which SciPy would take for a singular matrix.
    root = np.linalg.cholesky(covariance * (1 - 2 / _DEGREES_OF_FREEDOM))
    standard = multivariate_t(np.zeros(size), df=_DEGREES_OF_FREEDOM)
    drawn = standard.rvs(chains * (burn + steps), random_state=generator).reshape(chains, -1, size)
    theta = np.concatenate([last.theta[:, -1:], centre + drawn @ root.T], axis=1)
    flat = theta.reshape(-1, size)
    scores, _ = target.log_score(flat, streams.seeds(len(flat) * clones).reshape(-1, clones), last.tolerance)
    scores = (scores - log_proposal(standard, np.linalg.solve(root, (flat - centre).T).T)).reshape(chains, -1)
    # Metropolis-Hastings accepts a proposal if its score, less the log of a uniform draw, passes the current one.
    thresholds = scores + generator.exponential(size=scores.shape)
    states, chain = np.zeros(scores.shape, int), np.arange(chains)
    for step in range(1, scores.shape[1]):
        held = states[:, step - 1]
        states[:, step] = np.where(thresholds[:, step] > scores[chain, held], step, held)
    return Stage(theta[chain[:, None], states[:, -steps:]], np.empty((chains, steps, 0)), last.tolerance, clones)


def log_proposal(standard: multivariate_t, whitened: np.ndarray) -> np.ndarray:
    """The Hastings term. Without it each stage would shrink every parameter, informed by the data or not."""
    return standard.logpdf(whitened)


def least_tolerance(squares: np.ndarray, clones: int, scale: float) -> float:
    """The smallest tolerance that `clones` can afford, from squared distances simulated at one good point.

    A product of K noisy kernels leaves a share (E[J]² / E[J²])^K of the effective sample size.
    """
    finite = squares[np.isfinite(squares)]
    if not len(finite):
        return scale
    candidates = scale * np.geomspace(1e-3, 100, 200)
    kernels = np.exp(-(finite - finite.min()) / (2 * candidates[:, None] ** 2))
    efficiency = (kernels.mean(axis=1) ** 2 / (kernels**2).mean(axis=1)) ** clones
    return float(candidates[min((efficiency < _EFFICIENCY).sum(), len(candidates) - 1)])
