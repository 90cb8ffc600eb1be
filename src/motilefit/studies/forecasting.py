"""When each well will be confluent, and when its scratch will have closed."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import xlogy
from tqdm.auto import tqdm

from .._checks import positive_number
from ..data.assay import Assay
from ..data.assay_batch import AssayBatch
from ..data.units import Duration, to_hours
from ..results.labels import provenance
from ..running.progress import progress_bar
from ..running.seeds import Streams
from ..running.storage import stamp
from ..running.threads import count_workers, run_in_batches
from .prediction import Fitted, imaged_at

_IMAGES = 48
_FIRST_STEPS = 1152  # 48 h at the paper's step
_MOST_UNFINISHED = 0.03  # too few to move the 90% interval
_EMPTIER = 3  # how many times denser than a scratch the rest of the well must be
_EVIDENCE = 12.0  # log likelihood ratio; the emptiest band of a uniform well rarely reaches 8


def forecast(
    posterior: Any,
    observed: Assay,
    *,
    model: Any = None,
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
        The density in a closed scratch, as a share of that in the rest of the well at the same time. The scratch is
        the emptiest band of the first image. A well without one has no closure.
    horizon : time
        How far to look. A time beyond it is infinite.
    posterior, observed, model, draws, seed, workers, progress
        As for `predict`.

    Returns
    -------
    pandas.DataFrame
        For each `well` and `event`, the `median_h` and a 90% interval of the time on the assay's clock.
    """
    for name, share in (("confluence", confluence), ("closure", closure)):
        if positive_number(share, name) > 1:
            raise ValueError(f"{name} is {share}, but it must be a share of at most 1, such as 0.9.")
    if not isinstance(observed, Assay):
        raise TypeError(f"forecast needs an Assay from read_assay, but got {type(observed).__name__}.")
    source, limit, rows = Fitted(posterior, model, draws, seed, "forecast"), to_hours(horizon, "horizon"), {}
    with progress_bar("Forecasting", show=progress) as bar:
        for well, theta, streams in source.wells(observed):
            goals = (confluence, closure)
            times = _times(source, well, theta, goals, limit, streams, count_workers(workers), bar)
            for event, own in zip(("confluence", "closure"), times.T, strict=False):
                rows[well.names[0], event] = np.quantile(own, [0.5, 0.05, 0.95], method="inverted_cdf")
    index = pd.MultiIndex.from_tuples(list(rows), names=["well", "event"])
    table = pd.DataFrame(list(rows.values()), index, ["median_h", "low_90_h", "high_90_h"])
    settings = {"confluence": confluence, "closure": closure, "horizon (h)": limit, "draws": draws}
    table.attrs = {**stamp("forecast"), **provenance(source.card, source.streams.seed, settings)}
    return table


def find_scratch(batch: AssayBatch) -> tuple[int, int, int] | None:
    """The axis, start and stop of the band of lines that is most surely emptier than the rest of the first image."""
    cells, best, found = batch.cells[: batch.starts[1]], _EVIDENCE, None
    for axis, lines in enumerate((batch.lattice.rows, batch.lattice.columns)):
        before = np.searchsorted(np.sort(cells[:, axis]), np.arange(lines + 1))
        start, stop = (np.delete(ends, lines - 1) for ends in np.triu_indices(lines + 1, 1))  # all but the whole
        inside, share = before[stop] - before[start], (stop - start) / lines
        outside = len(cells) - inside
        evidence = xlogy(inside, inside / share / len(cells)) + xlogy(outside, outside / (1 - share) / len(cells))
        evidence[_EMPTIER * inside / share > outside / (1 - share)] = 0
        if evidence.max() > best:
            best, found = evidence.max(), (axis, start[evidence.argmax()], stop[evidence.argmax()])
    return found


def _times(
    source: Fitted,
    well: Assay,
    theta: np.ndarray,
    goals: tuple[float, float],
    limit: float,
    streams: Streams,
    workers: int,
    bar: tqdm,
) -> np.ndarray:
    """By (draw, event). A few draws find how long the runs must be, and then all are run."""
    scratch, mirror, start = find_scratch(well.batch), source.mirror(well), well.wells[0].initial.time
    if limit < start + mirror.step_hours:
        raise ValueError(f"horizon is {limit:g} h, but it must be later than the first image, at {start:g} h.")
    theta, most = theta[mirror.possible(theta)], int((limit - start) / mirror.step_hours + 1e-6)

    def run(rows: np.ndarray, steps: int) -> np.ndarray:
        # Images are closer together at first, so that an early event is timed as well as a late one.
        hours = start + mirror.step_hours * np.unique(np.ceil(steps * np.linspace(0, 1, _IMAGES) ** 1.5))
        model, seeds = source.mirror(imaged_at(well, hours[1:], tracks=False)), streams.child(steps).seeds(len(rows))
        result = np.empty((len(rows), 1 + (scratch is not None)))

        def job(part: slice) -> None:
            progress = _progress(model.simulate_batch(rows[part], seeds[part]), scratch)
            result[part] = np.transpose(
                [_crossing(own - goal, hours) for own, goal in zip(progress, goals, strict=False)]
            )

        run_in_batches(job, len(rows), workers=workers, largest=model.largest_batch, bar=bar)
        return result

    steps = min(_FIRST_STEPS, most)
    for rows in (theta[np.r_[theta.argmin(axis=0), :4]], theta):
        while np.isinf(times := run(rows, steps)).mean(axis=0).max() > _MOST_UNFINISHED and steps < most:
            steps = min(int(1.5 * steps), most)
    return times


def _progress(batch: AssayBatch, scratch: tuple[int, int, int] | None) -> list[np.ndarray]:
    """By (draw, image): the share of sites filled and, if there is a scratch, its relative density."""
    counts = np.diff(batch.starts).reshape(len(batch), -1)
    if scratch is None:
        return [counts / batch.lattice.sites]
    axis, start, stop = scratch
    flags, share = (start <= batch.cells[:, axis]) & (batch.cells[:, axis] < stop), (stop - start) / batch.lattice[axis]
    inside = np.add.reduceat(flags, batch.starts[:-1], dtype=np.int32).reshape(counts.shape)
    return [counts / batch.lattice.sites, inside / share / (np.maximum(counts - inside, 1) / (1 - share))]


def _crossing(excess: np.ndarray, hours: np.ndarray) -> np.ndarray:
    """When each row first reaches 0, by a straight line between images."""
    after, rows = (excess >= 0).argmax(axis=1), np.arange(len(excess))
    before = np.maximum(after - 1, 0)
    back = excess[rows, after] / np.maximum(excess[rows, after] - excess[rows, before], 1e-12)
    return np.where(excess[rows, after] >= 0, hours[after] - back * (hours[after] - hours[before]), np.inf)
