"""The posteriors of single wells."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from ...data.plate import Plate
from ...inference.chain import Chain
from ...inference.prior import Prior
from ...inference.prior_forms import Independent
from ...inference.synthetic.scores import parameters_at
from ...inference.tempering import temper
from ...inference.widening import Problem
from ...models.interface import Likelihood
from ...results.particles import Particles
from ...running.job import Task
from ...running.progress import progress_bar
from ...stats.selection import select
from .chains import Effort

#: Wells differ, so a rate that is lent is taken to be uncertain by this share at least.
_LEAST_DOUBT = 0.1


class WellFit(NamedTuple):
    data: Plate
    problem: Problem
    runs: list[Chain]
    #: The box that was searched, and the simulations that were spent besides the chains' own.
    region: np.ndarray
    simulations: int


def has_likelihood(problem: Problem) -> bool:
    """Whether the well can be fitted exactly. A user's own statistics, or a joint prior, call for ABC."""
    simulator = problem.simulator
    return (
        simulator.model.likelihood() is not None
        and simulator.layout.names == [entry.name for entry in select(simulator.model.statistics)]
        and isinstance(simulator.prior.source, Independent)
    )


def likelihood_of(problem: Problem) -> Likelihood:
    """A model that has none still has wells that inform every parameter, and derive nothing."""
    return problem.simulator.model.likelihood() or Likelihood(np.zeros_like, lambda *_: {})


def borrowed_by(problem: Problem) -> list[str]:
    return [name for name in likelihood_of(problem).borrowed if name in problem.simulator.card.parameters]


def with_lent_rates(problem: Problem, lenders: Sequence[WellFit]) -> Problem:
    """The problem with a gamma prior for each rate that it borrows, which is like the lenders' posteriors together."""
    from scipy.stats import gamma

    simulator, source = problem.simulator, problem.simulator.prior.source
    if not lenders or not isinstance(source, Independent):
        return problem
    draws, marginals = np.vstack([run.particles.theta for well in lenders for run in well.runs]), [*source.marginals]
    for column in map(simulator.card.parameters.index, borrowed_by(problem)):
        rates = draws[:, column] * source.factors[column]
        mean, variance = rates.mean(), rates.var() + (_LEAST_DOUBT * rates.mean()) ** 2
        marginals[column] = gamma(mean**2 / variance, scale=variance / mean)
    prior = replace(simulator.prior, source=source._replace(marginals=marginals))
    return problem._replace(simulator=simulator.with_model(simulator.model, prior=prior))


def fit_exactly(wells: Mapping[int, tuple[Plate, Problem]], effort: Effort, bar: tqdm) -> dict[int, WellFit]:
    """Each well is one piece of work, so that threads and clusters take whole wells and a checkpoint keeps them."""
    if not wells:
        return {}
    problems = {number: problem for number, (_, problem) in wells.items()}
    first = next(iter(problems.values())).simulator
    shape = (effort.chains, effort.particles, len(first.card.parameters))
    # A well's streams follow its data, and its prior may be lent, so a checkpoint sees a change in either.
    each = [(own.streams.path, [f"{value:.4g}" for value in own.simulator.prior.middle()]) for own in problems.values()]
    label = (first.job.number(), *effort, each)
    task = Task(partial(_sample_wells, problems, effort), label, 1 + int(np.prod(shape)))
    with progress_bar("Fitting", len(wells), show=not bar.disable, unit="wells") as of_wells:
        rows = first.job.run(task, np.array(list(wells)), threads=first.threads, bar=of_wells)
    fits = {}
    for (number, (data, problem)), row in zip(wells.items(), rows, strict=True):
        chains = [Particles(x, x, np.ones(len(x)), np.zeros(len(x))) for x in row[1:].reshape(shape)]
        runs = [Chain(particles, 0.0, 1, 0, out_of_budget=False) for particles in chains]
        fits[number] = WellFit(data, problem, runs, problem.simulator.prior.bounds, int(row[0]))
    return fits


def _sample_wells(problems: Mapping[int, Problem], effort: Effort, numbers: np.ndarray) -> np.ndarray:
    """For each well, the simulations that it took and then its draws."""
    return np.array([_sample(problems[number], effort) for number in numbers.tolist()])


def _sample(problem: Problem, effort: Effort) -> Any:
    prior, likelihood, generator = problem.simulator.prior, likelihood_of(problem), problem.streams.generator()
    active = np.array([name not in likelihood.idle for name in problem.simulator.card.parameters])
    middle, own_prior = prior.middle(), _of_columns(prior, active)

    def log_density(scores: np.ndarray) -> np.ndarray:
        theta, values = np.tile(middle, (len(scores), 1)), np.full(len(scores), -np.inf)
        theta[:, active] = parameters_at(scores, own_prior)
        if (possible := prior.possible(theta)).any():
            values[possible] = likelihood.log_density(theta[possible])
        return np.where(np.isnan(values), -np.inf, values)

    chains, draws, budget = effort
    scores, spent = temper(log_density, int(active.sum()), chains, draws, budget, generator)
    theta = prior.sample(chains * draws, generator)
    theta[:, active] = parameters_at(scores.reshape(len(theta), -1), own_prior)
    return np.r_[spent, theta.ravel()]


def _of_columns(prior: Prior, columns: np.ndarray) -> Prior:
    source: Any = prior.source
    marginals = [source.marginals[column] for column in np.flatnonzero(columns)]
    return replace(prior, source=Independent(marginals, source.factors[columns]), bounds=prior.bounds[columns])
