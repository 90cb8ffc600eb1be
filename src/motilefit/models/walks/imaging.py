"""From the cells' true paths to their tracks, as a microscope and a tracker would record them."""

from typing import NamedTuple

import numpy as np

from ..._arrays import Bytes, Bytes2, Counts, Counts2, Floats, Floats2, Floats3, Indices, Indices2, empty, zeros
from ..._jit import allocating, by_address, inlined
from ..parts.hooks import Calls, Points, call_with_points, own_values
from ..parts.random_numbers import random_beside
from ..random_bits import Word, lowest_bit
from ..vector_math import F
from .neighbours import END, shortest
from .stage import Stage, Volume

# How a cell appears in a frame. One that came round a periodic space counts as a new cell. One that is out of view
# has the bit `_HIDDEN` too, and a part may clear it.
STAYED, CAME_ROUND, _HIDDEN = 0, 1, 2


class Film(NamedTuple):
    position: Floats3  # (frames, 3, cells), from the corner of the space and then of the imaged volume
    presence: Bytes2  # (frames, cells)


class Output(NamedTuple):
    """The arrays of a `TrackBatch`, and how many points and tracks they hold so far."""

    position: Floats2
    frame: Indices
    time: Floats
    spans: Counts2
    filled: Counts


@by_address()
def at_frames(steps: Film, frames: int, steps_a_frame: float, sides: Floats) -> Film:
    """Where the cells are at each frame, if they go straight and steadily from the end of one step to the next."""
    lanes, last, previous = steps.presence.shape[1], len(steps.presence) - 1, 0
    film = Film(empty((frames, 3, lanes), F), zeros((frames, lanes), np.uint8))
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
                film.presence[frame, cell] |= steps.presence[step, cell]
        previous = before
    return film


@inlined
def frame_volume(film: Film, sides: np.ndarray, margins: np.ndarray, open_axes: np.ndarray) -> None:
    """Hide the cells outside the imaged volume, and measure positions from its corner."""
    for frame in range(len(film.presence)):
        for axis in range(len(sides)):
            along, presence = film.position[frame, axis], film.presence[frame]
            low, high, hidden = margins[axis], sides[axis] - margins[axis], 0 if open_axes[axis] else _HIDDEN
            for cell in range(len(along)):
                presence[cell] |= np.uint8(0) if (along[cell] >= low) & (along[cell] <= high) else np.uint8(hidden)
                along[cell] -= low


@by_address()
def show_parts(
    film: Film, cells: int, interval: float, volume: Volume, calls: Calls, values: Bytes, seed: Word
) -> None:
    """Let the parts change what is recorded of each frame."""
    shown, seen, position = zeros((3, cells), np.float64), empty(cells, np.bool_), film.position
    memory, random = zeros((calls.memory[-1], cells), np.float64), random_beside(seed, 2)
    for frame in range(len(position)):
        for axis in range(volume.dimensions):
            for cell in range(cells):
                shown[axis, cell] = position[frame, axis, cell] + volume.low[axis]
        for cell in range(cells):
            seen[cell] = film.presence[frame, cell] < _HIDDEN
        for part in range(len(calls.address)):
            own = memory[calls.memory[part] : calls.memory[part + 1]]
            movie = frame * interval, interval, cells, volume.dimensions, volume.low, volume.high
            call_with_points(
                calls.address[part], own_values(calls, part, values), Points(*movie, shown, seen, own, random)
            )
        for cell in range(cells):
            film.presence[frame, cell] = (film.presence[frame, cell] & CAME_ROUND) | (0 if seen[cell] else _HIDDEN)
        faulty = 0
        for axis in range(volume.dimensions):
            for cell in range(cells):
                position[frame, axis, cell] = here = F(shown[axis, cell] - volume.low[axis])
                faulty += not abs(here) < np.inf
        if faulty:
            raise ValueError("record_points left a position that is NaN or infinite. To hide a cell, use seen")


@allocating
def passages(film: Film, cells: int) -> np.ndarray:
    """The (cell, first frame, frames) of every unbroken stay in view, in the order in which they end."""
    frames, lanes, count = len(film.presence), film.presence.shape[1], 0
    found, since = empty((frames * cells + 1, 3), np.int32), empty(lanes, np.int32)
    # Few cells come or go in a frame. SIMD marks them, with a bit for a stay that ends and one for a stay that begins.
    hidden, marks = empty(lanes, np.uint8), empty(lanes, np.uint8)
    for cell in range(lanes):
        hidden[cell] = _HIDDEN
    for frame in range(frames + 1):
        presence, ended = film.presence[min(frame, frames - 1)], np.uint8(_HIDDEN if frame == frames else 0)
        for cell in range(lanes):
            now = presence[cell] | ended
            ends, begins = (now != STAYED) & (hidden[cell] == 0), (now < _HIDDEN) & (now != hidden[cell])
            marks[cell], hidden[cell] = np.uint8(ends) | np.uint8(begins) << 1, now & _HIDDEN
        for word in range(lanes // 8):
            bits = Word(0)
            for byte in range(8):  # LLVM reads them as one
                bits |= Word(marks[Word(8 * word + byte)]) << Word(8 * byte)
            while bits:
                cell = 8 * word + lowest_bit(bits) // 8
                bits &= ~(Word(255) << Word(8 * (cell % 8)))
                found[count, 0], found[count, 1], found[count, 2] = cell, since[cell], frame - since[cell]
                count, since[cell] = count + (marks[cell] & (cell < cells)), frame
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


@by_address()
def write_whole(stage: Stage, movie: int, film: Film, stays: Indices2, out: Output) -> None:
    """A perfect tracker: each stay in view is a track."""
    counting = empty(len(film.presence), np.int32)
    for frame in range(len(counting)):
        counting[frame] = frame
    for stay in range(len(stays)):
        _write(
            film,
            np.int64(stays[stay, 0]),
            np.int64(stays[stay, 1]),
            counting[: stays[stay, 2]],
            stage.intervals[movie],
            out,
        )


@by_address()
def write_like(stage: Stage, movie: int, film: Film, stays: Indices2, out: Output) -> None:
    """Cut one track to the pattern of each real one, whose frames since its start are in `pattern_offsets`.

    The patterns come longest first. Each takes the shortest stay that can hold it, so that short tracks are
    still those of cells that left the volume. The rest of that stay can become another track, as when a tracker
    loses a cell and finds it again. If no stay is long enough, the longest is used, and with
    `full_length` its cell is followed out of view.
    """
    frames, offsets, interval = len(film.presence), stage.pattern_offsets, stage.intervals[movie]
    starts = stage.pattern_starts[stage.movie_patterns[movie] : stage.movie_patterns[movie + 1] + 1]
    if len(starts) < 2:
        return
    heads, following = empty(frames + 1, np.int64), empty(len(stays), np.int64)
    for length in range(len(heads)):
        heads[length] = END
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
            stay, points = heads[length], len(wanted)
            while wanted[points - 1] >= length:
                points -= 1
            kept = wanted[:points]
            cell, first, used = np.int64(stays[stay, 0]), np.int64(stays[stay, 1]), kept[-1] + 1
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
