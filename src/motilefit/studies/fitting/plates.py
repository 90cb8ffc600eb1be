"""Fit each well alone, and then the population that a plate's wells came from."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from tqdm.auto import tqdm

from ...data.assay import Assay
from ...inference.simulator import Simulator
from ...inference.widening import Problem, run_pilots
from ...models.interface import ModelInterface
from ...running.seeds import Streams
from ...stats.base import Statistic
from ...stats.tracking import measurable
from .chains import LEAST_BUDGET_A_CHAIN, Effort, run_chains
from .plate_fit import PlateFit, WellFit
from .wells import OneWell, single_wells, streams_for

#: The population's draws do not need each well's to be many.
_SHARE_OF_PARTICLES, _FEWEST_PARTICLES = 0.25, 100


class _Well(NamedTuple):
    condition: str
    number: int
    data: Assay
    statistics: list[Statistic]


def has_wells_to_fit(simulator: Simulator, observed: Any) -> bool:
    """Whether the data are two or more wells that give the statistics and, by the model, differ in their parameters."""
    varies = isinstance(observed, Assay) and simulator.model.replicates_vary(observed)
    return varies and len(_wells("", observed, simulator.statistics)) > 1


def fit_plates(
    first: Simulator, plates: Mapping[str, Assay], prior: Any, effort: Effort, bar: tqdm
) -> dict[str, PlateFit]:
    """Fit plates by name under one prior. `first` is the simulator of the first, and `prior` is what the user gave."""
    wells = [well for name, assay in plates.items() for well in _wells(name, assay, first.statistics)]
    for name in plates:
        if not any(well.condition == name for well in wells):
            raise ValueError(f"No well of {name!r} gives any of {first.layout.names}.")
    streams, simulators = first.job.streams, dict[str, Simulator]()
    mirrors = _can_mirror(first, next(iter(plates.values())))

    def pose(model: ModelInterface) -> list[Problem]:
        for number, (name, assay) in enumerate(plates.items()):
            own = (number > 0 and model.for_data(assay)) or model
            simulators[name] = first.with_model(own)
            simulators[name].card.require_match(assay)
        return [_problem(simulators[well.condition], well, mirrors, streams) for well in wells]

    each = _effort_for_a_well(effort, 1 if mirrors else len(wells) // len(plates))
    problems, pilots = run_pilots(first.model, prior, pose(first.model), pose, each.pilot_budget, bar)
    fits: dict[str, list[WellFit]] = {name: [] for name in plates}
    for number, (well, problem, pilot) in enumerate(zip(wells, problems, pilots, strict=True), 1):
        bar.set_description_str(f"Well {number} of {len(wells)}", refresh=False)
        fits[well.condition].append(WellFit(well.data, problem, pilot, run_chains(problem, pilot, each, bar)))
    bar.set_description_str("Predicting", refresh=False)
    return {name: PlateFit(simulators[name], fits[name], effort, streams.child(name), bar) for name in plates}


def _wells(condition: str, assay: Assay, statistics: Sequence[Statistic]) -> list[_Well]:
    """The wells for which any statistic is defined. One without tracks does without those that need them."""
    wells = []
    for number, well in enumerate(single_wells(assay)):
        own = measurable(statistics, well.batch, assay.batch)
        if any(np.isfinite(entry(well)).any() for entry in own):
            wells.append(_Well(condition, number, well, own))
    return wells


def _can_mirror(simulator: Simulator, observed: Assay) -> bool:
    """Whether `for_data` keeps the model as it is. A user's `like` may forget the options that it was given."""
    if (mirror := simulator.model.for_data(observed)) is None:
        return False
    point = simulator.prior.sample(3, Streams(0).generator()), Streams(0).seeds(3)
    return np.allclose(simulator.run(*point), simulator.with_model(mirror).run(*point), equal_nan=True)


def _problem(plate: Simulator, well: _Well, mirrors: bool, streams: Streams) -> Problem:
    model = (mirrors and plate.model.for_data(well.data)) or OneWell(plate.model, well.number)
    # A well's prior is the plate's, unless its step had to differ.
    prior = plate.prior if model.rates == plate.model.rates else None
    simulator = plate.with_model(model, well.statistics, prior)
    return Problem(simulator, simulator.observe(well.data), streams_for(well.data, streams))


def _effort_for_a_well(effort: Effort, wells_a_simulation: int) -> Effort:
    particles = max(int(_SHARE_OF_PARTICLES * effort.particles), min(effort.particles, _FEWEST_PARTICLES))
    budget = max(effort.max_simulations // wells_a_simulation, LEAST_BUDGET_A_CHAIN * effort.chains)
    return Effort(effort.chains, particles, budget)
