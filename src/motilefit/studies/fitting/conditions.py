"""Control against treated: how their rates differ, with wells as the replicates."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from ...data.assay import Assay
from ...inference.simulator import Simulator
from ...models.base import as_model
from ...models.defaults import default_model
from ...models.interface import ModelInterface
from ...results.cautions import Limits, warn_of
from ...results.posterior import assemble
from ...results.replicates import SPREAD
from ...running.job import Job, Workers
from ...running.progress import progress_bar
from ...running.storage import PathLike
from .chains import Effort
from .plate_fit import PlateFit
from .plates import fit_plates

_DRAWS = ("chain", "draw")


def compare_conditions(
    conditions: Mapping[str, Assay],
    *,
    control: str | None = None,
    model: ModelInterface | None = None,
    statistics: Any = None,
    prior: Any = None,
    seed: int | None = None,
    max_simulations: int = 100_000,
    workers: Workers = None,
    checkpoint: PathLike | None = None,
    progress: bool = True,
) -> Any:
    """How each condition's rates differ from the control's, allowing for variation between wells.

    Every well is fitted alone, and the wells of a condition are taken as draws from a population of their own.
    The ratio is that of the populations' median wells, so it is the wells, and not the cells, that count as
    replicates.

    Parameters
    ----------
    conditions : dict
        An `Assay` of two or more wells for each name.
    control : str, optional
        By default, the first.
    model : optional
        A model of any one of the conditions, which is mirrored onto each. By default, the plain lattice model.
    statistics, prior, seed, max_simulations, workers, checkpoint, progress
        As for `fit`, for each condition.

    Returns
    -------
    arviz.InferenceData or, under ArviZ 1, xarray.DataTree
        `posterior` has each rate's `_ratio` by `condition`, or its `_difference` if it is signed. `comparison` has
        their medians, their 95% intervals, the `probability_higher` than the control, and whether the condition is
        `different`. `populations` and `wells` hold the rates themselves. `motilefit.summary` gives the table.

    Warns
    -----
    FitWarning
        As `fit` does, for each condition. A rate that is not informed, or that lies against an edge of its prior,
        is not compared: its values are NaN.
    """
    control = str(_control_of(conditions, control))
    effort = Effort.checked(max_simulations=max_simulations)
    assays = {str(name): assay for name, assay in conditions.items()}
    with Job(seed, workers, checkpoint) as job, progress_bar("Wells", show=progress) as bar:
        base = default_model(assays[control]) if model is None else as_model(model)
        models = [base.for_data(assay) or base for assay in assays.values()]
        # Tracks in one condition alone would compare two ways of measuring, and not two conditions.
        shared = min((each.statistics for each in models), key=len) if statistics is None else statistics
        simulators = [Simulator(m, shared, prior, a, job=job) for m, a in zip(models, assays.values(), strict=True)]
        data = {name: each.observe(assays[name]) for name, each in zip(assays, simulators, strict=True)}
        job.identify("compare_conditions", *(simulator.describe for simulator in simulators), data=data)
        plates = fit_plates(simulators[0], assays, prior, effort, bar)

    effects, withheld = _effects(plates, control)
    cautions = [*(f"In {name!r}: {text}" for name, plate in plates.items() for text in plate.cautions), *withheld]
    simulator, scales = plates[control].simulator, plates[control].hierarchy.scales
    names, is_log = list(simulator.card.reported), np.array(scales) == "log"
    draws = {
        f"{name}_{'ratio' if log else 'difference'}": effects.sel(rate=name, drop=True).assign_attrs(
            units="1" if log else rate.units
        )
        for (name, rate), log in zip(simulator.card.reported.items(), is_log, strict=True)
    }
    populations = [plate.labelled_population()[[*names, *(n + SPREAD for n in names)]] for plate in plates.values()]
    groups = {
        "posterior": xr.Dataset(draws),
        "comparison": _verdicts(effects, is_log),
        "populations": _by_condition(populations, plates).transpose(*_DRAWS, ...),
        "wells": _wells(plates)[names],
        "goodness_of_fit": _by_condition([plate.test.to_dataset() for plate in plates.values()], plates),
    }
    settings = {
        "method": "compare_conditions",
        "control": control,
        "max_simulations": effort.max_simulations,
        "statistics": simulator.layout.names,
        "prior": simulator.prior.description,
        "replicate_scales": dict(zip(simulator.card.parameters, scales, strict=True)),
    }
    warn_of(cautions)
    return assemble("comparison", groups, simulator.card, job.streams, settings, cautions)


def _control_of(conditions: Any, control: str | None) -> str:
    if not isinstance(conditions, Mapping) or len(conditions) < 2:
        raise ValueError('conditions must be a dict of two or more assays, as in {"control": ..., "treated": ...}.')
    for name, assay in conditions.items():
        if not isinstance(assay, Assay):
            raise TypeError(f"The condition {name!r} must be an Assay from read_assay, not a {type(assay).__name__}.")
        if len(assay.wells) < 2:
            raise ValueError(
                f"The condition {name!r} has one well. At least two are needed, to tell the effect of a "
                "condition from variation between wells."
            )
    if control is not None and control not in conditions:
        raise ValueError(f"control is {control!r}, but it must be one of {list(conditions)}.")
    return next(iter(conditions)) if control is None else control


def _effects(plates: Mapping[str, PlateFit], control: str) -> tuple[xr.DataArray, list[str]]:
    """By (chain, draw, condition, rate), and a caution for each that is withheld."""
    base, effects, cautions = plates[control], {}, []
    rates = list(base.simulator.card.reported)
    for name, plate in plates.items():
        if name != control:
            withheld = _decided_by_the_prior(plate.limits, base.limits)
            own, usual, is_log = plate.reported().centre, base.reported().centre, np.equal(base.hierarchy.scales, "log")
            effects[name] = np.where(withheld, np.nan, np.divide(own, usual, out=own - usual, where=is_log))
            cautions += [
                f"{rates[index]} is not compared between {name!r} and {control!r}, because its prior and not the data "
                "would decide the answer."
                for index in np.flatnonzero(withheld)
            ]
    labels = {"condition": list(effects), "rate": rates}
    return xr.DataArray(np.stack(list(effects.values()), axis=2), labels, (*_DRAWS, *labels)), cautions


def _decided_by_the_prior(first: Limits, second: Limits) -> np.ndarray:
    """A rate of 0 is an ordinary value, as when a drug stops division. Only two of them cannot be compared."""
    cut = [each.uninformed | (each.against & (each.bounds != 0)).any(axis=1) for each in (first, second)]
    return np.asarray(cut[0] | cut[1] | (first.against & second.against).any(axis=1))


def _verdicts(effects: xr.DataArray, is_log: np.ndarray) -> xr.Dataset:
    draws, no_effect = effects.to_numpy().reshape(-1, *effects.shape[2:]), np.where(is_log, 1, 0)
    low, middle, high = np.quantile(draws, [0.025, 0.5, 0.975], axis=0)
    columns = {
        "ratio": np.where(is_log, middle, np.nan),
        **({} if is_log.all() else {"difference": np.where(is_log, np.nan, middle)}),
        "low_95": low,
        "high_95": high,
        "probability_higher": np.where(np.isnan(middle), np.nan, (draws > no_effect).mean(axis=0)),
        "different": (low > no_effect) | (high < no_effect),
    }
    dims = ("condition", "rate")
    return xr.Dataset({name: (dims, values) for name, values in columns.items()}, {dim: effects[dim] for dim in dims})


def _by_condition(parts: list[xr.Dataset], plates: Mapping[str, PlateFit]) -> xr.Dataset:
    return xr.concat(parts, "condition", join="exact").assign_coords(condition=list(plates))


def _wells(plates: Mapping[str, PlateFit]) -> xr.Dataset:
    parts = []
    for name, plate in plates.items():
        wells = plate.labelled_wells()
        labels = [f"{name}: {well}" for well in wells["well"].to_numpy()]
        parts.append(wells.assign_coords(well=labels, condition=("well", [name] * len(labels))))
    return xr.concat(parts, "well", join="inner")  # each has as many draws as its particles are worth
