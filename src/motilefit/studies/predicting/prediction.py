"""What a fitted model predicts for each well, also at times and for statistics that were left out of the fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from tqdm import tqdm

from ...data.assay import Assay
from ...data.curves.curves import Curves
from ...data.units import Duration, to_hours
from ...inference.simulator import Simulator
from ...models.interface import ModelInterface
from ...results.labels import DRAW_DIMS, label_predictive, label_statistics
from ...results.posterior import to_arviz
from ...running.progress import progress_bar
from ...running.storage import stamp
from ...stats.of_assays.kinds import ImageStatistic
from ...stats.of_assays.tracking import measurable
from ...stats.selection import Layout, select
from .fitted import Fitted, Source, imaged_at
from .of_curves import curves_at, measures_of


def predict(
    posterior: Any,
    observed: Any,
    *,
    model: ModelInterface | None = None,
    statistics: Any = None,
    times: Sequence[Duration] | None = None,
    draws: int = 1000,
    seed: int | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> Any:
    """Simulate each well from its first image, at draws from a posterior, and set the data beside the result.

    If the fit estimated the variation between wells, a well that was fitted keeps its own rates, and any other
    well draws its rates from the population. A well is known by its first image. Its images after the last one that
    was fitted are simulated onwards from that one.

    Parameters
    ----------
    observed
        An assay or curves. It may hold wells, images and tracks that the fit did not see. Other kinds of data
        are predicted as a whole.
    model : optional
        The model that was fitted, if it has any code of your own.
    statistics : list, optional
        By default, those of the model that mirrors `observed` or, for curves, their own measures.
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

    Examples
    --------
    >>> import motilefit as mf
    >>> posterior = mf.fit(mf.ExclusionProcess.like(wells), wells, seed=1)  # doctest: +SKIP
    >>> predict(posterior, wells, statistics=["cell_count"], times=["48 h"]).posterior_predictive  # doctest: +SKIP
    """
    fitted = Fitted(posterior, observed, model, draws, seed, "predict")
    with progress_bar("Predicting", fitted.cost(observed), show=progress) as bar:
        if isinstance(observed, Assay):
            predicted, seen = _by_well(fitted, observed, statistics, _hours(times), workers, bar)
        elif isinstance(observed, Curves):
            predicted, seen = _by_curve(fitted, observed, statistics, _hours(times), workers, bar)
        elif times is not None:
            raise ValueError("Only an Assay or Curves can be predicted at other times. Leave out times=.")
        else:
            simulator = Simulator(fitted.model, statistics, None, observed)
            predicted = label_predictive(
                simulator.layout, _simulate(simulator, fitted.whole(), workers, bar), DRAW_DIMS
            )
            seen = label_predictive(simulator.layout, simulator.observe(observed), ())
    settings = {"method": "predict", "statistics": list(predicted), "times": times, "draws": draws}
    groups = {
        "/": xr.Dataset(attrs=stamp("prediction") | fitted.record(settings)),
        "posterior": fitted.tree["posterior"].to_dataset(),
        "posterior_predictive": predicted,
        "observed_data": seen,
    }
    return to_arviz(xr.DataTree.from_dict(groups))


def _simulate(simulator: Simulator, source: Source, workers: int | None, bar: tqdm) -> np.ndarray:
    """Rows of statistics, by (chain, draw)."""
    theta = source.theta_for(simulator.model)
    rows = simulator.predict(theta, source.streams, workers=simulator.workers(workers), bar=bar)
    return rows.reshape(*source.draws.shape[:2], -1)


def _by_well(
    fitted: Fitted, observed: Assay, statistics: Any, hours: np.ndarray | None, workers: int | None, bar: tqdm
) -> tuple[xr.Dataset, xr.Dataset]:
    chosen = select((fitted.model.for_data(observed) or fitted.model).statistics if statistics is None else statistics)
    _require_later(hours, max(well.initial.time for well in observed.wells))
    for entry in chosen:
        entry(observed)
    predicted, seen = [], []
    for number, (well, source) in enumerate(fitted.wells(observed)):
        if not (own := measurable(chosen, well.batch, observed.batch)):
            continue
        planned = well if hours is None else imaged_at(well, hours, tracks=True)
        mirror = fitted.mirror(planned) if hours is not None else fitted.model_of_well(observed, number)
        mirror = fitted.resumed(mirror, well, source, planned.batch.schedule.image_times[0])
        simulator, layout = Simulator(mirror, own), Layout.tried_on(own, well.batch)
        data = label_statistics(layout, layout.evaluate(own, well.batch)[0], ())
        if hours is not None:  # a user's function may look at any image, so its observed value no longer applies
            data = data.assign({e.name: data[e.name] * np.nan for e in own if hasattr(e, "function")})
        simulated = label_statistics(simulator.layout, _simulate(simulator, source, workers, bar), DRAW_DIMS)
        predicted.append(_placed(simulated, planned, own))
        seen.append(_placed(data, well, own))
    return _joined(predicted, seen)


def _by_curve(
    fitted: Fitted, observed: Curves, statistics: Any, hours: np.ndarray | None, workers: int | None, bar: tqdm
) -> tuple[xr.Dataset, xr.Dataset]:
    _require_later(hours, max(well.time[0] for well in observed.wells))
    predicted, seen, unusable = [], [], observed.unusable()
    for well, source in fitted.wells(observed):
        if well.names[0] in unusable or not measures_of(well):
            continue
        own = measures_of(well) if statistics is None else select(statistics)
        simulator = Simulator(fitted.mirror(well if hours is None else curves_at(well, hours)), own)
        layout, name = Layout.tried_on(own, well.batch), {"well": list(well.names)}
        simulated = label_statistics(simulator.layout, _simulate(simulator, source, workers, bar), DRAW_DIMS)
        predicted.append(simulated.expand_dims(name))
        seen.append(label_statistics(layout, layout.evaluate(own, well.batch)[0], ()).expand_dims(name))
    return _joined(predicted, seen)


def _require_later(hours: np.ndarray | None, start: float) -> None:
    if hours is not None and hours[0] <= start:
        raise ValueError(f"times starts at {hours[0]:g} h, but must be later than the first image, at {start:g} h.")


def _joined(predicted: Sequence[xr.Dataset], seen: Sequence[xr.Dataset]) -> tuple[xr.Dataset, xr.Dataset]:
    together, data = (xr.concat(parts, "well", join="outer", data_vars="all") for parts in (predicted, seen))
    return together.transpose(*DRAW_DIMS, "well", ...), data.reindex_like(together)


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
