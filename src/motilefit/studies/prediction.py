"""What a fitted model predicts for each well, also at times and for statistics that were left out of the fit."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import xarray as xr

from .._checks import whole_number
from ..data.assay import Assay
from ..data.units import Duration, to_hours
from ..data.wells import Well
from ..inference.simulator import Simulator
from ..models.lattice.exclusion import ExclusionProcess
from ..results.labels import ModelCard, label_predictive, label_statistics, provenance
from ..results.posterior import to_arviz, to_tree
from ..running.progress import progress_bar
from ..running.seeds import Streams
from ..running.storage import stamp
from ..stats.of_assays import ImageStatistic
from ..stats.selection import select
from ..stats.tracking import measurable
from .wells import single_wells

_DRAWS = ("chain", "draw")


def predict(
    posterior: Any,
    observed: Any,
    *,
    model: Any = None,
    statistics: Any = None,
    times: Sequence[Duration] | None = None,
    draws: int = 1000,
    seed: int | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> Any:
    """Simulate each well from its first image, at draws from a posterior, and set the data beside the result.

    If the fit estimated the variation between wells, a well that was fitted keeps its own rates, and any other
    well draws its rates from the population.

    Parameters
    ----------
    observed
        An assay. It may hold wells, images and tracks that the fit did not see. Other kinds of data are predicted
        as a whole, and need `model`.
    model : optional
        The model that was fitted, unless it is a plain `ExclusionProcess`.
    statistics : list, optional
        By default, those of the model that mirrors `observed`.
    times : list of times, optional
        Predict images at these times, in place of those that were observed.
    draws : int
        For each well, shared among the chains.
    seed, workers, progress
        As for `fit`. By default the seed is the posterior's.

    Returns
    -------
    arviz.InferenceData or, under ArviZ 1, xarray.DataTree
        `posterior_predictive` and `observed_data` by `well` and `time_h`, with NaN where nothing was observed,
        and the `posterior` that they came from.
    """
    source = Fitted(posterior, model, draws, seed, "predict")
    with progress_bar("Predicting", show=progress) as bar:

        def simulate(simulator: Simulator, theta: np.ndarray, streams: Streams) -> np.ndarray:
            rows = simulator.predict(theta, streams, workers=simulator.workers(workers), bar=bar)
            return rows.reshape(source.chains, -1, rows.shape[1])

        if isinstance(observed, Assay) and (model is None or isinstance(model, ExclusionProcess)):
            predicted, seen = _by_well(source, observed, statistics, times, simulate)
        elif model is None or times is not None:
            raise ValueError("Without an Assay and an ExclusionProcess, predict needs model= and takes no times=.")
        else:
            simulator = Simulator(model, statistics, None, observed)
            rows = simulate(simulator, source.theta_for(model, source.tree["posterior"]), source.streams)
            predicted = label_predictive(simulator.layout, rows, _DRAWS)
            seen = label_predictive(simulator.layout, simulator.observe(observed), ())
    settings = {"method": "predict", "statistics": list(predicted), "times": times, "draws": draws}
    groups = {
        "/": xr.Dataset(attrs={**stamp("prediction"), **provenance(source.card, source.streams.seed, settings)}),
        "posterior": source.tree["posterior"].to_dataset(),
        "posterior_predictive": predicted,
        "observed_data": seen,
    }
    return to_arviz(xr.DataTree.from_dict(groups))


class Fitted:
    """A posterior as a source of parameters, for the wells that it was fitted to or for others."""

    def __init__(self, posterior: Any, model: Any, draws: int, seed: int | None, purpose: str) -> None:
        self.tree: Any = to_tree(posterior)
        if "model" not in self.tree.attrs or "posterior" not in self.tree.children:
            raise ValueError(f"{purpose} needs a posterior that motilefit made, such as the result of fit.")
        self.card, self.model = ModelCard.from_json(self.tree.attrs["model"]), model
        group = self.tree["posterior"]
        if not all(name in group and np.isfinite(group[name]).all() for name in self.card.parameters):
            raise ValueError(f"This result has no finite draws of {', '.join(self.card.parameters)} to simulate.")
        if (used := "ExclusionProcess" if model is None else type(model).__name__) != self.card.name:
            raise ValueError(f"The posterior is of {self.card.name} and not of {used}. Pass its model as model=.")
        self.streams = Streams.from_seed(int(self.tree.attrs["seed"]) if seed is None else seed).child(purpose)
        self.chains = group.sizes["chain"]
        self.each = -(-whole_number(draws, "draws", least=20) // self.chains)

    def mirror(self, assay: Assay) -> ExclusionProcess:
        if self.model is not None:
            return self.model.for_data(assay)
        return ExclusionProcess.like(assay, step=f"{self.card.settings['step (h)']!r} h")

    def wells(self, observed: Assay) -> Iterator[tuple[Assay, np.ndarray, Streams]]:
        """Each well alone, with rows of parameters for its mirror."""
        group, by_well = self.tree["posterior"].to_dataset(), self.tree.children.get("wells")
        fitted = by_well is not None and observed.design()["first images"] == self.card.design.get("first images")
        for number, well in enumerate(single_wells(observed)):
            model, streams = self.mirror(well), self.streams.child(number)
            if fitted and well.names[0] in by_well["well"]:
                yield well, self.theta_for(model, by_well.to_dataset().sel(well=well.names[0])), streams
            elif by_well is not None:
                yield well, self._new_well(model, group, streams.generator()), streams
            else:
                yield well, self.theta_for(model, group), streams

    def theta_for(self, model: Any, group: Any) -> np.ndarray:
        """Draws pass through physical units, because another lattice gives its probabilities another meaning."""
        card = ModelCard.of(model)
        through = {rate.parameter: (name, rate.factor) for name, rate in card.rates.items()}
        pairs = [through.get(name, (name, 1)) for name in card.parameters]
        return np.column_stack([self._thinned(group[name]) / factor for name, factor in pairs])

    def _thinned(self, values: xr.DataArray) -> np.ndarray:
        return values.to_numpy()[:, np.arange(self.each) * values.sizes["draw"] // self.each].ravel()

    def _new_well(self, model: ExclusionProcess, group: xr.Dataset, generator: np.random.Generator) -> np.ndarray:
        centre, spread = (
            np.column_stack([self._thinned(group[f"{name}_{part}"]) for name in model.rates])
            for part in ("population", "well_spread")
        )
        centre /= [rate.factor for rate in model.rates.values()]
        theta = centre * np.exp(spread * generator.standard_normal(centre.shape))
        return theta / np.maximum(theta.sum(axis=1, keepdims=True), 1)  # no faster than the lattice can go


def imaged_at(assay: Assay, hours: Sequence[float] | np.ndarray, *, tracks: bool) -> Assay:
    """One well with other times of imaging, to be mirrored. Its later images are mere copies of the first."""
    (well,) = assay.wells
    images = (well.initial, *(well.initial._replace(time=float(time)) for time in hours))
    return Assay(
        (Well.of(images, well.tracks if tracks else well.tracks.none(), well.field),), assay.lattice, assay.names
    )


def _by_well(
    source: Fitted, observed: Assay, statistics: Any, times: Any, simulate: Any
) -> tuple[xr.Dataset, xr.Dataset]:
    chosen, hours = select(source.mirror(observed).statistics if statistics is None else statistics), _hours(times)
    if hours is not None and hours[0] <= (start := max(well.initial.time for well in observed.wells)):
        raise ValueError(f"times starts at {hours[0]:g} h, but must be later than the first image, at {start:g} h.")
    for entry in chosen:
        entry(observed)
    predicted, seen = [], []
    for well, theta, streams in source.wells(observed):
        if not (own := measurable(chosen, well.batch, observed.batch)):
            continue
        planned = well if hours is None else imaged_at(well, hours, tracks=True)
        simulator, measured = Simulator(source.mirror(planned), own), Simulator(source.mirror(well), own)
        data = label_statistics(measured.layout, measured.layout.evaluate(own, well.batch)[0], ())
        if hours is not None:  # a user's function may look at any image, so its observed value no longer applies
            data = data.assign({e.name: data[e.name] * np.nan for e in own if hasattr(e, "function")})
        simulated = label_statistics(simulator.layout, simulate(simulator, theta, streams), _DRAWS)
        predicted.append(_placed(simulated, planned, own))
        seen.append(_placed(data, well, own))
    together, data = (xr.concat(parts, "well", join="outer", data_vars="all") for parts in (predicted, seen))
    return together.transpose(*_DRAWS, "well", ...), data.reindex_like(together)


def _hours(times: Any) -> np.ndarray | None:
    if times is None:
        return None
    if isinstance(times, str) or not np.iterable(times) or not list(times):
        raise ValueError(f'times is {times!r}, but it must be a list, such as ["24 h", "48 h"].')
    return np.unique([to_hours(time, "An entry of times") for time in times])


def _placed(values: xr.Dataset, well: Assay, statistics: Sequence[Any]) -> xr.Dataset:
    """Say which well this is, and give statistics of images their time even if there is only one."""
    times, _ = well.batch.schedule.later_times
    if len(times) == 1:
        names = [entry.name for entry in statistics if isinstance(entry, ImageStatistic)]
        values = values.assign({name: values[name].expand_dims(time_h=times) for name in names})
    return values.expand_dims(well=list(well.names))
