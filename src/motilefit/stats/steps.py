"""Speeds, turns and meandering: the measures from which the others are made."""

from typing import NamedTuple

import numpy as np

from .._arrays import empty, zeros
from .._jit import kernel
from ..data.track_batch import TrackBatch
from .base import remembered

STILL = 1e-6  # µm: a shorter step has no direction


class Steps(NamedTuple):
    """The steps of a batch's tracks, one track after another, without those that cross a gap."""

    speed: np.ndarray  # µm/min
    speed_starts: np.ndarray  # where each track starts in `speed`
    turn: np.ndarray  # °/min
    turn_starts: np.ndarray
    turn_step: np.ndarray  # for each turn, the step after it; the step before is the previous one
    meandering: np.ndarray  # for each track; NaN if it never moved


def steps_of(batch: TrackBatch) -> Steps:
    return remembered(batch, Steps, lambda: _measure(batch))


def _measure(batch: TrackBatch) -> Steps:
    steps = _trace(batch.position, batch.frame, batch.time, batch.spans)
    np.arccos(steps.turn, out=steps.turn)  # NumPy's uses SIMD
    _per_minute(steps.turn, steps.turn_starts[batch.movie_tracks], batch.intervals)
    return steps


@kernel
def _trace(position: np.ndarray, frame: np.ndarray, time: np.ndarray, spans: np.ndarray) -> Steps:
    """As `Steps`, but with the cosines of the turns. Each value is written, and kept only if it is valid."""
    tracks, room = len(spans), 0
    for track in range(tracks):
        room += spans[track, 1] - spans[track, 0]
    speed, cosine, turn_step = empty(room, position.dtype), empty(room, position.dtype), empty(room, np.int32)
    speed_starts, turn_starts = zeros(tracks + 1, np.int64), zeros(tracks + 1, np.int64)
    meandering, (x, y, z), speeds, turns = empty(tracks, np.float64), (position[0], position[1], position[2]), 0, 0
    for track in range(tracks):
        first, last = np.uint64(spans[track, 0]), np.uint64(spans[track, 1] - 1)
        u0 = v0 = w0 = length0 = x[first] - x[first]
        path, directed0 = 0.0, False
        for point in range(first, last):
            after = point + np.uint64(1)
            u, v, w = x[after] - x[point], y[after] - y[point], z[after] - z[point]
            length, unbroken = np.sqrt(u * u + v * v + w * w), frame[after] - frame[point] == 1
            directed = unbroken & (length > STILL)
            cosine[np.uint64(turns)] = (u * u0 + v * v0 + w * w0) / (length * length0)
            turn_step[np.uint64(turns)] = speeds
            speed[np.uint64(speeds)] = length / (time[after] - time[point])
            turns, speeds, path = turns + (directed & directed0), speeds + unbroken, path + length
            u0, v0, w0, length0, directed0 = u, v, w, length, directed
        u, v, w = x[last] - x[first], y[last] - y[first], z[last] - z[first]
        net = np.sqrt(u * u + v * v + w * w)
        # Straight tracks are common, and must tie at 1 whatever the rounding.
        meandering[track] = np.nan if path <= STILL else 1.0 if net > path * (1 - 1e-6) else net / path
        speed_starts[track + 1], turn_starts[track + 1] = speeds, turns
    for turn in range(turns):
        cosine[turn] = 1 if cosine[turn] > 1 - 1e-6 else max(cosine[turn], -1)
    return Steps(speed[:speeds], speed_starts, cosine[:turns], turn_starts, turn_step[:turns], meandering)


@kernel
def _per_minute(turn: np.ndarray, movie_starts: np.ndarray, intervals: np.ndarray) -> None:
    for movie in range(len(movie_starts) - 1):
        scale = 180 / np.pi / intervals[movie % len(intervals)]
        for index in range(np.uint64(movie_starts[movie]), np.uint64(movie_starts[movie + 1])):
            turn[index] *= scale
