"""Posterior draws from the synthetic likelihood of one data set."""

from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from ...running.seeds import Streams
from ..simulator import Simulator
from ..widening import Problem
from .curved import CurvedLikelihood
from .linear import Linearisation
from .rounds import USUAL_ROUNDS, settle
from .scores import Normal, parameters_at

_ROWS_A_TERM, _FEWEST_ROWS = 6, 400
#: Summaries are learned from this many rounds' worth of simulations. Their noise costs precision, but not coverage.
_ROUNDS_FOR_SUMMARIES = 3
#: A chain simulates the posterior that this power of the likelihood gives, which is a little wider than the true one.
_CHAIN_POWER = 0.6
_ROUGH_DRAWS = 4000


class SyntheticFit(NamedTuple):
    #: By (chain, draw, parameter).
    theta: np.ndarray
    #: Draws from a normal approximation to the posterior, with the misfit allowed for and with it ignored.
    with_misfit: np.ndarray
    without_misfit: np.ndarray
    #: The SD of the data about the model, over that of its simulations. It is 1 if there is no sign of a misfit.
    misfit_size: float


def round_size(statistics: int, features: int, fewest: int = _FEWEST_ROWS) -> int:
    """The simulations that a linearisation needs."""
    return max(_ROWS_A_TERM * (statistics + features), fewest)


def usual_cost(problem: Problem, chains: int) -> int:
    """About how many simulations `fit_synthetic` will take, for the progress bar."""
    size = round_size(len(problem.observed), len(problem.simulator.card.parameters))
    return size * (USUAL_ROUNDS + _ROUNDS_FOR_SUMMARIES + chains)


def fit_synthetic(problem: Problem, chains: int, draws: int, bar: tqdm, start: Normal | None = None) -> SyntheticFit:
    return SyntheticEstimator(problem, chains, bar, start).fit(problem.observed, draws)


class SyntheticEstimator:
    """Simulations near one data set, which give draws for it, or for others that are much like it.

    The chains share the region and the summaries. Each has simulations of its own, and a likelihood from them.
    """

    def __init__(self, problem: Problem, chains: int, bar: tqdm, start: Normal | None = None) -> None:
        simulator, observed, self.streams = problem
        self.prior, parameters = simulator.prior, len(simulator.card.parameters)
        size = round_size(len(observed), parameters)

        def linearise(region: Normal, streams: Streams) -> np.ndarray:
            return Linearisation(*_table(simulator, region, size, streams, bar), observed).residuals

        region = settle(linearise, size, start or Normal.standard(parameters), self.streams.child("rounds"))
        self.shared = _table(simulator, region, _ROUNDS_FOR_SUMMARIES * size, self.streams.child("summaries"), bar)
        region = Linearisation(*self.shared, observed).posterior(_CHAIN_POWER)
        self.tables = [_table(simulator, region, size, self.streams.child("chain", n), bar) for n in range(chains)]

    def fit(self, observed: np.ndarray, draws: int) -> SyntheticFit:
        shared = Linearisation(*self.shared, observed)
        generator = self.streams.child("draws").generator()
        scores = [CurvedLikelihood(*table, shared).sample(draws, generator) for table in self.tables]
        theta = np.array([parameters_at(chain, self.prior) for chain in scores])
        with_misfit, without_misfit = (
            parameters_at(each.sample(_ROUGH_DRAWS, Streams(0).generator()), self.prior)
            for each in (shared.posterior(), shared.trusting_posterior())
        )
        return SyntheticFit(theta, with_misfit, without_misfit, float(np.sqrt(shared.dilution)))


def _table(
    simulator: Simulator, region: Normal, count: int, streams: Streams, bar: tqdm
) -> tuple[np.ndarray, np.ndarray]:
    """Scores from a region, and their statistics."""
    scores = region.sample(count, streams.generator())
    theta = parameters_at(scores, simulator.prior)
    return scores, simulator.predict(theta, streams, workers=simulator.threads, bar=bar)
