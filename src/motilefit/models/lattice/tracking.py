"""Seed a well, and choose the cells that its tracks follow."""

from typing import NamedTuple

import numpy as np

from ..._jit import allocating, inlined
from ...data.assay_batch import UNSEEN
from ..random_bits import Word, next_word, split
from .binomial import empty_tables
from .plan import ANY_CELL, FULL, Plan

NOBODY = -1


class Scratch(NamedTuple):
    """The well that is being simulated."""

    lattice: np.ndarray
    sites: np.ndarray  # of each cell
    neighbours: np.ndarray
    tables: np.ndarray
    followed: np.ndarray  # each track's cell
    busy_until: np.ndarray  # for each cell, the last step of the track that follows it
    owner: np.ndarray  # each site's cell, when a track last started


@allocating
def make_scratch(plan: Plan, lattice: np.ndarray, most_cells: int) -> Scratch:
    return Scratch(
        lattice,
        np.empty(most_cells, np.int32),
        np.array([1, -1, plan.stride, -plan.stride]),
        empty_tables(),
        np.empty(len(plan.track_end), np.int64),
        np.empty(most_cells, np.int64),
        np.zeros(len(plan.blank), np.int32),
    )


@inlined
def seed_well(plan: Plan, scratch: Scratch, well: int, state: Word) -> Word:
    """Place cells on a random part of the well's pool, in random order."""
    sites, pool = scratch.sites, plan.pools[plan.well_pools[well] : plan.well_pools[well + 1]]
    for index in range(len(pool)):
        sites[index] = pool[index]
    for cell in range(plan.well_cells[well]):
        state, word = next_word(state)
        other = Word(cell) + split(word, len(pool) - cell)[0]
        sites[cell], sites[other] = sites[other], sites[cell]
        scratch.lattice[Word(sites[cell])] = FULL
    return state


@inlined
def start_tracks(plan: Plan, scratch: Scratch, stop: int, cells: int, indexed: int) -> None:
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
        if cell != NOBODY:
            busy_until[cell] = plan.track_end[track]


@inlined
def _first_free(view: np.ndarray, step: int, sites: np.ndarray, busy_until: np.ndarray) -> int:
    for cell in range(len(sites)):
        if busy_until[cell] < step and view[sites[cell]] != UNSEEN:
            return cell
    return NOBODY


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
    return NOBODY
