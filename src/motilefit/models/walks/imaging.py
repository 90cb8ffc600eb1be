"""From the cells' true paths to their tracks, as a microscope and a tracker would record them."""

from typing import NamedTuple

import numpy as np

from ..._jit import inlined, kernel
from ..parts.hooks import Calls, Points, call_with_points, own_values
from ..parts.random_numbers import random_beside
from ..random_bits import Word
from ..vector_math import F
from .neighbours import END, shortest
from .stage import Stage, Volume

# How a cell appears in a frame. One that came round a periodic space counts as a new cell.
_OUT, STAYED, CAME_ROUND = 0, 1, 2


class Film(NamedTuple):
    position: np.ndarray  # (frames, 3, cells), from the corner of the space and then of the imaged volume
    presence: np.ndarray  # (frames, cells)


class Output(NamedTuple):
    """The arrays of a `TrackBatch`, and how many points and tracks they hold so far."""

    position: np.ndarray
    frame: np.ndarray
    time: np.ndarray
    spans: np.ndarray
    filled: np.ndarray


@kernel
def at_frames(steps: Film, frames: int, steps_a_frame: float, sides: np.ndarray) -> Film:
    """Where the cells are at each frame, if they go straight and steadily from the end of one step to the next."""
    lanes, last, previous = steps.presence.shape[1], len(steps.presence) - 1, 0
    film = Film(np.empty((frames, 3, lanes), F), np.full((frames, lanes), STAYED, np.uint8))
    for frame in range(frames):
        before = min(int(frame * steps_a_frame + 1e-6), last)
        after, share = min(before + 1, last), F(max(frame * steps_a_frame - before, 0))
        for axis in range(3):
            start, end, here = steps.position[before, axis], steps.position[after, axis], film.position[frame, axis]
            for cell in range(lanes):
                wraps = F(steps.presence[after, cell] == CAME_ROUND)
                here[cell] = start[cell] + share * shortest(end[cell] - start[cell], sides[axis], wraps)
        for step in range(previous + 1, before + 1):
            for cell in range(lanes):
                film.presence[frame, cell] = max(film.presence[frame, cell], steps.presence[step, cell])
        previous = before
    return film


@kernel
def write_tracks(
    stage: Stage, movie: int, volume: Volume, film: Film, calls: Calls, values: np.ndarray, seed: Word, out: Output
) -> None:
    """Image the true paths of one movie, which are overwritten, and append its tracks to `out`."""
    cells, interval, seen = stage.cells[movie], stage.intervals[movie], np.ones(film.presence.shape, np.bool_)
    _frame_volume(film.position, stage.sides[movie], stage.margins[movie], stage.open_axes, seen)
    if len(calls.address):
        _show_parts(film.position, seen, cells, interval, volume, calls, values, seed)
    presence, in_view = film.presence.reshape(-1), seen.reshape(-1)
    for point in range(len(presence)):
        presence[point] *= in_view[point]  # which makes it _OUT where it is not seen
    first, last = stage.movie_patterns[movie], stage.movie_patterns[movie + 1]
    if len(stage.pattern_offsets) == 0:
        _write_whole(film, _passages(film, cells), np.arange(len(seen)).astype(np.int32), interval, out)
    elif last > first:
        starts = stage.pattern_starts[first : last + 1]
        _write_like(stage, movie, film, _passages(film, cells), starts, out)


@inlined
def _frame_volume(
    position: np.ndarray, sides: np.ndarray, margins: np.ndarray, open_axes: np.ndarray, seen: np.ndarray
) -> None:
    """Mark the cells outside the imaged volume as unseen, and measure positions from its corner."""
    for frame in range(len(seen)):
        for axis in range(3):
            along, in_view, low, high = position[frame, axis], seen[frame], margins[axis], sides[axis] - margins[axis]
            anywhere = open_axes[axis]
            for cell in range(len(along)):
                in_view[cell] &= anywhere | ((along[cell] >= low) & (along[cell] <= high))
                along[cell] -= low


@kernel
def _show_parts(
    position: np.ndarray,
    seen: np.ndarray,
    cells: int,
    interval: float,
    volume: Volume,
    calls: Calls,
    values: np.ndarray,
    seed: Word,
) -> None:
    shown, memory, random = np.zeros((3, cells)), np.zeros((calls.memory[-1], cells)), random_beside(seed, 2)
    for frame in range(len(seen)):
        for axis in range(volume.dimensions):
            for cell in range(cells):
                shown[axis, cell] = position[frame, axis, cell] + volume.low[axis]
        for part in range(len(calls.address)):
            own = memory[calls.memory[part] : calls.memory[part + 1]]
            movie = frame * interval, interval, cells, volume.dimensions, volume.low, volume.high
            points = Points(*movie, shown, seen[frame, :cells], own, random)
            call_with_points(calls.address[part], own_values(calls, part, values), points)
        faulty = 0
        for axis in range(volume.dimensions):
            for cell in range(cells):
                position[frame, axis, cell] = here = F(shown[axis, cell] - volume.low[axis])
                faulty += not abs(here) < np.inf
        if faulty:
            raise ValueError("record_points left a position that is NaN or infinite. To hide a cell, use seen")


@kernel
def _passages(film: Film, cells: int) -> np.ndarray:
    """The (cell, first frame, frames) of every unbroken stay in view, in the order in which they end."""
    frames, count = len(film.presence), 0
    found, since = np.empty((frames * cells + 1, 3), np.int32), np.full(cells, END, np.int32)
    for frame in range(frames + 1):
        for cell in range(cells):
            presence = film.presence[frame, cell] if frame < frames else _OUT
            if presence != (since[cell] != END):
                found[count, 0], found[count, 1], found[count, 2] = cell, since[cell], frame - since[cell]
                count += since[cell] != END
                since[cell] = END if presence == _OUT else frame
    return found[:count]


@inlined
def _write(film: Film, cell: int, first: int, offsets: np.ndarray, interval: float, out: Output) -> None:
    start, track = Word(out.filled[0]), out.filled[1]
    for index in range(Word(len(offsets))):
        frame = Word(first + offsets[index])
        for axis in range(3):
            out.position[axis, start + index] = film.position[frame, axis, Word(cell)]
    for index in range(Word(len(offsets))):
        out.frame[start + index] = frame_number = np.int32(first + offsets[index])
        out.time[start + index] = F(frame_number) * F(interval)
    out.filled[0], out.filled[1] = out.filled[0] + len(offsets), track + 1
    out.spans[track, 0], out.spans[track, 1] = start, out.filled[0]


@inlined
def _net(film: Film, cell: int, first: int, last: int) -> float:
    squares = 0.0
    for axis in range(3):
        squares += (film.position[last, axis, cell] - film.position[first, axis, cell]) ** 2
    return np.sqrt(squares)


@inlined
def _write_whole(film: Film, stays: np.ndarray, counting: np.ndarray, interval: float, out: Output) -> None:
    """A perfect tracker: each stay in view is a track."""
    for stay in range(len(stays)):
        _write(film, stays[stay, 0], stays[stay, 1], counting[: stays[stay, 2]], interval, out)


@kernel
def _write_like(stage: Stage, movie: int, film: Film, stays: np.ndarray, starts: np.ndarray, out: Output) -> None:
    """Cut one track to the pattern of each real one, whose frames since its start are in `pattern_offsets`.

    The patterns come longest first. Each takes the shortest stay that can hold it, so that short tracks are
    still those of cells that left the volume. The rest of that stay can become another track, as when a tracker
    loses a cell and finds it again. If no stay is long enough, the longest is used, and with
    `full_length` its cell is followed out of view.
    """
    frames, offsets, interval = len(film.presence), stage.pattern_offsets, stage.intervals[movie]
    heads, following = np.full(frames + 1, END, np.int64), np.empty(len(stays), np.int64)
    for stay in range(len(stays)):
        following[stay], heads[stays[stay, 2]] = heads[stays[stay, 2]], stay
    least = 1 if stage.full_length else offsets[starts[-1] - 1] + 1
    for pattern in range(len(starts) - 1):
        wanted = offsets[starts[pattern] : starts[pattern + 1]]
        while True:  # each turn uses up at least one frame of a stay
            length = _best_fit(heads, wanted[-1] + 1, least)
            if length == END:
                if stage.full_length:
                    _write_beyond(stage, movie, film, pattern % stage.cells[movie], 0, wanted, out)
                break
            stay, kept = heads[length], wanted[: np.searchsorted(wanted, length)]
            cell, first, used = stays[stay, 0], stays[stay, 1], kept[-1] + 1
            heads[length] = following[stay]
            stays[stay, 1], following[stay], heads[length - used] = first + used, heads[length - used], stay
            if stage.full_length and len(kept) < len(wanted):
                if _write_beyond(stage, movie, film, cell, min(first, frames - 1 - wanted[-1]), wanted, out):
                    break
            elif _net(film, cell, first, first + used - 1) >= stage.least_net:
                _write(film, cell, first, kept, interval, out)
                break


@inlined
def _write_beyond(
    stage: Stage, movie: int, film: Film, cell: int, first: int, offsets: np.ndarray, out: Output
) -> bool:
    """Write a track that may leave the view and come round the space. False means that the filter dropped it."""
    start, squares = out.filled[0], 0.0
    _write(film, cell, first, offsets, stage.intervals[movie], out)
    for axis in range(3):
        along, wraps = out.position[axis, start : out.filled[0]], F(not stage.open_axes[axis])
        for point in range(1, len(along)):
            along[point] = along[point - 1] + shortest(along[point] - along[point - 1], stage.sides[movie, axis], wraps)
        squares += (along[-1] - along[0]) ** 2
    if np.sqrt(squares) < stage.least_net:
        out.filled[0], out.filled[1] = start, out.filled[1] - 1
    return bool(out.filled[0] > start)


@inlined
def _best_fit(heads: np.ndarray, wanted: int, least: int) -> int:
    for length in range(wanted, len(heads)):
        if heads[length] != END:
            return length
    for length in range(wanted - 1, least - 1, -1):
        if heads[length] != END:
            return length
    return END
