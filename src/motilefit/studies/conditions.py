"""Control against treated: the posterior of the ratios of their rates."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from ..data.assay import Assay
from ..inference.simulator import Simulator
from ..models.lattice.exclusion import ExclusionProcess
from ..results.labels import provenance
from ..results.posterior import to_arviz
from ..running.job import Job, Workers
from ..running.progress import progress_bar
from ..running.storage import PathLike, stamp
from .wells import fit_wells

_CHAINS, _DRAWS = 4, 1000


def compare_conditions(
    conditions: Mapping[str, Assay],
    *,
    control: str | None = None,
    statistics: Any = None,
    prior: Any = None,
    seed: int | None = None,
    workers: Workers = None,
    checkpoint: PathLike | None = None,
    progress: bool = True,
) -> Any:
    """The ratio of each condition's rates to the control's, allowing for variation between wells.

    Every well is fitted alone, and the wells of a condition are taken as draws from a population of their own.
    The ratio is that of the populations' median wells, so it is the wells, and not the cells, that count as
    replicates.

    Parameters
    ----------
    conditions : dict
        An `Assay` of two or more wells for each name.
    control : str, optional
        By default, the first.
    statistics, prior, seed, workers, checkpoint, progress
        As for `fit`.

    Returns
    -------
    arviz.InferenceData or, under ArviZ 1, xarray.DataTree
        `posterior` has `diffusivity_ratio` and `proliferation_rate_ratio` by `condition`. `comparison` has each
        ratio's median, its 95% interval, the `probability_higher` that it is above 1, and whether the condition is
        `different`, in that the interval leaves out 1. `populations` and `wells` hold the rates themselves.
    """
    control = _control_of(conditions, control)
    populations, wells = {}, []
    with Job(seed, workers, checkpoint) as job, progress_bar("Wells", show=progress) as bar:
        streams, models = job.streams, {name: ExclusionProcess.like(assay) for name, assay in conditions.items()}
        # Tracks in one condition alone would compare two ways of measuring, and not two conditions.
        shared = min((model.statistics for model in models.values()), key=len) if statistics is None else statistics
        simulators = {
            name: Simulator(model, shared, prior, conditions[name], job=job) for name, model in models.items()
        }
        data = {str(name): simulator.observe(conditions[name]) for name, simulator in simulators.items()}
        job.identify("compare_conditions", *(simulator.describe for simulator in simulators.values()), data=data)
        for name, simulator in simulators.items():
            own, threads = streams.child(str(name)), simulator.workers(job.threads)
            fits = fit_wells(simulator, conditions[name], prior, own, chains=_CHAINS, workers=threads, bar=bar)
            if fits is None:
                raise ValueError(f"Fewer than two wells of {name!r} give any of {simulator.layout.names}.")
            populations[name] = fits.population(_DRAWS, own)
            names = [f"{name}: {well}" for well in fits.names]
            wells.append(fits.labelled().assign_coords(well=names, condition=("well", [str(name)] * len(names))))
    card, rates = simulators[control].card, list(simulators[control].card.rates)
    both = xr.concat(list(populations.values()), "condition").assign_coords(condition=list(map(str, conditions)))
    centres = xr.Dataset({name: both[f"{name}_population"] for name in rates})
    ratios = centres.drop_sel(condition=str(control)) / centres.sel(condition=str(control), drop=True)
    ratios = ratios.transpose("chain", "draw", ...).drop_attrs()
    settings: dict[str, Any] = {
        "method": "compare_conditions",
        "control": control,
        "statistics": simulator.layout.names,
    }
    settings["prior"] = simulators[control].prior.description
    attributes = {**stamp("comparison"), **provenance(card, streams.seed, settings)}
    groups = {
        "/": xr.Dataset(attrs=attributes),
        "posterior": ratios.rename({name: f"{name}_ratio" for name in rates}).assign_attrs(attributes),
        "comparison": _verdicts(ratios.to_dataarray("rate")),
        "populations": both.transpose("chain", "draw", ...),
        "wells": xr.concat(wells, "well")[rates],
    }
    return to_arviz(xr.DataTree.from_dict(groups))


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


def _verdicts(ratios: xr.DataArray) -> xr.Dataset:
    draws = ratios.stack(sample=("chain", "draw")).transpose("sample", "condition", "rate").to_numpy()
    low, middle, high = np.quantile(draws, [0.025, 0.5, 0.975], axis=0)
    columns = {"ratio": middle, "low_95": low, "high_95": high, "probability_higher": (draws > 1).mean(axis=0)}
    columns["different"] = (low > 1) | (high < 1)
    dims = ("condition", "rate")
    return xr.Dataset({name: (dims, values) for name, values in columns.items()}, {dim: ratios[dim] for dim in dims})
