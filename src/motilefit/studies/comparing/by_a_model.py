"""Conditions by the parameters of a model, which is fitted to each well or movie alone."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from tqdm import tqdm

from ...inference.hierarchy.interface import Hierarchy, Populations, Roles
from ...inference.hierarchy.normal import NormalHierarchy, scales_of
from ...inference.simulator import Simulator
from ...inference.synthetic.posterior import fit_synthetic, usual_cost
from ...inference.widening import Problem, edges_named, fit_with_widening
from ...models.defaults import default_model_for_all
from ...models.interface import ModelInterface
from ...results.cautions import MISFIT_LEVEL, Limits, limits_of, limits_of_population
from ...results.goodness import goodness
from ...results.replicates import with_labels
from ...running.job import Job
from ...running.progress import expect
from ..fitting.chains import Effort
from ..fitting.plate_result import plate_cautions, plate_settings, sampler_settings
from ..fitting.plates import fit_plates
from ..fitting.pooling import Pool
from .conditions import Conditions, grouping_of
from .findings import CHAINS, DRAWS, Findings, Quantity
from .needed_parts import model_for
from .of_tracks import movies_of

_DRAWS_OF_A_MOVIE, _PREDICTIONS = 200, 300


class Fitting(NamedTuple):
    """The options of `compare_conditions` that say how to fit."""

    statistics: Any
    prior: Any
    effort: Effort
    job: Job
    bar: tqdm

    def simulators(self, model: ModelInterface, data: Sequence[Any]) -> list[Simulator]:
        """The model mirrored onto each data set, all with the same statistics."""
        models = [model.for_data(own) or model for own in data]
        # Tracks in one condition alone would compare two ways of measuring, and not two conditions.
        shared = min((each.statistics for each in models), key=len) if self.statistics is None else self.statistics
        return [Simulator(m, shared, self.prior, own, job=self.job) for m, own in zip(models, data, strict=True)]

    def identify(self, simulators: Sequence[Simulator], data: dict[str, Any]) -> None:
        rows = {name: each.observe(own) for each, (name, own) in zip(simulators, data.items(), strict=True)}
        self.job.identify("compare_conditions", *(each.describe for each in simulators), data=rows)


def fit_wells(conditions: Conditions, model: ModelInterface | None, fitting: Fitting) -> Findings:
    is_free = model is None and fitting.statistics is None and fitting.prior is None
    if is_free:
        model = model_for(conditions, fitting.job, fitting.bar)
    if model is None:  # a user's statistics or prior are for the parameters that the user knows of
        model = default_model_for_all(conditions.data.values())
    simulators = fitting.simulators(model, list(conditions.data.values()))
    fitting.identify(simulators, conditions.data)
    plates = fit_plates(simulators[0], conditions.data, fitting.prior, fitting.effort, fitting.bar)

    simulator = next(iter(plates.values())).simulator
    pool = Pool(list(plates.values()))
    wells = {name: plate.labelled_wells() for name, plate in plates.items()}
    labels = pd.concat([conditions.labels(name, own["well"].to_numpy()) for name, own in wells.items()])
    limits = [plate.limits for plate in plates.values()]
    quantities = _quantities(simulator, pool.hierarchy, pool.units, labels, limits, pool.roles)

    parts = [own[list(quantities)].reset_coords(drop=True) for own in wells.values()]
    tests = [plate.test.to_dataset() for plate in plates.values()]
    groups = {
        # Each well has as many draws as its particles are worth.
        "wells": with_labels(xr.concat(parts, "well", join="inner"), "well", labels),
        "goodness_of_fit": xr.concat(tests, "condition", join="outer").assign_coords(condition=list(plates)),
    }
    cautions = plate_cautions(plates)
    settings = {**fitting.effort._asdict(), **_settings(simulator), **sampler_settings(plates), "parts_sought": is_free}
    settings["simulations"] = plate_settings(plates)["simulations"]
    return Findings(quantities, labels, simulator.card, groups, settings, cautions)


class _MovieFits(NamedTuple):
    problems: list[Problem]
    #: For each movie, by (chain, draw, parameter).
    draws: list[np.ndarray]
    #: For each condition.
    limits: list[Limits]


def fit_movies(conditions: Conditions, model: ModelInterface, fitting: Fitting) -> Findings:
    """Fit each movie by the synthetic likelihood, in which its misfit widens its own posterior."""
    movies, labels = movies_of(conditions)
    by_name = dict(zip(labels.index, movies, strict=True))

    def fit_all(wider: ModelInterface) -> tuple[_MovieFits, list[tuple[str, str]]]:
        simulators = fitting.simulators(wider, movies)
        if wider is model:
            fitting.identify(simulators, by_name)
        fits = _fit_each(simulators, by_name, grouping_of(labels).condition, fitting)
        against = np.any([each.against for each in fits.limits], axis=0) & (simulators[0].prior.bounds != 0)
        return fits, edges_named(wider.parameters, against)

    _, (problems, units, limits) = fit_with_widening(model, fitting.prior, fit_all)
    simulator = problems[0].simulator
    card, prior = simulator.card, simulator.prior
    hierarchy = NormalHierarchy(prior, scales_of(card.parameters, simulator.model.replicate_scales, prior.bounds))
    quantities = _quantities(simulator, hierarchy, units, labels, limits)
    draws = card.label(np.stack(units, axis=2), ("chain", "draw", "movie"))[list(quantities)]
    cautions = []
    if missed := labels.index[[_misfits(*fit, fitting.bar) for fit in zip(problems, units, strict=True)]].tolist():
        cautions.append(
            f"The model cannot reproduce {len(missed)} of the {len(movies)} movies, such as {missed[:3]}. Their errors "
            "are widened for that, but the parameters are the model's best compromise. find_model may give a better "
            "model."
        )
    groups = {"movies": with_labels(draws, "movie", labels)}
    settings = {**_settings(simulator), "sampler": "synthetic_likelihood", "movies_missed": len(missed)}
    return Findings(quantities, labels, card, groups, settings, cautions)


def _fit_each(
    simulators: Sequence[Simulator], movies: dict[str, Any], condition: np.ndarray, fitting: Fitting
) -> _MovieFits:
    """`condition` numbers each movie's condition from 0."""
    streams, prior = fitting.job.streams, simulators[0].prior
    problems = [
        Problem(simulator, simulator.observe(movie), streams.child("movie", name))
        for simulator, (name, movie) in zip(simulators, movies.items(), strict=True)
    ]
    expect(fitting.bar, sum(usual_cost(problem, CHAINS) + _PREDICTIONS for problem in problems))
    draws = [fit_synthetic(problem, CHAINS, _DRAWS_OF_A_MOVIE, fitting.bar).theta for problem in problems]
    prior_draws = prior.recorded_draws(streams)
    of_movies = [limits_of(theta, prior_draws, prior.bounds) for theta in draws]
    limits = [_of_condition(of_movies, condition == number) for number in range(condition.max() + 1)]
    return _MovieFits(problems, draws, limits)


def _of_condition(limits: Sequence[Limits], members: np.ndarray) -> Limits:
    own = list(itertools.compress(limits, members))
    left = np.median([each.left for each in own], axis=0)
    against = np.any([each.against for each in own], axis=0)
    return limits_of_population(Limits(own[0].bounds, left, against), own)


def _misfits(problem: Problem, theta: np.ndarray, bar: tqdm) -> bool:
    """Whether a movie fails the posterior predictive check."""
    simulator, observed, streams = problem
    rows = theta.reshape(-1, theta.shape[-1])[:_PREDICTIONS]
    predicted = simulator.predict(rows, streams, workers=simulator.threads, bar=bar)
    return bool(goodness(simulator.layout, observed, predicted).missed(MISFIT_LEVEL))


def _quantities(
    simulator: Simulator,
    hierarchy: Hierarchy,
    units: Sequence[np.ndarray],
    labels: pd.DataFrame,
    limits: Sequence[Limits],
    roles: Roles | None = None,
) -> dict[str, Quantity]:
    """`units` are by (chain, draw, parameter), and each chain of the populations comes from its own chain of them."""
    grouping = grouping_of(labels)
    generator = simulator.job.streams.child("populations").generator()
    chains = [
        hierarchy.populations([own[chain] for own in units], grouping, DRAWS, generator, roles)
        for chain in range(CHAINS)
    ]
    centre, matched, spread, scatter = (np.concatenate(draws) for draws in zip(*chains, strict=True))
    estimates = np.array([np.median(own, axis=(0, 1)) for own in units])
    if roles is not None:
        estimates[roles.silent] = np.nan
    # An edge of 0 is an ordinary value, as when a drug stops division. Any other edge cuts the answer short.
    unknown = np.array([each.uninformed | (each.against & (each.bounds != 0)).any(axis=1) for each in limits])
    at_zero = np.array([each.against.any(axis=1) for each in limits])
    card, quantities = simulator.card, {}
    derived = np.isnan(centre[0, :, len(card.parameters) :])
    unknown, at_zero = np.hstack([unknown, derived]), np.hstack([at_zero, np.zeros_like(derived)])
    for name, units_of_it in card.quantities.items():
        index = [*card.reported, *card.derived].index(name)
        factor = card.factors[index] if name in card.reported else 1.0
        scale = hierarchy.scales[index]
        of_spread = 1 if scale == "log" else factor
        found = Populations(
            centre[..., index] * factor,
            matched[..., index] * factor,
            spread[:, index] * of_spread,
            scatter[:, index] * of_spread,
        )
        own = estimates[:, index] * factor
        quantities[name] = Quantity(units_of_it, scale, found, own, unknown[:, index], at_zero[:, index])
    return quantities


def _settings(simulator: Simulator) -> dict[str, Any]:
    return {"statistics": simulator.layout.names, "prior": simulator.prior.description}
