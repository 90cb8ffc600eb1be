"""Film the cells, and cut their paths into tracks as a microscope and a tracker would."""

from typing import NamedTuple

import numpy as np

from ..._jit import inlined, kernel
from ..random_bits import Word
from .neighbours import END, Space
from .vector_math import F

# How a cell appears in a frame. One that came round a periodic space counts as a new cell.
_OUT, _STAYED, _CAME_ROUND = 0, 1, 2


class Film(NamedTuple):
    position: np.ndarray  # (frames, 3, cells), from the corner of the imaged volume
    presence: np.ndarray  # (frames, cells)


class Output(NamedTuple):
    """The arrays of a `TrackBatch`, and how many points and tracks they hold so far."""

    position: np.ndarray
    frame: np.ndarray
    time: np.ndarray
    spans: np.ndarray
    filled: np.ndarray


@inlined
def expose(space: Space, margins: np.ndarray, state: np.ndarray, position: np.ndarray, presence: np.ndarray) -> None:
    """Bring cells back into a periodic space, and record one frame."""
    presence[:] = _STAYED
    for axis in range(3):
        side, margin = space.sides[axis], margins[axis]
        for cell in range(len(presence)):
            laps = space.wraps * np.floor(state[axis, cell] / side)
            state[axis, cell] = here = state[axis, cell] - laps * side
            position[axis, cell] = here - margin
            seen = (here >= margin) & (here <= side - margin) & (presence[cell] != _OUT)
            presence[cell] = (_CAME_ROUND if laps != 0 else presence[cell]) if seen else _OUT


@kernel
def passages(film: Film, cells: int) -> np.ndarray:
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
def write_whole(film: Film, stays: np.ndarray, counting: np.ndarray, interval: float, out: Output) -> None:
    """A perfect tracker: each stay in view is a track."""
    for stay in range(len(stays)):
        _write(film, stays[stay, 0], stays[stay, 1], counting[: stays[stay, 2]], interval, out)


@kernel
def write_like(
    film: Film,
    stays: np.ndarray,
    starts: np.ndarray,
    offsets: np.ndarray,
    least_net: float,
    interval: float,
    out: Output,
) -> None:
    """Cut one track to the pattern of each real one, whose frames since its start are in `offsets`.

    The patterns come longest first. Each takes the shortest stay that can hold it, so that short tracks are
    still those of cells that left the volume. The rest of that stay can become another track, as when a tracker
    loses a cell and finds it again. If no stay is long enough, the longest is used.
    """
    frames = len(film.presence)
    heads, following = np.full(frames + 1, END, np.int64), np.empty(len(stays), np.int64)
    for stay in range(len(stays)):
        following[stay], heads[stays[stay, 2]] = heads[stays[stay, 2]], stay
    shortest = offsets[starts[-1] - 1] + 1
    for pattern in range(len(starts) - 1):
        wanted = offsets[starts[pattern] : starts[pattern + 1]]
        while True:
            length = _best_fit(heads, wanted[-1] + 1, shortest)
            if length == END:
                break
            stay, kept = heads[length], wanted[: np.searchsorted(wanted, length)]
            cell, first, used = stays[stay, 0], stays[stay, 1], kept[-1] + 1
            heads[length] = following[stay]
            stays[stay, 1], following[stay], heads[length - used] = first + used, heads[length - used], stay
            if _net(film, cell, first, first + used - 1) >= least_net:
                _write(film, cell, first, kept, interval, out)
                break


@inlined
def _best_fit(heads: np.ndarray, wanted: int, shortest: int) -> int:
    for length in range(wanted, len(heads)):
        if heads[length] != END:
            return length
    for length in range(wanted - 1, shortest - 1, -1):
        if heads[length] != END:
            return length
    return END
