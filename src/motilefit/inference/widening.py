"""A default prior must not decide the answer, so it is widened until it holds the data."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from tqdm import tqdm

from ..models.base import by_parameter
from ..models.interface import ModelInterface
from ..results.cautions import limits_of
from ..running.seeds import Streams
from .pilot import Pilot, pilot_rounds
from .simulator import Simulator

T = TypeVar("T")
_SIDES = ("lower", "upper")
_MOST_WIDENINGS = 6
#: In widths of the pilot's 95% interval. It is wider than the margin at which a result is said to be against an
#: edge, so that the pilot's own noise does not leave one there.
_MARGIN = 0.1
#: An early round is crude, and decides only if most of its draws lie in this outer share of the prior.
_OUTERMOST = 0.03


class Problem(NamedTuple):
    """One data set to fit."""

    simulator: Simulator
    observed: np.ndarray
    streams: Streams


def run_pilots(
    model: ModelInterface,
    prior: Any,
    problems: Sequence[Problem],
    pose: Callable[[ModelInterface], Sequence[Problem]],
    budget: int,
    bar: tqdm,
) -> tuple[Sequence[Problem], list[Pilot]]:
    """A pilot for each problem, under a model whose default prior holds them all.

    `prior` is what the user gave, which never moves. `pose` gives the same problems for a wider model.
    """
    pilots: list[Pilot] = []
    widenings = 0
    while len(pilots) < len(problems):
        problem, wider = problems[len(pilots)], None
        bar.set_description_str(f"Pilot {len(pilots) + 1} of {len(problems)}" if problems[1:] else "Pilot", False)
        for pilot in pilot_rounds(*problem, budget, bar):
            if widenings < _MOST_WIDENINGS and (wider := _widened(model, prior, _edges(problem, pilot))):
                break
        if wider is None:
            pilots.append(pilot)
        else:
            model, problems, pilots, widenings = wider, pose(wider), [], widenings + 1
    return problems, pilots


def pilot_alone(problem: Problem, prior: Any, budget: int, bar: tqdm) -> tuple[Problem, Pilot]:
    """`run_pilots` for a single data set."""

    def pose(wider: ModelInterface) -> list[Problem]:
        return [problem._replace(simulator=problem.simulator.with_model(wider))]

    (posed,), (pilot,) = run_pilots(problem.simulator.model, prior, [problem], pose, budget, bar)
    return posed, pilot


def fit_with_widening(
    model: ModelInterface, prior: Any, fit: Callable[[ModelInterface], tuple[T, list[tuple[str, str]]]]
) -> tuple[ModelInterface, T]:
    """Fit ever wider models, and return the last with its fit. `fit` also gives the edges that limit its answer."""
    for _ in range(_MOST_WIDENINGS):
        found, edges = fit(model)
        if (wider := _widened(model, prior, edges)) is None:
            return model, found
        model = wider
    return model, fit(model)[0]


def edges_named(parameters: Sequence[str], against: np.ndarray) -> list[tuple[str, str]]:
    """The edges that are flagged by (parameter, side), as `ModelInterface.widened` takes them."""
    return [(parameters[column], _SIDES[side]) for column, side in np.argwhere(against)]


def can_widen(model: ModelInterface) -> bool:
    return model.widened(list(itertools.product(model.parameters, _SIDES))) is not None


def _edges(problem: Problem, pilot: Pilot) -> list[tuple[str, str]]:
    prior, draws = problem.simulator.prior, pilot.draws
    prior_draws = prior.recorded_draws(Streams(0))
    if pilot.is_last:
        against = limits_of(draws, prior_draws, prior.bounds, margin=_MARGIN).against
    else:
        share = (prior_draws < np.median(draws, axis=0)).mean(axis=0)
        against = np.column_stack([share < _OUTERMOST, share > 1 - _OUTERMOST])
    return edges_named(problem.simulator.card.parameters, against)


def _widened(model: ModelInterface, prior: Any, edges: list[tuple[str, str]]) -> ModelInterface | None:
    if prior is not None and not isinstance(prior, Mapping):
        return None
    chosen = by_parameter(prior or {}, model.parameters, model.rates)
    free = [edge for edge in edges if edge[0] not in chosen]
    if not free or (wider := model.widened(free)) is None:
        return None
    # A prior that is not in physical units would change its meaning with the step.
    rescaled = {rate.parameter for name, rate in model.rates.items() if wider.rates[name] != rate}
    return None if rescaled & set(prior or ()) else wider
