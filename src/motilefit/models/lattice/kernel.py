"""Run a plan: seed each well, advance it from stop to stop, and record its images and tracks."""

from typing import NamedTuple

import numpy as np

from ..._jit import inlined, kernel
from ...data.assay_batch import UNSEEN
from ..random_bits import Word, next_word, split
from .binomial import empty_tables, fill_tables
from .dynamics import advance, gap_scale, picks_before_division
from .plan import ANY_CELL, EMPTY, FULL, Plan

_NOBODY = -1


class _Scratch(NamedTuple):
    lattice: np.ndarray
    sites: np.ndarray  # of each cell, in order of birth
    neighbours: np.ndarray
    tables: np.ndarray
    followed: np.ndarray  # each track's cell
    busy_until: np.ndarray  # for each cell, the last step of the track that follows it
    owner: np.ndarray  # each site's cell, when a track last started


@kernel
def run_plan(
    plan: Plan, theta: np.ndarray, seeds: np.ndarray, images: np.ndarray, starts: np.ndarray, points: np.ndarray
) -> None:
    """Fill `images`, `starts` and `points` (the arrays of an `AssayBatch`, with sites packed into int32)."""
    scratch = _Scratch(
        plan.blank.copy(),
        np.empty(plan.capacity, np.int32),
        np.array([1, -1, plan.stride, -plan.stride]),
        empty_tables(),
        np.empty(len(plan.track_end), np.int64),
        np.empty(plan.capacity, np.int64),
        np.zeros(len(plan.blank), np.int32),
    )
    starts[0], images_a_draw = 0, plan.stop_images.sum()
    for draw in range(len(theta)):
        p_move, p_divide = theta[draw, 0], theta[draw, 1]
        fill_tables(scratch.tables, min(p_move / (1 - p_divide), 1.0) if p_divide < 1 else 0.0)
        own_starts = starts[draw * images_a_draw :]
        _run_wells(plan, scratch, gap_scale(p_divide), seeds[draw], images, own_starts, points[draw])


@inlined
def _run_wells(
    plan: Plan, scratch: _Scratch, scale: float, state: Word, images: np.ndarray, starts: np.ndarray, points: np.ndarray
) -> None:
    lattice, sites, neighbours, tables = scratch.lattice, scratch.sites, scratch.neighbours, scratch.tables
    image = 0
    for well in range(len(plan.well_cells)):
        cells, step, indexed = plan.well_cells[well], 0, 0
        state = _seed(lattice, sites, plan.pools[plan.well_pools[well] : plan.well_pools[well + 1]], cells, state)
        state, gap = picks_before_division(scale, state)
        for stop in range(Word(plan.well_stops[well]), Word(plan.well_stops[well + 1])):
            steps, step = plan.stop_step[stop] - step, plan.stop_step[stop]
            state, cells, gap = advance(lattice, sites, neighbours, tables, scale, steps, cells, gap, state)
            for _ in range(plan.stop_images[stop]):
                starts[image + 1] = _photograph(plan.seen_as, sites, cells, images, starts[image])
                image += 1
            if plan.stop_starts_tracks[stop]:
                _start_tracks(plan, scratch, stop, cells, indexed)
                indexed = cells
            for entry in range(Word(plan.stop_points[stop]), Word(plan.stop_points[stop + Word(1)])):
                point = Word(plan.points[entry])
                cell = scratch.followed[Word(plan.point_track[point])]
                points[point] = UNSEEN if cell == _NOBODY else plan.seen_as[Word(sites[Word(cell)])]
        for cell in range(cells):
            lattice[Word(sites[cell])] = EMPTY


@inlined
def _seed(lattice: np.ndarray, sites: np.ndarray, pool: np.ndarray, cells: int, state: Word) -> Word:
    """Place cells on a random part of the pool, in random order."""
    for index in range(len(pool)):
        sites[index] = pool[index]
    for cell in range(cells):
        state, word = next_word(state)
        other = Word(cell) + split(word, len(pool) - cell)[0]
        sites[cell], sites[other] = sites[other], sites[cell]
        lattice[Word(sites[cell])] = FULL
    return state


@inlined
def _photograph(view: np.ndarray, sites: np.ndarray, cells: int, images: np.ndarray, end: int) -> int:
    """Append the cells in view. One out of view is overwritten by the next, so `images` has a spare entry."""
    for cell in range(cells):
        seen = view[Word(sites[cell])]
        images[Word(end)] = seen
        end += seen != UNSEEN
    return end


@inlined
def _start_tracks(plan: Plan, scratch: _Scratch, stop: int, cells: int, indexed: int) -> None:
    """Give each track that starts here a cell in view that no other track is following."""
    sites, owner, busy_until, step = (scratch.sites[:cells], scratch.owner, scratch.busy_until, plan.stop_step[stop])
    for cell in range(cells):
        owner[Word(sites[cell])] = cell
    for cell in range(indexed, cells):
        busy_until[cell] = -1
    for point in plan.points[plan.stop_points[stop] : plan.stop_points[stop + Word(1)]]:
        track = plan.point_track[point]
        if point != plan.track_points[track]:
            continue
        if plan.track_anchor[track] == ANY_CELL:
            cell = _first_free(plan.seen_as, step, sites, busy_until)  # a random one: seeding shuffled them
        else:
            cell = _nearest_free(plan.track_anchor[track], plan.stride, step, sites, owner, busy_until)
        scratch.followed[track] = cell
        if cell != _NOBODY:
            busy_until[cell] = plan.track_end[track]


@inlined
def _first_free(view: np.ndarray, step: int, sites: np.ndarray, busy_until: np.ndarray) -> int:
    for cell in range(len(sites)):
        if busy_until[cell] < step and view[sites[cell]] != UNSEEN:
            return cell
    return _NOBODY


@inlined
def _nearest_free(
    anchor: int, stride: int, step: int, sites: np.ndarray, owner: np.ndarray, busy_until: np.ndarray
) -> int:
    """Search rings of growing Manhattan distance. An entry of `owner` is current if `sites` agrees with it."""
    rows, row, column = len(owner) // stride, anchor // stride, anchor % stride
    for reach in range(rows + stride):
        for r in range(max(row - reach, 0), min(row + reach + 1, rows)):
            across = reach - abs(r - row)
            for c in (column - across, column + across):
                if 0 <= c < stride:
                    cell = owner[r * stride + c]
                    if cell < len(sites) and sites[cell] == r * stride + c and busy_until[cell] < step:
                        return cell
    return _NOBODY
