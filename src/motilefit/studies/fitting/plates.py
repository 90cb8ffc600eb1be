"""Fit each well alone, and then the population that a plate's wells came from."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from ...data.plate import Plate
from ...inference.pilot import Pilot
from ...inference.simulator import Simulator
from ...inference.widening import Problem, run_pilots
from ...models.base import by_parameter
from ...models.interface import ModelInterface
from ...running.progress import expect
from ...running.seeds import Streams
from ...stats.base import Statistic
from ...stats.of_assays.tracking import measurable
from .chains import LEAST_BUDGET_A_CHAIN, Effort, run_chains
from .plate_fit import PlateFit
from .pooling import Pool
from .well_fit import WellFit, borrowed_by, fit_exactly, has_likelihood, with_lent_rates
from .wells import OneWell, by_condition, single_wells, streams_for

#: The population's draws do not need each well's to be many.
_SHARE_OF_PARTICLES, _FEWEST_PARTICLES = 0.25, 100
_NO_STATISTIC = "it gives none of the statistics"


class _Well(NamedTuple):
    condition: str
    number: int
    data: Plate
    statistics: list[Statistic]


def has_wells_to_fit(simulator: Simulator, observed: Any) -> bool:
    """Whether the data are wells with parameters of their own.

    One well is enough if the model has a nuisance or a derived quantity, which only a plate's result allows for.
    """
    if not isinstance(observed, Plate) or not simulator.model.replicates_vary(observed):
        return False
    return (
        bool(simulator.card.nuisance or simulator.card.derived) or len(_wells("", observed, simulator.statistics)) > 1
    )


def fit_by_condition(whole: Simulator, observed: Plate, prior: Any, effort: Effort, bar: tqdm) -> dict[str, PlateFit]:
    """Wells of different conditions are no sample of one population, so each condition is a plate of its own."""
    plates = by_condition(observed)
    if len(plates) == 1:
        return fit_plates(whole, plates, prior, effort, bar)
    if not can_mirror(whole, observed):
        raise ValueError(
            f"The wells are of {len(plates)} conditions, but {whole.card.name} can only simulate them all together. "
            'Fit each part of observed.split("condition") with a model of its own, or give the model a method like.'
        )
    lost = {name: plates.pop(name) for name, own in [*plates.items()] if not _usable(name, own, whole, own.unusable())}
    if not plates:
        raise ValueError(f"No well gives any of {whole.layout.names}.")
    first = whole.with_model(whole.model.for_data(next(iter(plates.values()))) or whole.model)
    fitted = fit_plates(first, plates, prior, effort, bar)
    for plate in fitted.values():
        plate.cautions += [f"The conditions {list(lost)} were left out, as they have no well to fit."] * bool(lost)
    return fitted


def _usable(condition: str, plate: Plate, simulator: Simulator, unusable: Collection[str]) -> list[_Well]:
    return [well for well in _wells(condition, plate, simulator.statistics) if well.data.names[0] not in unusable]


def fit_plates(
    first: Simulator, plates: Mapping[str, Plate], prior: Any, effort: Effort, bar: tqdm
) -> dict[str, PlateFit]:
    """Fit plates by name under one prior. `first` is a simulator of the first, and `prior` is what the user gave."""
    unusable = {name: plate.unusable() for name, plate in plates.items()}
    wells = [well for name, plate in plates.items() for well in _usable(name, plate, first, unusable[name])]
    for name in plates:
        if not any(well.condition == name for well in wells):
            raise ValueError(f"No well{f' of {name!r}' * bool(name)} gives any of {first.layout.names}.")
    streams, simulators = first.job.streams, dict[str, Simulator]()
    mirrors = can_mirror(first, next(iter(plates.values())))

    def pose(model: ModelInterface) -> list[Problem]:
        for number, (name, assay) in enumerate(plates.items()):
            own = (number > 0 and model.for_data(assay)) or model
            simulators[name] = first.with_model(own)
            simulators[name].card.require_match(assay)
        return [_problem(simulators[well.condition], well, mirrors, streams) for well in wells]

    each = _effort_for_a_well(effort, 1 if mirrors else len(wells) // len(plates))
    problems = pose(first.model)
    if all(map(has_likelihood, problems)):
        fits = _by_likelihood(wells, problems, each, bar)
    else:
        expect(bar, sum(each.usual_cost(problem) + effort.draws for problem in problems))
        fits = _by_abc(wells, *run_pilots(first.model, prior, problems, pose, each.pilot_budget, bar), each, bar)

    bar.set_description_str("Predicting", refresh=False)
    expect(bar, len(wells) * effort.draws)
    fitted = {}
    for name in plates:
        own = [fit for well, fit in zip(wells, fits, strict=True) if well.condition == name]
        fitted[name] = PlateFit(simulators[name], own, effort, streams.child(name), bar)
    populations = Pool(list(fitted.values())).population_of_each(effort.particles, streams.child("pool").generator())
    card = first.card
    known = (
        by_parameter(prior or {}, card.parameters, card.rates) if isinstance(prior, Mapping | None) else card.parameters
    )
    for (name, plate), population in zip(fitted.items(), populations, strict=True):
        unfitted = dict.fromkeys([n for n in plates[name].names if n not in plate.labels.index], _NO_STATISTIC)
        plate.settle(population, known, unfitted | unusable[name])
    return fitted


def _by_abc(
    wells: Sequence[_Well], problems: Sequence[Problem], pilots: Sequence[Pilot], effort: Effort, bar: tqdm
) -> list[WellFit]:
    fits = []
    for number, (well, problem, pilot) in enumerate(zip(wells, problems, pilots, strict=True), 1):
        bar.set_description_str(f"Well {number} of {len(wells)}", refresh=False)
        runs = run_chains(problem, pilot, effort, bar)
        fits.append(WellFit(well.data, problem, runs, pilot.prior.bounds, pilot.simulations))
    return fits


def _by_likelihood(wells: Sequence[_Well], problems: Sequence[Problem], effort: Effort, bar: tqdm) -> list[WellFit]:
    """The wells that show how cells multiply come first, and lend those rates to the others of their condition."""
    posed = dict(enumerate((well.data, problem) for well, problem in zip(wells, problems, strict=True)))
    fits = fit_exactly({n: own for n, own in posed.items() if not borrowed_by(own[1])}, effort, bar)
    lenders = {n: [fits[other] for other in fits if wells[other].condition == wells[n].condition] for n in posed}
    rest = {n: (data, with_lent_rates(problem, lenders[n])) for n, (data, problem) in posed.items() if n not in fits}
    fits |= fit_exactly(rest, effort, bar)
    return [fits[number] for number in posed]


def _wells(condition: str, assay: Plate, statistics: Sequence[Statistic]) -> list[_Well]:
    """The wells for which any statistic is defined. One without tracks does without those that need them."""
    wells = []
    for number, well in enumerate(single_wells(assay)):
        own = measurable(statistics, well.batch, assay.batch)
        if any(np.isfinite(entry(well)).any() for entry in own):
            wells.append(_Well(condition, number, well, own))
    return wells


def can_mirror(simulator: Simulator, observed: Plate) -> bool:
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
