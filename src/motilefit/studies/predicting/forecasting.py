"""When each well will be confluent, and when its scratch will have closed."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from ..._checks import positive_number
from ...data.assay import Assay
from ...data.assay_batch import AssayBatch
from ...data.curves.curves import Curves
from ...data.units import Duration, to_hours
from ...inference.runner import Runner
from ...models.interface import ModelInterface
from ...running.progress import progress_bar
from ...running.storage import stamp
from .fitted import Fitted, Source, imaged_at
from .of_curves import curves_at, events_of
from .wound import Wound, find_wound

_IMAGES = 48
#: Hours after the first image. An image so late is a whole number of any usual step of a model, to within 1%.
_EARLIEST, _FIRST_SPAN = 2.5, 48.0
_MOST_UNFINISHED = 0.03  # too few to move the 90% interval


def forecast(
    posterior: Any,
    observed: Assay | Curves,
    *,
    model: ModelInterface | None = None,
    confluence: float = 0.9,
    closure: float = 0.8,
    horizon: Duration = "30 d",
    draws: int = 200,
    seed: int | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Simulate each well onwards from its first image, until it is confluent and its scratch has closed.

    Parameters
    ----------
    confluence : float
        The share of sites that are filled in a confluent well.
    closure : float
        The density in a closed wound, as a share of that in the rest of the well at the same time. The wound is the
        empty part of the first image, which may have any shape. A well without one has no closure. For curves
        it is the relative wound density or, failing that, the share of the first width that has closed. They have
        only the events that their measures show.
    horizon : time
        How far to look. A time beyond it is infinite.
    posterior, observed, model, draws, seed, workers, progress
        As for `predict`.

    Returns
    -------
    pandas.DataFrame
        For each `well` and `event`, the `median_h` and a 90% interval of the time on the assay's clock.

    Examples
    --------
    >>> import motilefit as mf
    >>> posterior = mf.fit(mf.ExclusionProcess.like(wells), wells, seed=1)  # doctest: +SKIP
    >>> forecast(posterior, wells, confluence=0.8)  # doctest: +SKIP
    """
    for name, share in (("confluence", confluence), ("closure", closure)):
        if positive_number(share, name) > 1:
            raise ValueError(f"{name} is {share}, but it must be a share of at most 1, such as 0.9.")
    if not isinstance(observed, Assay | Curves):
        raise TypeError(f"forecast needs an Assay or Curves, but got {type(observed).__name__}.")
    fitted = Fitted(posterior, observed, model, draws, seed, "forecast")
    limit, unusable = to_hours(horizon, "horizon"), observed.unusable()
    rows = {}
    with progress_bar("Forecasting", fitted.cost(observed), show=progress) as bar:
        for well, source in fitted.wells(observed):
            watched = _of_curves(well) if isinstance(well, Curves) else _of_positions(well)
            if not watched.events or well.names[0] in unusable:
                continue
            goals = [{"confluence": confluence, "closure": closure}[event] for event in watched.events]
            times = _times(fitted, watched, source, goals, limit, workers, bar)
            for event, own in zip(watched.events, times.T, strict=True):
                rows[well.names[0], event] = np.quantile(own, [0.5, 0.05, 0.95], method="inverted_cdf")
    if not rows:
        raise ValueError(
            "These curves show neither a wound nor how near to confluence they are. For counts, give read_curves the "
            "cell_diameter and the field."
        )
    index = pd.MultiIndex.from_tuples(list(rows), names=["well", "event"])
    table = pd.DataFrame(list(rows.values()), index, ["median_h", "low_90_h", "high_90_h"])
    settings = {"confluence": confluence, "closure": closure, "horizon (h)": limit, "draws": draws}
    table.attrs = {**stamp("forecast"), **fitted.record(settings)}
    return table


class _Watched(NamedTuple):
    """A well, and the events that it can show."""

    events: list[str]
    image_times: np.ndarray
    imaged_at: Callable[[np.ndarray], Any]
    #: For each event, its share by (draw, image).
    progress: Callable[[Any], list[np.ndarray]]


def _of_positions(well: Assay) -> _Watched:
    wound = find_wound(well.batch)
    return _Watched(
        ["confluence", "closure"] if wound else ["confluence"],
        well.batch.schedule.image_times[0],
        lambda hours: imaged_at(well, hours, tracks=False),
        lambda batch: _progress(batch, wound),
    )


def _of_curves(well: Curves) -> _Watched:
    events = events_of(well)
    return _Watched(
        list(events),
        well.wells[0].time,
        lambda hours: curves_at(well, hours),
        lambda batch: [watch(batch) for watch in events.values()],
    )


def _times(
    fitted: Fitted,
    well: _Watched,
    source: Source,
    goals: list[float],
    limit: float,
    workers: int | None,
    bar: tqdm,
) -> np.ndarray:
    """By (draw, event). A few draws find how long the runs must be, and then all are run."""
    start, second, *_ = well.image_times
    earliest = min(_EARLIEST, second - start)
    if limit < start + earliest:
        raise ValueError(f"horizon is {limit:g} h, but it must be {earliest:g} h or more later than the first image.")

    def run(span: float, *, few: bool) -> np.ndarray:
        # Images are closer together at first, so that an early event is timed as well as a late one.
        hours = start + np.unique(np.r_[0, earliest + (span - earliest) * np.linspace(0, 1, _IMAGES) ** 1.5])
        runner = Runner(fitted.mirror(well.imaged_at(hours[1:])))
        theta = source.theta_for(runner.model)
        theta = theta[runner.model.possible(theta)]
        theta = theta[np.r_[theta.argmin(axis=0), :4]] if few else theta

        def crossings(batches: list[Any]) -> np.ndarray:
            progress = np.hstack([well.progress(batch) for batch in batches])
            return np.transpose([_crossing(own - goal, hours) for own, goal in zip(progress, goals, strict=True)])

        return runner.measure(crossings, theta, source.streams.child(int(span)).seeds(len(theta)), workers, bar)

    longest = limit - start
    span = min(_FIRST_SPAN, longest)
    for few in (True, False):
        while np.isinf(times := run(span, few=few)).mean(axis=0).max() > _MOST_UNFINISHED and span < longest:
            span = min(1.5 * span, longest)
    return times


def _progress(batch: AssayBatch, wound: Wound | None) -> list[np.ndarray]:
    """By (draw, image): the share of sites filled and, if there is a wound, its relative density."""
    batch = batch.truth or batch  # a miscount does not close a wound
    counts = np.diff(batch.starts).reshape(len(batch), -1)
    if wound is None:
        return [counts / batch.lattice.sites]
    flags, share = wound.sites[tuple(batch.cells.T)], wound.sites.mean()
    inside = np.diff(np.r_[0, np.cumsum(flags, dtype=np.int32)][batch.starts]).reshape(counts.shape)
    return [counts / batch.lattice.sites, inside / share / (np.maximum(counts - inside, 1) / (1 - share))]


def _crossing(excess: np.ndarray, hours: np.ndarray) -> np.ndarray:
    """When each row first reaches 0, by a straight line between images."""
    after, rows = (excess >= 0).argmax(axis=1), np.arange(len(excess))
    before = np.maximum(after - 1, 0)
    back = excess[rows, after] / np.maximum(excess[rows, after] - excess[rows, before], 1e-12)
    return np.where(excess[rows, after] >= 0, hours[after] - back * (hours[after] - hours[before]), np.inf)
