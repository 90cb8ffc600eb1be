"""Run a walk: scatter the cells of each movie, steer and move them step by step, and image them.

Whatever only some walks need is compiled apart and called by its address. So a walk compiles no more than it needs,
and one that needs more compiles nothing again.
"""

from typing import NamedTuple

import numpy as np

from ..._arrays import empty, zeros
from ..._jit import caller, inlined, kernel, signature_of
from ..parts.hooks import Calls
from ..random_bits import Word, next_word
from ..vector_math import F
from .contacts import HEADING, ROWS
from .imaging import Film, Output, at_frames, frame_volume, passages, show_parts, write_whole
from .motion import move_cells, note_positions
from .neighbours import LANES, Neighbours, Space, make_neighbours
from .placing import scatter
from .stage import Stage, volume_of
from .steering import Rule, Steering, follow_rule, make_steering
from .with_parts import walk_with_parts

_PAIRS_AT_FIRST, _MOST_PAIRS = 4, 2**26  # the room for close pairs: for each cell, and in all
_call_with_parts, _call_for_frames, _call_to_show, _call_to_write = (
    caller(signature_of(function)) for function in (walk_with_parts, at_frames, show_parts, write_whole)
)


class Pieces(NamedTuple):
    """The addresses of the functions that a batch needs, and 0 for those that it does not."""

    contacts: np.uintp  # `move_crowded_cells`
    with_parts: np.uintp  # `walk_with_parts`
    neighbours: np.uintp  # `count_neighbours`
    at_frames: np.uintp
    show_parts: np.uintp
    write: np.uintp  # `write_whole` or `write_like`


@kernel
def run_walk(
    stage: Stage,
    origins: np.ndarray,
    rule: Rule,
    pieces: Pieces,
    steers: Calls,
    records: Calls,
    values: np.ndarray,
    seeds: np.ndarray,
    out: Output,
    movie_tracks: np.ndarray,
) -> None:
    """Each movie is imaged as soon as it has been simulated, while its paths are still in the processor's cache."""
    movies, moves_read, pairs_a_cell, wraps = len(stage.cells), 0, _PAIRS_AT_FIRST, empty(3, np.bool_)
    for axis in range(3):
        wraps[axis] = stage.periodic and not stage.open_axes[axis]
    movie_tracks[0] = 0
    for draw in range(len(seeds)):
        stream = seeds[draw]
        for movie in range(movies):
            cells, frames, volume = stage.cells[movie], stage.frames[movie], volume_of(stage, origins, movie)
            sides, lanes = stage.sides[movie], -(-cells // LANES) * LANES
            space = Space((sides[0], sides[1], sides[2]), F(stage.periodic), F(stage.contact), cells, stage.flat)
            step, interval = rule.step[draw, movie], stage.intervals[movie]
            steps = count_steps(frames, interval, step)
            paths = Film(empty((steps + 1, 3, lanes), F), empty((steps + 1, lanes), np.uint8))
            dt, given_moves = step / rule.moves, steps * rule.moves if len(rule.given) else 0
            given = rule.given[moves_read : moves_read + given_moves * 4 * cells].reshape(given_moves, 4, cells)
            moves_read += given.size
            stream, seed = next_word(stream)
            while True:
                if pairs_a_cell * lanes > _MOST_PAIRS:
                    raise ValueError("Too many cells are within reach of each other. Use fewer or slower cells.")
                lists, state = make_neighbours(lanes, pairs_a_cell * lanes), zeros((ROWS, lanes), F)
                steering = make_steering(rule.numbers[draw, movie], given, F(dt), stage.flat, cells, lanes, rule.moves)
                word = scatter(space, stage.bins[movie], state, seed)
                walking = rule.address, rule.relative, pieces.contacts
                if pieces.with_parts:
                    parts = steers, pieces.neighbours, values[draw], volume, rule.usual_speed[draw, movie], dt, seed
                    finished = _call_with_parts(
                        pieces.with_parts, space, wraps, *walking, steering, word, state, lists, paths, *parts
                    )
                else:
                    finished = _walk(space, wraps, *walking, steering, word, state, lists, paths)
                if finished:
                    break
                pairs_a_cell *= 4  # and start again from the same seed, which gives the same movie
            if step != interval:
                paths = _call_for_frames(pieces.at_frames, paths, frames, interval / step, sides)
            frame_volume(paths, sides, stage.margins[movie], stage.open_axes)
            if pieces.show_parts:
                _call_to_show(pieces.show_parts, paths, cells, interval, volume, records, values[draw], seed)
            _call_to_write(pieces.write, stage, movie, paths, passages(paths, cells), out)
            movie_tracks[draw * movies + movie + 1] = out.filled[1]


@kernel
def count_steps(frames: int, interval: float, step: float) -> int:
    """How many steps reach the last frame."""
    return max(1, int(np.ceil((frames - 1) * interval / step - 1e-6)))


@inlined
def _walk(
    space: Space,
    wraps: np.ndarray,
    rule: np.uintp,
    relative: bool,
    contacts: np.uintp,
    steering: Steering,
    word: Word,
    state: np.ndarray,
    lists: Neighbours,
    paths: Film,
) -> bool:
    """Fill `paths` with the true positions of one movie after each step. False means that `lists` needs more room."""
    for step in range(len(paths.presence)):
        if step > 0:
            word = follow_rule(rule, steering, step, state[HEADING : HEADING + 3], word)
            if not move_cells(space, contacts, steering.moves, relative, state, lists):
                return False
        note_positions(space, wraps, state, paths, step)
    return True
