"""Run a walk: scatter the cells of each movie, and steer and move them step by step. Imaging comes afterwards."""

import numpy as np

from ..._jit import allocating, inlined, kernel
from ..parts.hooks import Calls
from ..random_bits import Word, next_word
from ..vector_math import F, direction, uniform
from .imaging import CAME_ROUND, STAYED, Film, Output, at_frames, write_tracks
from .motion import HEADING, ROWS, move_cells
from .neighbours import END, Neighbours, Space, make_neighbours, settle
from .stage import Stage, volume_of
from .steering import Rule, Steering, follow_rule, make_steering
from .with_parts import Steered, find_persistence, keep_headings, make_steered, plan_step

_MANY_CONTACTS = 100
_LANES = 16  # cells are padded to whole SIMD vectors
_MOST_LINKS = 2**28
_TRIES_A_CELL, _FRESH_STARTS = 100_000, 100


@kernel
def run_walk(
    stage: Stage,
    origins: np.ndarray,
    rule: Rule,
    steers: Calls | None,
    records: Calls,
    values: np.ndarray,
    seeds: np.ndarray,
    out: Output,
    movie_tracks: np.ndarray,
) -> None:
    """numba compiles this twice: as the tuned kernel if `steers` is None, and otherwise as the general one.

    Each movie is imaged as soon as it has been simulated, while its paths are still in the processor's cache.
    """
    movies, read, links_a_cell = len(stage.cells), 0, 8
    movie_tracks[0] = 0
    for draw in range(len(seeds)):
        state = seeds[draw]
        for movie in range(movies):
            cells, frames, volume = stage.cells[movie], stage.frames[movie], volume_of(stage, origins, movie)
            sides, bins, lanes = stage.sides[movie], stage.bins[movie], -(-cells // _LANES) * _LANES
            space = Space(
                (sides[0], sides[1], sides[2]), F(stage.periodic), F(stage.contact), (bins[0], bins[1]), stage.flat
            )
            step, interval = rule.step[draw, movie], stage.intervals[movie]
            steps, wraps = count_steps(frames, interval, step), stage.periodic & ~stage.open_axes
            paths = Film(np.empty((steps + 1, 3, lanes), F), np.empty((steps + 1, lanes), np.uint8))
            rows, dt = steps * rule.moves if len(rule.given) else 0, step / rule.moves
            given, read = rule.given[read : read + rows * 4 * cells].reshape(rows, 4, cells), read + rows * 4 * cells
            state, seed = next_word(state)
            while True:
                if links_a_cell * lanes > _MOST_LINKS:
                    raise ValueError("Too many cells can reach each other in one frame. Use fewer or slower cells.")
                lists, states = make_neighbours(space, lanes, links_a_cell * lanes), np.zeros((2, ROWS, lanes), F)
                steering = make_steering(rule.numbers[draw, movie], given, F(dt), stage.flat, cells, lanes, rule.moves)
                if steers is not None:
                    steered = make_steered(steers, values[draw], volume, steering, rule.usual_speed[draw, movie], seed)
                    finished = _simulate_with_parts(
                        space, wraps, rule, steering, steered, dt, seed, states, lists, paths
                    )
                else:
                    finished = _simulate(space, wraps, rule, steering, seed, states, lists, paths)
                if finished:
                    break
                links_a_cell *= 4  # and start again from the same seed, which gives the same movie
            if step != interval:
                paths = at_frames(paths, frames, interval / step, sides)
            write_tracks(stage, movie, volume, paths, records, values[draw], seed, out)
            movie_tracks[draw * movies + movie + 1] = out.filled[1]


@kernel
def count_steps(frames: int, interval: float, step: float) -> int:
    """How many steps reach the last frame."""
    return max(1, int(np.ceil((frames - 1) * interval / step - 1e-6)))


@inlined
def _simulate(
    space: Space,
    wraps: np.ndarray,
    rule: Rule,
    steering: Steering,
    state: Word,
    states: np.ndarray,
    lists: Neighbours,
    paths: Film,
) -> bool:
    """Fill `paths` with the true positions of one movie after each step. False means that `lists` needs more links.

    The two `states` take turns as before and after.
    """
    moves, cells, crowded = steering.moves, len(steering.waits), False
    state = _scatter(space, cells, states[0], lists, state)
    _note_positions(space, wraps, states[0], paths.position[0], paths.presence[0])
    for frame in range(1, len(paths.presence)):
        before, after = states[(frame - 1) % 2], states[frame % 2]
        state = follow_rule(rule, steering, frame, before[HEADING : HEADING + 3], state)
        contacts = move_cells(space, cells, moves, rule.relative, crowded, before, after, lists)
        if contacts == END:
            return False
        crowded = len(moves) > 1 and (crowded or contacts > _MANY_CONTACTS)
        _note_positions(space, wraps, after, paths.position[frame], paths.presence[frame])
    return True


@allocating
def _simulate_with_parts(
    space: Space,
    wraps: np.ndarray,
    rule: Rule,
    steering: Steering,
    steered: Steered,
    dt: float,
    state: Word,
    states: np.ndarray,
    lists: Neighbours,
    paths: Film,
) -> bool:
    """As `_simulate`, but a step's moves are made one at a time, so that parts see the cells before each."""
    moves, cells, before, after = steering.moves, len(steering.waits), states[0], states[1]
    state = _scatter(space, cells, before, lists, state)
    find_persistence(space, steered, dt, before)
    _note_positions(space, wraps, before, paths.position[0], paths.presence[0])
    for frame in range(1, len(paths.presence)):
        state = follow_rule(rule, steering, frame, before[HEADING : HEADING + 3], state)
        for step in range(len(moves)):
            plan_step(space, steered, moves[step], rule.relative, ((frame - 1) * len(moves) + step) * dt, dt, before)
            if space.contact > 0:
                if move_cells(space, cells, steered.move, False, False, before, after, lists) == END:
                    return False
                keep_headings(steered, after)
                before, after = after, before
        _note_positions(space, wraps, before, paths.position[frame], paths.presence[frame])
    return True


@inlined
def _note_positions(
    space: Space, wraps: np.ndarray, state: np.ndarray, position: np.ndarray, presence: np.ndarray
) -> None:
    """Bring cells back into a periodic space along the axes that wrap, and write down where they are."""
    presence[:] = STAYED
    for axis in range(3):
        side, along, noted = space.sides[axis], state[axis], position[axis]
        for cell in range(len(along) if wraps[axis] else 0):
            laps = np.floor(along[cell] / side)
            along[cell] -= laps * side
            presence[cell] = CAME_ROUND if laps != 0 else presence[cell]
        for cell in range(len(along)):
            noted[cell] = along[cell]


@inlined
def _scatter(space: Space, cells: int, out: np.ndarray, lists: Neighbours, state: Word) -> Word:
    """Place cells one by one, uniformly where there is room, with uniform headings.

    In a small, crowded space the first cells may leave no room for the last, and then all are placed afresh.
    """
    for _ in range(_FRESH_STARTS):
        for cell in range(cells):
            state, placed = _place(space, out, cell, lists, state)
            if not placed:
                break
            state, word = next_word(state)
            heading = direction(uniform(word, 0, 23), uniform(word, 32, 23), space.flat)
            out[HEADING, cell], out[HEADING + 1, cell], out[HEADING + 2, cell] = heading
        else:
            return state
        lists.column_head[:] = END
    raise ValueError("The cells could not be placed without overlapping. Give fewer cells or a smaller cell_diameter.")


@inlined
def _place(space: Space, out: np.ndarray, cell: int, lists: Neighbours, state: Word) -> tuple[Word, bool]:
    for _ in range(_TRIES_A_CELL):
        for axis in range(2 if space.flat else 3):
            state, word = next_word(state)
            out[axis, cell] = uniform(word, 0, 23) * space.sides[axis]
        if settle(space, out, cell, lists):
            return state, True
    return state, False
