"""Carry the uncertainty of `cell_diameter` into the rates.

The diameter sets how crowded the model takes a well to be, and so how fast its cells must try to divide. Counts of a
few images cannot check it. Its error is the same in every well, so it does not average out as their own errors do, and
it is added after they have been pooled.
"""

import dataclasses
from typing import Any

import numpy as np
import xarray as xr
from tqdm import tqdm

from ...data.assay import Assay
from ...data.lattice import MOST_SITES_A_SIDE, Lattice
from ...data.packing import irregularity, is_on_a_lattice
from ...inference.estimator.learning import learn_offsets
from ...inference.simulator import Simulator
from ...results.replicates import GIVEN_DIAMETER
from ...running.progress import expect
from ...stats.of_assays.tracking import measurable
from .plates import can_mirror
from .wells import single_wells, streams_for

#: The SD of the log of a diameter that the images do not confirm.
DOUBT = 0.2
_TRIED = 0.22  # how far the log of the diameter is moved to find its effect
_FULLEST = 0.9  # the share of a lattice's sites that an image may fill
_SIMULATIONS, _SPREAD_OF_RATES, _LARGEST_EFFECT = 400, 0.3, 2.0


def doubt_about_diameter(observed: Assay) -> float:
    """The SD of the log of the diameter. It is less than `DOUBT` only if cells that touch are that very far apart."""
    return min(3 * irregularity(observed), DOUBT)


def with_doubt_about_diameter(
    groups: dict[str, xr.Dataset], simulator: Simulator, observed: Any, bar: tqdm
) -> dict[str, xr.Dataset]:
    """A fit's groups, in which each draw of the rates has a diameter of its own.

    The draws for the diameter as it was given are kept too, because simulations on the data's lattice need those.
    """
    if not isinstance(observed, Assay) or not simulator.card.rates or not simulator.model.replicates_vary(observed):
        return groups
    if is_on_a_lattice(observed) or not can_mirror(simulator, observed):
        return groups
    doubt, wells = doubt_about_diameter(observed), {well.names[0]: well for well in single_wells(observed)}
    if "wells" in groups:
        fits = [(wells[name], groups["wells"].sel(well=name)) for name in groups["wells"]["well"].to_numpy()]
    else:
        fits = [(observed, groups["posterior"])]
    bar.set_description_str("Trying other diameters", refresh=False)
    expect(bar, 3 * _SIMULATIONS * len(fits))
    slopes = xr.DataArray([_slopes(simulator, *fit, bar) for fit in fits], dims=("well", "side", "parameter"))
    of_population = slopes.mean("well")
    if "condition" in groups["posterior"].dims:
        by_condition = slopes.groupby(
            xr.DataArray(groups["wells"]["condition"].to_numpy(), dims="well", name="condition")
        )
        of_population = by_condition.mean().sel(condition=groups["posterior"]["condition"])
    generator, changed = simulator.job.streams.child("diameter").generator(), dict[str, xr.Dataset]()
    for name, own in (("posterior", of_population), ("wells", slopes)):
        if name in groups:
            dims = ("chain", "draw")
            error = xr.DataArray(generator.normal(0, doubt, [groups[name].sizes[dim] for dim in dims]), dims=dims)
            factors = np.exp(error * own.isel(side=(error > 0).astype(int)))
            changed |= {name: _scaled(groups[name], factors, simulator), name + GIVEN_DIAMETER: groups[name]}
    return groups | changed


def _scaled(draws: xr.Dataset, factors: Any, simulator: Simulator) -> xr.Dataset:
    """A draw that would leave the prior stays where it was."""
    draws = draws.copy()
    for name, rate in simulator.card.rates.items():
        column = simulator.card.parameters.index(rate.parameter)
        (low, high), moved = simulator.prior.bounds[column], draws[rate.parameter] * factors.isel(parameter=column)
        moved = moved.where((low <= moved) & (moved <= high), draws[rate.parameter]).to_numpy()
        draws[rate.parameter] = draws[rate.parameter].copy(data=moved)
        draws[name] = draws[name].copy(data=moved * rate.factor)
    return draws


def _slopes(simulator: Simulator, well: Assay, draws: xr.Dataset, bar: tqdm) -> np.ndarray:
    """Of each parameter's log against the diameter's, towards smaller cells and towards larger ones.

    If there is no room for larger cells, the one slope serves for both.
    """
    values = np.column_stack([draws[name].to_numpy().ravel() for name in simulator.card.reported])
    generator = streams_for(well, simulator.job.streams).child("diameter").generator()
    is_rate = np.isin(list(simulator.card.reported), list(simulator.card.rates))
    values = generator.choice(values, _SIMULATIONS)
    values *= np.exp(generator.normal(0, _SPREAD_OF_RATES, values.shape) * is_rate)
    given, slopes = _estimate(simulator, well, values, bar), []
    most = max(len(image.x) for each in well.wells for image in each.snapshots)
    for change in (-_TRIED, _TRIED):
        rows, columns = (int(np.clip(round(n / np.exp(change)), 2, MOST_SITES_A_SIDE)) for n in well.lattice[:2])
        other = Lattice(rows, columns, well.lattice.width, well.lattice.height)
        if other != well.lattice and (change < 0 or most < _FULLEST * other.sites):
            with np.errstate(divide="ignore", invalid="ignore"):
                ratio = _estimate(simulator, dataclasses.replace(well, lattice=other), values, bar) / given
            ratio = np.clip(np.nan_to_num(ratio, nan=1), 1 / _LARGEST_EFFECT, _LARGEST_EFFECT)
            slopes.append(np.log(ratio) / np.log(other.spacing / well.lattice.spacing))
    return np.array([slopes[0], slopes[-1]]) if slopes else np.zeros((2, len(given)))


def _estimate(fitted: Simulator, well: Assay, values: np.ndarray, bar: tqdm) -> np.ndarray:
    """The parameters in physical units, by regression on the statistics of simulations at these `values`."""
    statistics = measurable(fitted.statistics, well.batch, None)
    simulator = Simulator(fitted.model.for_data(well) or fitted.model, statistics, job=fitted.job)
    observed, streams = simulator.observe(well), streams_for(well, fitted.job.streams).child("diameter")
    rows = simulator.predict(values / simulator.card.factors, streams, workers=simulator.threads, bar=bar)
    known = np.isfinite(observed)
    usable = np.isfinite(rows[:, known]).all(axis=1)
    if usable.mean() < 0.1:
        return np.full(values.shape[1], np.nan)
    learned, offsets = learn_offsets(values[None, usable], rows[None, usable][..., known], observed[None, known])
    return np.asarray((values[usable] - offsets[0] * learned.error[0]).mean(axis=0))
