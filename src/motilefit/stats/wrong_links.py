"""Cut tracks where a tracker seems to have linked two different cells, so that a few such steps decide nothing.

A step is taken for a wrong link if it is over three times as fast as the upper quartile of its movie's moving steps,
and as all but one of the four steps nearest to it in its track. So a misplaced point, which makes two such steps, is
cut out, while a fast cell and a fast run stay whole. Simulated tracks are cut by the same rule, so inference from
the cut tracks is valid whether or not the steps were errors. Stored tables depend on the rule: it must not change.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from .._arrays import empty
from .._jit import kernel, same_bits, vectorised
from ..data.assay_batch import offsets
from ..data.track_batch import TrackBatch
from .base import remembered
from .order import at_ranks
from .steps import STILL

_RATIO = 3.0**2  # speeds are compared by their squares
_QUARTILE = 0.75
_NEIGHBOURS = 2  # on each side


def cut_at_wrong_links(batch: TrackBatch) -> TrackBatch:
    """The same points, with a new track after each wrong link."""
    return remembered(batch, cut_at_wrong_links, lambda: _cut(batch))


def _cut(batch: TrackBatch) -> TrackBatch:
    starts = offsets(batch.spans[:, 1] - batch.spans[:, 0] - 1)
    squares = _squared_speeds(batch.position, batch.time, batch.spans, starts)
    steps = np.concatenate([a + _suspects(squares[a:b]) for a, b in pairwise(starts[batch.movie_tracks].tolist())])
    track = starts.searchsorted(steps, "right") - 1
    wrong = _stand_alone(squares, steps, starts[track], starts[track + 1])
    track, point = track[wrong], (steps - starts[track] + batch.spans[track, 0] + 1)[wrong]
    spans = np.column_stack(
        [np.insert(batch.spans[:, 0], track + 1, point), np.insert(batch.spans[:, 1], track, point)]
    )
    return replace(
        batch, spans=spans, movie_tracks=batch.movie_tracks + track.searchsorted(batch.movie_tracks), memo={}
    )


@kernel
def _suspects(squares: np.ndarray) -> np.ndarray:
    """Which of one movie's steps are far faster than the upper quartile of those that move."""
    moving = _count_above(squares, STILL**2)
    place = len(squares) - moving + int(_QUARTILE * (moving - 1))
    # Many movies have no such step, which a count shows sooner than the quartile can be found.
    found, count = empty(len(squares), np.int64), 0
    if moving > 0 and len(squares) - _count_above(squares, _largest(squares) / _RATIO) > place:
        found[0] = place
        limit = _RATIO * at_ranks(squares, found[:1])[0]
        for step in range(len(squares)):
            if squares[step] > limit:
                found[count], count = step, count + 1
    return found[:count]


@kernel
def _squared_speeds(position: np.ndarray, time: np.ndarray, spans: np.ndarray, starts: np.ndarray) -> np.ndarray:
    squares = empty(starts[-1], np.float32)
    for track in range(len(spans)):
        _fill_track(position, time, spans[track, 0], squares[starts[track] : starts[track + 1]])
    return squares


@vectorised
def _fill_track(position: np.ndarray, time: np.ndarray, first: int, squares: np.ndarray) -> None:
    x, y, z, t = position[0, first:], position[1, first:], position[2, first:], time[first:]
    for step in range(len(squares)):
        u, v, w, minutes = x[step + 1] - x[step], y[step + 1] - y[step], z[step + 1] - z[step], t[step + 1] - t[step]
        squares[step] = (u * u + v * v + w * w) / (minutes * minutes)


@kernel
def _stand_alone(squares: np.ndarray, steps: np.ndarray, firsts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Whether each of these steps is far faster than its neighbours, which lie from `firsts` to `stops`."""
    alone = empty(len(steps), np.bool_)
    for index, step in enumerate(steps):
        nearby = squares[max(step - _NEIGHBOURS, firsts[index]) : min(step + _NEIGHBOURS + 1, stops[index])]
        alone[index] = _count_above(nearby, squares[step] / _RATIO) <= 2  # itself, and one way back
    return alone


@vectorised
def _count_above(values: np.ndarray, limit: float) -> int:
    count, bound = np.int32(0), np.float32(limit)
    for index in range(len(values)):
        count = np.int32(count + (values[index] > bound))
    return count  # type: ignore[return-value]


@vectorised
def _largest(squares: np.ndarray) -> float:
    """Floats from 0 up have the order of their bits as integers, whose maximum can be found with SIMD."""
    largest = np.int32(0)
    for index in range(len(squares)):
        largest = max(largest, same_bits(squares[index]))
    return same_bits(largest)
