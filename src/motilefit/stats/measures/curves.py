"""Measures by lag time or by distance: the MSD with its errors, direction autocorrelation, and approach to a point."""

import numpy as np
import pandas as pd

from ..._jit import kernel
from ...data.assay_batch import offsets
from ...data.track_batch import TrackBatch
from ..lags import lag_times, msd_by_movie, slope_of_sums
from ..steps import STILL
from ..wrong_links import cut_at_wrong_links
from .cue import Cue
from .direction import track_of_pieces
from .jackknife import Estimate, divide, half_width, on_log_scale, ratio, sum_by

_GROUPS = 30  # tracks are left out in this many groups (Kott 2001), which bounds the memory that long curves need
_RINGS = 10


def msd_band(batch: TrackBatch, level: float) -> pd.DataFrame:
    times, kept = lag_times(cut_at_wrong_links(batch))
    minutes, which = np.unique(times[kept], return_inverse=True)
    by_group, by_movie = np.zeros((_GROUPS, 2, len(minutes))), np.zeros((len(times), 2, len(minutes)))
    for group, part in enumerate(_in_groups(batch)):
        sums = np.stack(msd_by_movie(part, np.arange(1, times.shape[1] + 1)), axis=-1)[kept]
        by_group[group] = sum_by(sums, which, len(minutes)).T
        by_movie[np.nonzero(kept)[0], :, which] += sums
    band = on_log_scale(ratio(by_group, by_movie, level))
    return pd.DataFrame(dict(zip(("msd", "low", "high"), band, strict=True)), pd.Index(minutes, name="lag_min"))


def msd_slope(batch: TrackBatch, level: float) -> Estimate:
    times, kept = lag_times(cut_at_wrong_links(batch))
    lags = np.arange(1, times.shape[1] + 1)
    groups = [np.array(msd_by_movie(part, lags, relative=True)) for part in _in_groups(batch)]
    whole = sum(groups, np.zeros((2, *times.shape)))  # totals and weights, by movie and lag
    without_group = [sum(groups[:index] + groups[index + 1 :], 0 * whole) for index in range(len(groups))]
    without_movie = (whole * (np.arange(len(times)) != movie)[:, None] for movie in np.unique(batch.track_movie))
    slopes = [[slope_of_sums(times, kept, *sums) for sums in rests] for rests in (without_group, without_movie)]
    value = np.asarray(slope_of_sums(times, kept, *whole))
    reach = np.fmax(*(half_width(np.array(left_out), level) for left_out in slopes))
    return Estimate(value, value - reach, value + reach)


def _in_groups(batch: TrackBatch) -> list[TrackBatch]:
    """The tracks, cut at wrong links, and dealt out by length so that the long ones are spread over the groups."""
    rank = np.argsort(np.argsort(batch.spans[:, 0] - batch.spans[:, 1], kind="stable"))
    group = (rank % _GROUPS)[track_of_pieces(batch)]
    return [cut_at_wrong_links(batch).take(np.flatnonzero(group == index)) for index in np.unique(group)]


def direction_autocorrelation(batch: TrackBatch, lags: int) -> pd.Series:
    sums = np.zeros((len(batch.intervals), lags, 2))
    _add_cosines(batch.position, batch.frame, batch.spans, batch.track_movie % len(batch.intervals), sums)
    times = np.outer(batch.intervals, np.arange(1, lags + 1)).round(6)
    minutes, which = np.unique(times, return_inverse=True)
    means = divide(*sum_by(sums.reshape(-1, 2), which.ravel(), len(minutes)).T)
    return pd.Series(means, pd.Index(minutes, name="lag_min"), name="direction_autocorrelation")


@kernel
def _add_cosines(
    position: np.ndarray, frame: np.ndarray, spans: np.ndarray, movie: np.ndarray, sums: np.ndarray
) -> None:
    """Add up the cosines between steps, and their number, by movie and lag."""
    lags = sums.shape[1]
    headings, frames = np.empty((len(frame), 3)), np.empty_like(frame)
    for track, (first, stop) in enumerate(spans):
        count, own = 0, sums[movie[track]]
        for point in range(first, stop - 1):
            x = position[0, point + 1] - position[0, point]
            y = position[1, point + 1] - position[1, point]
            z = position[2, point + 1] - position[2, point]
            length = np.sqrt(x * x + y * y + z * z)
            if length <= STILL or frame[point + 1] - frame[point] > 1:
                continue
            x, y, z = x / length, y / length, z / length
            for earlier in range(max(count - lags, 0), count):
                lag = frame[point] - frames[earlier]
                if lag <= lags:
                    own[lag - 1, 0] += x * headings[earlier, 0] + y * headings[earlier, 1] + z * headings[earlier, 2]
                    own[lag - 1, 1] += 1
            headings[count, 0], headings[count, 1], headings[count, 2], frames[count] = x, y, z, frame[point]
            count += 1


def approach_by_distance(batch: TrackBatch, cue: Cue, level: float) -> pd.DataFrame:
    """The speed towards a point in rings around it, which hold equal numbers of steps."""
    pieces = cut_at_wrong_links(batch)
    counts = pieces.spans[:, 1] - pieces.spans[:, 0] - 1
    start = np.arange(counts.sum()) + np.repeat(pieces.spans[:, 0] - offsets(counts)[:-1], counts)
    track, movie = np.repeat(track_of_pieces(batch), counts), np.repeat(pieces.track_movie, counts)
    before, after = (cue.distance(batch, points, movie) for points in (start, start + 1))
    # A step belongs where its middle is. By its start, jitter alone would seem to carry cells out of the inner ring.
    middle = (before + after) / 2
    ring = np.argsort(np.argsort(middle)) * _RINGS // max(len(middle), 1)
    steps = np.column_stack([before - after, batch.time[start + 1] - batch.time[start]])
    by_track = sum_by(steps, track * _RINGS + ring, len(batch.spans) * _RINGS).reshape(-1, _RINGS, 2).swapaxes(1, 2)
    speed = ratio(by_track, sum_by(by_track, batch.track_movie, len(batch.intervals)), level)
    distances = divide(np.bincount(ring, middle, _RINGS), np.bincount(ring, minlength=_RINGS))
    table = dict(zip(("forward_speed", "low", "high"), speed, strict=True))
    return pd.DataFrame(table, pd.Index(distances, name="distance_um")).dropna(subset="forward_speed")
