"""Well-to-well variation: each well's own estimate, and the population that the wells came from."""

import functools
import json
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from tqdm.auto import tqdm

from ..data.assay import Assay
from ..inference.estimator.adjustment import adjust_rows, keep_possible
from ..inference.estimator.learning import nearest
from ..inference.information import PriorScale
from ..inference.pilot import run_pilot
from ..inference.population import population_draws
from ..inference.simulator import Simulator
from ..models.lattice.exclusion import ExclusionProcess
from ..results.cautions import FitWarning
from ..results.labels import ModelCard, to_json
from ..results.posterior import to_arviz, to_tree
from ..running.seeds import Streams
from ..stats.tracking import measurable

#: Simulations of each well alone. Together they cost as much as this many of the whole assay.
WELL_SIMULATIONS = 9000
_PILOT_SHARE = 2 / 3
_KEPT_SHARE = 0.25
_FEWEST_KEPT = 40
_NOTABLE_SPREAD = 0.05
_DRAWS = ("chain", "draw")


class WellFits(NamedTuple):
    """Each well's posterior, from that well alone."""

    simulator: Simulator  # of the whole assay
    names: list[str]
    theta: np.ndarray  # (chain, draw, well, parameter)

    def labelled(self) -> xr.Dataset:
        return self.simulator.card.label(self.theta, (*_DRAWS, "well")).assign_coords(well=self.names)

    def population(self, draws: int, streams: Streams) -> xr.Dataset:
        """For each rate, that of the population's median well and the SD of its log between wells."""
        prior, variables = self.simulator.prior, {}
        scale = PriorScale(prior)
        for name, column, factor, units in physical(self.simulator.card):
            density = functools.partial(scale.marginal_density, column)
            generator = streams.child("population", column).generator()
            chains = [
                population_draws(own.T, density, prior.bounds[column], draws, generator)
                for own in self.theta[..., column]
            ]
            centre, spread = np.swapaxes(chains, 0, 1)
            variables[f"{name}_population"] = (_DRAWS, centre * factor, {"units": units})
            variables[f"{name}_well_spread"] = (_DRAWS, spread, {"units": "1"})
        return xr.Dataset(variables, {"chain": np.arange(len(self.theta)), "draw": np.arange(draws)})

    def added_to(self, pooled: Any, streams: Streams) -> Any:
        """The pooled fit with the group `wells`, and with the population in `posterior`, where ArviZ will show it."""
        tree = to_tree(pooled)
        groups = {node.path: node.to_dataset() for node in tree.subtree}
        posterior = groups["/posterior"].assign(self.population(tree["posterior"].sizes["draw"], streams))
        cautions = list(_about_variation(self.simulator.card, posterior))
        for caution in cautions:
            warnings.warn(caution, FitWarning, stacklevel=3)
        recorded = to_json(json.loads(tree.attrs["cautions"]) + cautions)
        groups["/"], groups["/posterior"] = (data.assign_attrs(cautions=recorded) for data in (groups["/"], posterior))
        return to_arviz(xr.DataTree.from_dict(groups | {"/wells": self.labelled()}))


def _about_variation(card: ModelCard, posterior: xr.Dataset) -> Iterator[str]:
    for name, rate in card.rates.items():
        spread = posterior[f"{name}_well_spread"]
        if np.quantile(spread, 0.01) > _NOTABLE_SPREAD:  # the prior has 7% of its mass below that
            low, high = np.quantile(posterior[f"{name}_population"], [0.05, 0.95])
            yield (
                f"The wells differ in {name} by about {float(spread.median()):.0%}, beyond the model's own noise. "
                f"The pooled interval is for these wells taken as one. For the cell line use {name}_population: "
                f"{low:.3g} to {high:.3g} {rate.units} (90%). plots.well_estimates shows each well."
            )


def physical(card: ModelCard) -> Iterator[tuple[str, int, float, str]]:
    """Each rate's name, the column of its parameter, its factor and its units."""
    for name, rate in card.rates.items():
        yield name, card.parameters.index(rate.parameter), rate.factor, rate.units


def single_wells(assay: Assay) -> list[Assay]:
    return [Assay((well,), assay.lattice, (name,)) for well, name in zip(assay.wells, assay.names, strict=True)]


def fit_wells(
    simulator: Simulator,
    observed: Any,
    prior: Any,
    streams: Streams,
    *,
    chains: int,
    simulations: int = WELL_SIMULATIONS,
    workers: int,
    bar: tqdm,
) -> WellFits | None:
    """Fit each well alone, or return None unless the model mirrors two or more wells that give the statistics.

    Wells can differ by far more than the pooled posterior is wide, so the pooled fit's simulations would not
    reach them.
    """
    model = simulator.model
    if not (isinstance(model, ExclusionProcess) and model.replicates_vary(observed) and isinstance(observed, Assay)):
        return None
    wells = []
    for well in single_wells(observed) if len(observed.wells) > 1 else ():
        statistics = measurable(simulator.statistics, well.batch, observed.batch)
        if any(np.isfinite(entry(well)).any() for entry in statistics):
            wells.append((well, Simulator(model.for_data(well), statistics, prior, job=simulator.job)))
    if len(wells) < 2:
        return None
    fits = []
    for number, (well, own) in enumerate(wells):
        bar.set_description_str(f"Well {number + 1} of {len(wells)}", refresh=False)
        fits.append(_fit_one(own, own.observe(well), streams.child("wells", number), chains, simulations, workers, bar))
    return WellFits(simulator, [well.names[0] for well, _ in wells], np.stack(fits, axis=2))


def _fit_one(
    simulator: Simulator, row: np.ndarray, streams: Streams, chains: int, simulations: int, workers: int, bar: tqdm
) -> np.ndarray:
    """A pilot, and then for each chain a rejection of its own in the pilot's region."""
    pilot = run_pilot(simulator, row, int(_PILOT_SHARE * simulations), streams, workers=workers, bar=bar)
    keep = max(int(_KEPT_SHARE * (1 - _PILOT_SHARE) * simulations / chains), _FEWEST_KEPT)
    count, known = chains * int(keep / (_KEPT_SHARE * pilot.defined)), np.isfinite(row)
    theta = pilot.prior.sample(count, streams.generator())
    rows = simulator.run(theta, streams.seeds(count), workers=workers, bar=bar)
    offsets, result = pilot.summaries(rows[:, known]) - pilot.summaries(row[known]), []
    for own, summaries in zip(np.split(theta, chains), np.split(offsets, chains), strict=True):
        near = nearest(summaries, keep)
        adjusted = adjust_rows(own[near], summaries[near], np.ones(keep), simulator.prior.bounds, "bounded")
        result.append(keep_possible(adjusted, own[near], simulator.prior.density(adjusted) > 0))
    return np.array(result)
