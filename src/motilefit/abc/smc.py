"""One run of pyabc's ABC-SMC on the summaries that a pilot learned."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyabc
from tqdm import tqdm

from ..inference.chain import LEAST_TARGET, QUANTILE, Chain, target_tolerance
from ..inference.pilot import Pilot
from ..inference.simulator import Simulator
from .distance import MADDistance
from .history import adjust_population
from .internals import start_in_memory
from .model import Model
from .proposals import FromPopulation, PyabcPrior
from .sampler import BatchSampler

_LEAST_ACCEPTANCE = 0.02
_MOST_GENERATIONS = 20


def run_chain(
    simulator: Simulator,
    pilot: Pilot,
    observed: np.ndarray,
    *,
    particles: int,
    budget: int,
    seed: int,
    bar: tqdm,
) -> Chain:
    goal, model = target_tolerance(len(simulator.card.parameters)), _LearnedModel(simulator, pilot, observed)
    sampler = BatchSampler(seed=seed, workers=simulator.threads, max_simulations=budget, progress=bar)
    start, chances = _start_from(pilot)
    target = {"summaries": np.zeros(len(simulator.card.parameters))}
    with _quiet_pyabc():
        abc = pyabc.ABCSMC(
            model,
            PyabcPrior(pilot.prior, simulator.card.parameters, start),
            MADDistance(scales={"summaries": 1.0}),
            population_size=particles,
            # As wide as the population. With pyabc's narrower default the weights are erratic, and in nine
            # dimensions a few particles take them all.
            transitions=pyabc.MultivariateNormalTransition(bandwidth_selector=lambda size, dimension: 1.0),
            eps=_DownToTarget(pilot.distances, chances, goal, least_acceptance=2 * particles / budget),
            sampler=sampler,
        )
        history = start_in_memory(abc, target)
        abc.run(
            minimum_epsilon=goal,
            max_nr_populations=_MOST_GENERATIONS,
            min_acceptance_rate=_LEAST_ACCEPTANCE * pilot.defined,
            min_eps_diff=0.01 * goal,
        )
        if history.max_t < 0:
            raise ValueError(f"A chain's {budget:,} simulations did not fill one generation. Raise max_simulations.")
        last = history.max_t
    tolerance = abc.eps(last)
    adjusted = adjust_population(sampler.population, target, model, simulator.prior, "bounded")
    spent = tolerance > goal and sampler.simulations >= budget
    return Chain(adjusted, tolerance, last + 1, sampler.simulations, spent)


def _start_from(pilot: Pilot) -> tuple[FromPopulation, np.ndarray]:
    """The first proposal, for which the pilot's nearest draws serve as a generation that has been paid for.

    The array weighs all of the pilot's draws so that they stand for draws from that proposal.
    """
    centres = pilot.theta[pilot.nearest]
    covariance = np.atleast_2d(np.cov(centres.T))
    start = FromPopulation(pilot.prior, centres, np.full(len(centres), 1 / len(centres)), covariance)
    density = start.density(pilot.theta)
    # In many dimensions a centre's own Gaussian would outweigh all the others, and make the nearest draws look likely.
    density[pilot.nearest] -= 1 / len(centres)
    chances = np.maximum(density, 1e-300) / pilot.prior.density(pilot.theta)
    return start, chances / chances.sum()


class _LearnedModel(Model):
    """Its one statistic is the learned summaries, less those that the pilot aims at."""

    def __init__(self, simulator: Simulator, pilot: Pilot, observed: np.ndarray) -> None:
        super().__init__(simulator, progress=False)
        self.pilot, self.observed = pilot, observed

    def sample_batch(self, theta: np.ndarray, seeds: np.ndarray, **options: Any) -> dict[str, np.ndarray]:
        rows, generator = self.simulator.run(theta, seeds, **options), np.random.default_rng(seeds[0])
        return {"summaries": self.pilot.offsets_of(rows, self.observed, generator)}


class _DownToTarget(pyabc.QuantileEpsilon):
    """A last small step would cost a whole generation, so it is taken along with the one before."""

    def __init__(self, distances: np.ndarray, chances: np.ndarray, goal: float, least_acceptance: float) -> None:
        first = float(np.quantile(distances, QUANTILE, weights=chances, method="inverted_cdf"))
        super().__init__(initial_epsilon=max(first, goal), alpha=QUANTILE)
        # The budget must fill the first generation, or the run would have no result.
        self.goal, self.may_start_at_goal = goal, chances[distances <= goal].sum() >= least_acceptance

    def __call__(self, t: int) -> float:
        tolerance = super().__call__(t)
        near = tolerance < self.goal + LEAST_TARGET / 2
        return self.goal if near and (t > 0 or self.may_start_at_goal) else tolerance


@contextlib.contextmanager
def _quiet_pyabc() -> Iterator[None]:
    """pyabc logs each generation to the terminal, and our progress bar stands in for that."""
    logger = logging.getLogger("ABC")
    level = logger.level
    logger.setLevel(max(level, logging.WARNING))
    try:
        yield
    finally:
        logger.setLevel(level)
