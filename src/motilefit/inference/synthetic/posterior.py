"""Posterior draws from the synthetic likelihood of one data set."""

from typing import NamedTuple

import numpy as np
from tqdm.auto import tqdm

from ...running.seeds import Streams
from ..estimator.ridge import Ridge
from ..simulator import Simulator
from ..widening import Problem
from .linear import Linearisation
from .rounds import next_region, settle
from .scores import Normal, parameters_at

_ROWS_A_TERM, _FEWEST_ROWS = 6, 400
#: Summaries are learned from this many rounds' worth of simulations. Their noise costs precision, but not coverage.
_ROUNDS_FOR_SUMMARIES = 3
_FURTHEST_CURVE = 3.0  # in SDs of the region. Beyond it a curve goes on as a straight line.
_STEPS = 150


class SyntheticFit(NamedTuple):
    #: By (chain, draw, parameter).
    theta: np.ndarray
    #: Draws from a normal approximation to the posterior, with the misfit allowed for and with it ignored.
    with_misfit: np.ndarray
    without_misfit: np.ndarray


def round_size(statistics: int, features: int) -> int:
    """The simulations that a linearisation needs."""
    return max(_ROWS_A_TERM * (statistics + features), _FEWEST_ROWS)


def simulate_at(simulator: Simulator, scores: np.ndarray, streams: Streams, bar: tqdm) -> np.ndarray:
    return simulator.predict(parameters_at(scores, simulator.prior), streams, workers=simulator.threads, bar=bar)


def fit_synthetic(problem: Problem, chains: int, draws: int, bar: tqdm, start: Normal | None = None) -> SyntheticFit:
    """The chains share the region and the summaries. Each has simulations of its own, and a likelihood from them."""
    (simulator, observed, streams), parameters = problem, len(problem.simulator.card.parameters)
    size = round_size(len(observed), parameters)

    def linearise(region: Normal, own: Streams, count: int = size) -> Linearisation:
        scores = region.sample(count, own.generator())
        return Linearisation(scores, simulate_at(simulator, scores, own, bar), observed)

    region = start or Normal.standard(parameters)
    region = settle(lambda *where: linearise(*where).residuals, size, region, streams.child("rounds"))
    shared = linearise(region, streams.child("summaries"), _ROUNDS_FOR_SUMMARIES * size)
    region, sampled = next_region(shared.residuals, region), []
    for own in (streams.child("chain", number) for number in range(chains)):
        scores = region.sample(size, generator := own.generator())
        likelihood = _Likelihood(scores, shared.compressed(simulate_at(simulator, scores, own, bar)), shared)
        sampled.append(parameters_at(_sample(likelihood, draws, generator), simulator.prior))
    trusting = np.linalg.solve(np.linalg.cholesky(shared.noise), shared.differences.T)
    both = (
        Normal.given(each).sample(4000, Streams(0).generator())
        for each in (shared.residuals / np.sqrt(shared.dilution), trusting)
    )
    return SyntheticFit(np.array(sampled), *(parameters_at(scores, simulator.prior) for scores in both))


class _Likelihood:
    """Of the summaries, whose means may curve in each parameter."""

    def __init__(self, scores: np.ndarray, values: np.ndarray, shared: Linearisation) -> None:
        defined = np.isfinite(values).all(axis=1)
        scores, self.centre, self.spread = scores[defined], scores.mean(axis=0), scores.std(axis=0)
        summaries = np.linalg.qr(shared.summaries)[0]
        offsets = (values[defined] - shared.observed) @ summaries
        linear = np.column_stack([np.ones(len(scores)), scores])
        self.straight = np.linalg.lstsq(linear, offsets)[0]
        remainder, curves = offsets - linear @ self.straight, self._curves(scores)
        self.curved = Ridge(curves).fit(remainder)
        remainder -= self.curved.predict(curves)
        used = (linear.shape[1] + self.curved.freedom.mean()) / len(scores)
        noise = remainder.T @ remainder / len(scores) * (1 + used) / (1 - used)
        inflation, variances = shared.discrepancy
        noise = inflation * noise + (summaries.T * variances) @ summaries + 1e-12 * np.eye(len(noise))
        self.whitening = np.linalg.inv(np.linalg.cholesky(noise))
        self.approximation = Normal.given(self.whitening @ self.straight.T)

    def _curves(self, scores: np.ndarray) -> np.ndarray:
        standard = (scores - self.centre) / self.spread
        inner = np.clip(standard, -_FURTHEST_CURVE, _FURTHEST_CURVE)
        return inner * (2 * standard - inner)

    def log_posterior(self, scores: np.ndarray) -> np.ndarray:
        offsets = self.straight[0] + scores @ self.straight[1:] + self.curved.predict(self._curves(scores))
        return -(((offsets @ self.whitening.T) ** 2).sum(axis=1) + (scores**2).sum(axis=1)) / 2


def _sample(likelihood: _Likelihood, count: int, generator: np.random.Generator) -> np.ndarray:
    """The ends of `count` independent Metropolis runs, which start from the normal approximation."""
    scores, root = (
        likelihood.approximation.sample(count, generator),
        np.linalg.cholesky(likelihood.approximation.covariance),
    )
    current, stride = likelihood.log_posterior(scores), 2 / np.sqrt(scores.shape[1])
    for _ in range(_STEPS):
        proposed = scores + stride * generator.standard_normal(scores.shape) @ root.T
        reached = likelihood.log_posterior(proposed)
        moves = reached - current > -generator.exponential(size=count)
        scores[moves], current[moves] = proposed[moves], reached[moves]
    return scores
