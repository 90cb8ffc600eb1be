"""Measures that compare a track with itself some frames later: MSD and displacement autocorrelation."""

import numpy as np

from .._arrays import empty, zeros
from .._jit import kernel, vectorised
from ..data.track_batch import TrackBatch
from ..running.memory import require_memory
from .steps import STILL

_MOST_DIRECT_LAGS = 300  # beyond this a Fourier transform is quicker
_USUAL_FRAMES = 100_000


def frame_spans(batch: TrackBatch) -> np.ndarray:
    """The frames from each track's first point to its last."""
    return batch.frame[batch.spans[:, 1] - 1] - batch.frame[batch.spans[:, 0]]


def usual_lags(batch: TrackBatch) -> int:
    """A quarter of the longest track, as in Read et al. (2016), but at least 2."""
    return max(2, (int(frame_spans(batch).max(initial=0)) + 1) // 4)


def msd_by_movie(batch: TrackBatch, lags: np.ndarray, *, relative: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Weighted sums of the tracks' MSDs over all time origins, and the weights, by movie and by lag.

    The lags are in frames, and rise from 1.

    Displacements that overlap are not independent, so a track counts by its effective number of them (Qian,
    Sheetz & Elson 1991), as in trackpy.

    If `relative`, each track's weights are multiplied by its MSD at one frame. A sum over its weight is then how
    much the MSD of those very tracks has grown, which does not fall when the fast tracks end.
    """
    frames_spanned = frame_spans(batch)
    if (longest := int(frames_spanned.max(initial=0))) > _USUAL_FRAMES:
        size = 200 * longest + 64 * len(lags) * len(batch.movie_tracks)
        require_memory(size, f"The MSD of a track of {longest:,} frames", "Check the frames and their interval.")
    movie, long = batch.track_movie, np.minimum(frames_spanned, len(lags)) > _MOST_DIRECT_LAGS
    totals, weights = np.zeros((2, len(batch.movie_tracks) - 1, len(lags)))
    _add_directly(batch.position, batch.frame, batch.spans[~long], movie[~long], lags, relative, totals, weights)
    for (start, stop), index in zip(batch.spans[long], movie[long], strict=True):
        frames = batch.frame[start:stop] - batch.frame[start]
        squares, pairs = _by_fourier(batch.position[:, start:stop], frames, int(lags[-1]))
        reached = lags[lags <= frames[-1]]
        _add_track(
            reached, squares[reached - 1], pairs[reached - 1], frames[-1] + 1, relative, totals[index], weights[index]
        )
    return totals, weights


def msd_curve(batch: TrackBatch) -> tuple[np.ndarray, np.ndarray]:
    """Lag times in minutes, and the MSD of all the batch's tracks at each. A lag with no data is NaN."""
    times, kept = lag_times(batch)
    totals, weights = msd_by_movie(batch, np.arange(1, times.shape[1] + 1))
    minutes, which = np.unique(times[kept], return_inverse=True)
    total, weight = (np.bincount(which, values[kept]) for values in (totals, weights))
    return minutes, total / np.where(weight > 0, weight, np.nan)


def slope_within_tracks(batch: TrackBatch) -> float:
    """The slope of log MSD against log lag time, where the tracks at each lag are compared with their own steps.

    Movies with one frame interval share a line, and the lines of different intervals share their slope.
    """
    times, kept = lag_times(batch)
    return slope_of_sums(times, kept, *msd_by_movie(batch, np.arange(1, times.shape[1] + 1), relative=True))


def slope_of_sums(times: np.ndarray, kept: np.ndarray, totals: np.ndarray, weights: np.ndarray) -> float:
    """That slope, from the results of `lag_times` and of a relative `msd_by_movie`."""
    products = squares = 0.0
    for interval in np.unique(times[:, 0]):
        movies = times[:, 0] == interval
        total, weight = totals[movies].sum(axis=0), weights[movies].sum(axis=0)
        lags = np.flatnonzero(kept[movies][0] & (total > 0) & (weight > 0))
        if len(lags) > 1:
            centred = np.log(lags + 1) - np.log(lags + 1).mean()
            products += centred @ np.log(total[lags] / weight[lags])
            squares += centred @ centred
    return float(products / squares) if squares else np.nan


def lag_times(batch: TrackBatch) -> tuple[np.ndarray, np.ndarray]:
    """The minutes of each movie's lags, and which of them lie within a quarter of the longest track."""
    lags = np.arange(1, usual_lags(batch) + 1)
    times = np.outer(np.tile(batch.intervals, len(batch)), lags).round(6)
    longest = ((frame_spans(batch) + 1) * batch.track_interval).max(initial=0)
    return times, (times <= longest / 4 + 1e-6) | (lags <= 2)


def log_log_slope(minutes: np.ndarray, msd: np.ndarray) -> float:
    known = msd > 0
    return float(np.polyfit(np.log(minutes[known]), np.log(msd[known]), 1)[0]) if known.sum() > 1 else np.nan


def _by_fourier(position: np.ndarray, frames: np.ndarray, lags: int) -> tuple[np.ndarray, np.ndarray]:
    """|b − a|² = a² + b² − 2 a·b, and each term summed over pairs is a correlation."""
    from scipy import fft

    size, lags = fft.next_fast_len(int(frames[-1]) + 1 + lags, real=True), min(lags, int(frames[-1]))
    series = _centred(position, frames, size)
    spectra = fft.rfft(series[:3])
    products = fft.irfft((spectra.real**2 + spectra.imag**2).sum(axis=0), size)[1 : lags + 1]
    if len(frames) == frames[-1] + 1:  # with no gaps, a lag loses only the points at the ends
        squares, pairs = series[4, : len(frames)], len(frames) - np.arange(1.0, lags + 1)
        ends = 2 * squares.sum() - np.cumsum(squares[:lags] + squares[::-1][:lags])
    else:
        seen, squares = fft.rfft(series[3:])
        ends, pairs = fft.irfft([2 * (seen.conj() * squares).real, abs(seen) ** 2], size)[:, 1 : lags + 1]
    return np.maximum(ends - 2 * products, 0), np.rint(pairs)


@kernel
def _centred(position: np.ndarray, frames: np.ndarray, size: int) -> np.ndarray:
    """By frame: the position from the track's middle point, 1 unless there is a gap, and the squared position."""
    series = zeros((5, size), np.float64)
    for point, frame in enumerate(frames):
        series[3, frame] = 1
        for axis in range(3):
            series[axis, frame] = value = np.float64(position[axis, point]) - position[axis, len(frames) // 2]
            series[4, frame] += value**2
    return series


@vectorised
def _spread_out(position: np.ndarray, frame: np.ndarray, start: int, stop: int, dense: np.ndarray) -> int:
    """Lay a track out by frame: three rows of position, and a fourth that is 0 in its gaps."""
    frames = frame[stop - 1] - frame[start] + 1
    if frames == stop - start:  # with no gaps this is a plain copy, which can use SIMD
        for axis in range(3):
            for index in range(np.uint64(frames)):
                dense[axis, index] = position[axis, np.uint64(start) + index]
        dense[3, :frames] = 1
        return frames
    for index in range(frames):
        dense[3, index] = 0
    for point in range(np.uint64(start), np.uint64(stop)):
        at = np.uint64(frame[point] - frame[start])
        dense[0, at], dense[1, at], dense[2, at] = position[0, point], position[1, point], position[2, point]
        dense[3, at] = 1
    return frames


@kernel
def _buffer(frame: np.ndarray, spans: np.ndarray) -> np.ndarray:
    longest = 0
    for track in range(len(spans)):
        longest = max(longest, frame[spans[track, 1] - 1] - frame[spans[track, 0]])
    return zeros((4, longest + 1), np.float64)


@vectorised
def _lagged(dense: np.ndarray, frames: int, lag: int, difference: bool, gaps: bool) -> tuple[float, float]:
    """The sum over pairs of the squared difference or else of the dot product, and the number of pairs."""
    total = pairs = 0.0
    for early in range(np.uint64(max(frames - lag, 0))):
        late, term = early + np.uint64(lag), 0.0
        for axis in range(3):
            a, b = dense[axis, early], dense[axis, late]
            term += (b - a) ** 2 if difference else a * b
        both = dense[3, early] * dense[3, late] if gaps else 1.0
        total, pairs = total + both * term, pairs + both
    return total, pairs


@kernel
def _add_directly(
    position: np.ndarray,
    frame: np.ndarray,
    spans: np.ndarray,
    movie: np.ndarray,
    lags: np.ndarray,
    relative: bool,
    totals: np.ndarray,
    weights: np.ndarray,
) -> None:
    dense, squares, pairs = _buffer(frame, spans), empty(len(lags), np.float64), empty(len(lags), np.float64)
    for track in range(len(spans)):
        frames = _spread_out(position, frame, spans[track, 0], spans[track, 1], dense)
        reached, gaps = 0, frames > spans[track, 1] - spans[track, 0]
        while reached < len(lags) and lags[reached] < frames:
            squares[reached], pairs[reached] = _lagged(dense, frames, lags[reached], True, gaps)
            reached += 1
        _add_track(lags[:reached], squares, pairs, frames, relative, totals[movie[track]], weights[movie[track]])


@vectorised
def _add_track(
    lags: np.ndarray,
    squares: np.ndarray,
    pairs: np.ndarray,
    frames: int,
    relative: bool,
    totals: np.ndarray,
    weights: np.ndarray,
) -> None:
    if len(lags) == 0 or (relative and pairs[0] == 0):
        return
    scale = squares[0] / pairs[0] if relative else 1.0
    for index in range(len(lags)):
        lag, room = np.float64(lags[index]), np.float64(frames - lags[index])
        if lag > room:
            effective = 1 / (1 + (room**3 - 4 * lag * room**2 + 4 * lag - room) / (6 * room * lag**2))
        else:
            effective = 6 * lag * room**2 / (4 * room * lag**2 + 2 * room + lag - lag**3)
        totals[index] += effective / room * squares[index]
        weights[index] += effective / room * pairs[index] * scale


def autocorrelation_by_track(batch: TrackBatch, lags: int) -> np.ndarray:
    """mean(d(t) · d(t + k)) / mean(d(t) · d(t)) of each track's steps d, by lag k from 1 and by track."""
    return _autocorrelation(batch.position, batch.frame, batch.spans, lags)


@kernel
def _autocorrelation(position: np.ndarray, frame: np.ndarray, spans: np.ndarray, lags: int) -> np.ndarray:
    dense, result = _buffer(frame, spans), empty((lags, len(spans)), np.float64)
    result[:] = np.nan
    for track in range(len(spans)):
        steps = _spread_out(position, frame, spans[track, 0], spans[track, 1], dense) - 1
        for axis in range(3):
            for index in range(steps):
                dense[axis, index] = dense[axis, index + 1] - dense[axis, index]
        for index in range(steps):
            dense[3, index] *= dense[3, index + 1]
        gaps = steps >= spans[track, 1] - spans[track, 0]
        power, count = _lagged(dense, steps, 0, False, gaps)
        if power > STILL**2:
            for lag in range(1, min(lags + 1, steps)):
                total, pairs = _lagged(dense, steps, lag, False, gaps)
                result[lag - 1, track] = total / pairs / (power / count)
    return result
