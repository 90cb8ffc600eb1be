"""Run a walk: scatter the cells of each movie, steer and move them frame by frame, and write their tracks."""

from typing import NamedTuple

import numpy as np

from ..._jit import inlined, kernel
from ..random_bits import Word, next_word
from .imaging import Film, Output, expose, passages, write_like, write_whole
from .motion import HEADING, ROWS, move_cells
from .neighbours import END, Neighbours, Space, make_neighbours, settle
from .steering import (
    BROWNIAN,
    CORRELATED,
    GIVEN_TURNS,
    LEVY,
    RUNS_AT_ONCE,
    draw_traits,
    steer_as_given,
    steer_brownian,
    steer_correlated,
    steer_levy,
)
from .vector_math import F, direction, uniform

_MANY_CONTACTS = 100
_LANES = 16  # cells are padded to whole SIMD vectors


class Stage(NamedTuple):
    """A set of movies as flat arrays, with an entry or a row for each movie."""

    sides: np.ndarray  # of the whole space, margins included
    margins: np.ndarray
    bins: np.ndarray
    cells: np.ndarray
    frames: np.ndarray
    intervals: np.ndarray
    contact: float
    periodic: bool
    flat: bool
    movie_patterns: np.ndarray  # where each movie starts among the real tracks' patterns, if it has any
    pattern_starts: np.ndarray
    pattern_offsets: np.ndarray
    least_net: float


class _Scratch(NamedTuple):
    states: np.ndarray  # two, which take turns as before and after
    moves: np.ndarray
    words: np.ndarray
    traits: np.ndarray
    waits: np.ndarray
    runs: np.ndarray
    run_words: np.ndarray


@kernel
def run_walk(
    stage: Stage,
    kind: int,
    steps: int,
    rules: np.ndarray,
    given: np.ndarray,
    seeds: np.ndarray,
    out: Output,
    movie_tracks: np.ndarray,
) -> None:
    """`steps` is the number in a frame. `given` holds a user's moves, for one movie and draw after another."""
    movies, read, links_a_cell = len(stage.cells), 0, 8
    counting = np.arange(stage.frames.max()).astype(np.int32)
    movie_tracks[0] = 0
    for draw in range(len(seeds)):
        state = seeds[draw]
        for movie in range(movies):
            cells, frames, interval = stage.cells[movie], stage.frames[movie], stage.intervals[movie]
            sides, bins, lanes = stage.sides[movie], stage.bins[movie], -(-cells // _LANES) * _LANES
            space = Space(
                (sides[0], sides[1], sides[2]), F(stage.periodic), F(stage.contact), (bins[0], bins[1]), stage.flat
            )
            film = Film(np.empty((frames, 3, lanes), F), np.empty((frames, lanes), np.uint8))
            rows = (frames - 1) * steps if kind >= GIVEN_TURNS else 0
            own, read = given[read : read + rows * 4 * cells].reshape(rows, 4, cells), read + rows * 4 * cells
            state, seed = next_word(state)
            while True:
                lists, scratch = make_neighbours(space, lanes, links_a_cell * lanes), _scratch(cells, lanes, steps)
                if _shoot(
                    space, stage.margins[movie], kind, rules[draw], own, F(interval / steps), seed, scratch, lists, film
                ):
                    break
                links_a_cell *= 4  # and start again from the same seed, which gives the same movie
            first, last = stage.movie_patterns[movie], stage.movie_patterns[movie + 1]
            if len(stage.pattern_offsets) == 0:
                write_whole(film, passages(film, cells), counting, interval, out)
            elif last > first:
                starts = stage.pattern_starts[first : last + 1]
                write_like(film, passages(film, cells), starts, stage.pattern_offsets, stage.least_net, interval, out)
            movie_tracks[draw * movies + movie + 1] = out.filled[1]


@kernel
def _scratch(cells: int, lanes: int, steps: int) -> _Scratch:
    return _Scratch(
        np.zeros((2, ROWS, lanes), F),
        np.zeros((steps, 4, lanes), F),
        np.empty(lanes, np.uint64),
        np.empty((4, lanes), F),
        np.zeros(cells, np.int64),
        np.empty((5, RUNS_AT_ONCE), F),
        np.empty(2 * RUNS_AT_ONCE, np.uint64),
    )


@inlined
def _shoot(
    space: Space,
    margins: np.ndarray,
    kind: int,
    rule: np.ndarray,
    given: np.ndarray,
    dt: F,
    state: Word,
    scratch: _Scratch,
    lists: Neighbours,
    film: Film,
) -> bool:
    """Film one movie. False means that `lists` needs more links."""
    moves, words, flat, cells, used = scratch.moves, scratch.words, space.flat, len(scratch.waits), RUNS_AT_ONCE
    relative, wary = kind in (CORRELATED, GIVEN_TURNS), False
    state = _scatter(space, cells, scratch.states[0], lists, state)
    if kind == CORRELATED:
        state = draw_traits(rule, words, scratch.traits, state)
    expose(space, margins, scratch.states[0], film.position[0], film.presence[0])
    for frame in range(1, len(film.presence)):
        if kind == CORRELATED:
            state = steer_correlated(scratch.traits, rule[8], rule[9], dt, flat, words, moves, state)
        elif kind == BROWNIAN:
            state = steer_brownian(rule[0], dt, flat, words, moves, state)
        elif kind == LEVY:
            state, used = steer_levy(rule, dt, flat, scratch.run_words, scratch.runs, used, scratch.waits, moves, state)
        else:
            state = steer_as_given(given[(frame - 1) * len(moves) :], relative, dt, flat, words, moves, state)
        before, after = scratch.states[(frame - 1) % 2], scratch.states[frame % 2]
        contacts = move_cells(space, cells, moves, relative, wary, before, after, lists)
        if contacts == END:
            return False
        wary = len(moves) > 1 and (wary or contacts > _MANY_CONTACTS)
        expose(space, margins, after, film.position[frame], film.presence[frame])
    return True


@inlined
def _scatter(space: Space, cells: int, out: np.ndarray, lists: Neighbours, state: Word) -> Word:
    """Place cells one by one, uniformly where there is room, with uniform headings."""
    for cell in range(cells):
        while True:
            for axis in range(2 if space.flat else 3):
                state, word = next_word(state)
                out[axis, cell] = uniform(word, 0, 23) * space.sides[axis]
            if settle(space, out, cell, lists):
                break
        state, word = next_word(state)
        heading = direction(uniform(word, 0, 23), uniform(word, 32, 23), space.flat)
        out[HEADING, cell], out[HEADING + 1, cell], out[HEADING + 2, cell] = heading
    return state
