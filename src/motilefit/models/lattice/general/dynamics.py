"""The moves, divisions and deaths of an exclusion process with parts.

Every event is attempted at its highest rate, which depends on nothing, so the shortcuts of the plain dynamics hold
for the attempts. Each attempt then goes ahead with the ratio of the true rate to the highest. That thinning is exact.

A cell that dies empties its site at once. Until the step ends it lies in a grave, a site outside the lattice that is
walled in, so that the picks that fall on it do nothing.
"""

from typing import NamedTuple

import numpy as np

from ...._jit import inlined
from ...parts.hooks import Attempt, Calls, call_with_attempt, own_values
from ...random_bits import Word, next_word, split, to_unit
from ..binomial import binomial
from ..dynamics import make_moves, move, picks_before_division
from ..plan import ANY_CELL, EMPTY, FULL, Plan
from ..tracking import NOBODY, Scratch
from .rates import ALWAYS, DEATH, DIVISION, MOVE, Law


class Ground(NamedTuple):
    """The lattice as parts see it, and what deaths need."""

    occupied: np.ndarray  # a view of the lattice, without its border
    walls: np.ndarray  # for each site, how many of the four beside it are border
    corner: tuple[float, float]  # the x and y of the border's first site, in µm
    site_size: tuple[float, float]
    grave: int
    dead: np.ndarray  # the cells that have died in this step
    follower: np.ndarray  # each cell's latest track


class Chances(NamedTuple):
    """The parts that are asked about each attempt, and their values in this draw."""

    move: Calls
    division: Calls
    death: Calls
    values: np.ndarray


class Stretch(NamedTuple):
    """Some steps in which the rates stay the same."""

    steps: int
    shares: np.ndarray  # by (event, neighbours)
    time: float  # the middle of the first step
    stop: int  # the step at which something is next recorded


@inlined
def advance(
    plan: Plan,
    well: Scratch,
    ground: Ground,
    law: Law,
    chances: Chances,
    scale: float,
    stretch: Stretch,
    cells: int,
    gap: int,
    state: Word,
) -> tuple[Word, int, int]:
    """`gap` counts the picks before the next attempt to divide or die. Both it and `cells` return.

    Each turn of the loop uses up a pick or a step.
    """
    pickable, picks, later_steps, dead = cells, stretch.steps * cells * law.picks, 0, 0
    rare = law.attempts[DIVISION] + law.attempts[DEATH]
    while cells > 0 and (cells < plan.capacity or law.attempts[DEATH] > 0):
        run = min(gap, picks)
        state, moves = binomial(well.tables, run, state)
        state = _attempt_moves(well, ground, chances, stretch, pickable, moves, state)
        gap, picks = gap - run, picks - run
        if picks == 0:
            cells, dead = _bury(well, ground, cells, dead), 0
            if later_steps == 0:
                break
            pickable, picks, later_steps = cells, later_steps * cells * law.picks, 0
            continue
        state, gap = picks_before_division(scale, state)
        state, word = next_word(state)
        state, which = next_word(state)
        cell, picks = split(word, pickable)[0], picks - 1
        site, divides = np.int64(well.sites[cell]), to_unit(which) * rare <= law.attempts[DIVISION]
        target = site + well.neighbours[word & Word(3)] if divides else site
        if site == ground.grave or (divides and well.lattice[Word(target)] != EMPTY):
            continue
        if not _within_share(well, ground, stretch.shares[DIVISION if divides else DEATH], site, word):
            continue
        calls = chances.division if divides else chances.death
        state, allowed = _ask(well, ground, calls, chances.values, stretch.time, site, target, state)
        if not allowed:
            continue
        if divides:
            well.lattice[Word(target)], well.sites[cells] = FULL, target
            well.busy_until[cells], ground.follower[cells], cells = -1, NOBODY, cells + 1
        else:
            state, ground.dead[dead] = _kill(plan, well, ground, np.int64(cell), pickable, stretch.stop, state)
            dead += 1
        whole_steps = picks // (pickable * law.picks)
        picks, later_steps = picks - whole_steps * pickable * law.picks, later_steps + whole_steps
    return state, cells, gap


@inlined
def _attempt_moves(
    well: Scratch, ground: Ground, chances: Chances, stretch: Stretch, cells: int, moves: Word, state: Word
) -> Word:
    """The same process in four ways, of which the quickest that can serve is taken."""
    lattice, sites, shares = well.lattice, well.sites, stretch.shares[MOVE]
    share = shares[0]
    crowding = (shares[1] != share) | (shares[2] != share) | (shares[3] != share)  # with 4 neighbours no cell moves
    if len(chances.move.address):
        for _ in range(moves):
            state, word = next_word(state)
            cell, offset = split(word, cells)[0], well.neighbours[word & Word(3)]
            site = np.int64(sites[cell])
            if lattice[Word(site + offset)] == EMPTY and _within_share(well, ground, shares, site, word):
                state, allowed = _ask(
                    well, ground, chances.move, chances.values, stretch.time, site, site + offset, state
                )
                move(lattice, sites, cell, offset & -np.int64(allowed))
    elif crowding:
        state = _moves_among_neighbours(well, ground, shares, cells, moves, state)
    else:
        if share < ALWAYS:  # which of the attempts go ahead does not matter, only how many
            attempts, moves = moves, Word(0)
            for _ in range(attempts if share > 0 else Word(0)):
                state, word = next_word(state)
                moves += Word(_drawn_share(word) < share)
        state = make_moves(lattice, sites, well.neighbours, cells, moves, state)
    return state


@inlined
def _moves_among_neighbours(
    well: Scratch, ground: Ground, shares: np.ndarray, cells: int, moves: Word, state: Word
) -> Word:
    """As `move`, both sites are written whatever happens, so no address waits for the count of neighbours."""
    lattice, sites, walls, ways, stride = well.lattice, well.sites, ground.walls, well.neighbours, well.neighbours[2]
    for _ in range(moves):
        state, word = next_word(state)
        cell, offset = split(word, cells)[0], ways[word & Word(3)]
        source = np.int64(sites[cell])
        taken = lattice[Word(source + offset)]
        neighbours = _count_beside(lattice, walls, stride, source)
        goes = ((_drawn_share(word) - shares[Word(neighbours)]) >> 63) & ~taken  # all ones, or 0
        lattice[Word(source + offset)], lattice[Word(source)] = taken | goes, ~goes
        sites[cell] = source + (offset & goes)
    return state


@inlined
def _drawn_share(word: Word) -> int:
    """From the bits between those that choose the direction and those that choose the cell."""
    return np.int64(word >> Word(2)) & (ALWAYS - 1)  # type: ignore[return-value]


@inlined
def _within_share(well: Scratch, ground: Ground, shares: np.ndarray, site: int, word: Word) -> bool:
    return _drawn_share(word) < shares[Word(_count_neighbours(well, ground, site))]


@inlined
def _count_neighbours(well: Scratch, ground: Ground, site: int) -> int:
    return _count_beside(well.lattice, ground.walls, well.neighbours[2], site)


@inlined
def _count_beside(lattice: np.ndarray, walls: np.ndarray, stride: int, site: int) -> int:
    across, down = lattice[Word(site - 1)] + lattice[Word(site + 1)], lattice[Word(site - stride)]
    return (across + down + lattice[Word(site + stride)]) * FULL - walls[Word(site)]


@inlined
def _ask(
    well: Scratch, ground: Ground, calls: Calls, values: np.ndarray, time: float, site: int, target: int, state: Word
) -> tuple[Word, bool]:
    """Whether the parts let an attempt go ahead."""
    if len(calls.address) == 0:
        return state, True
    (left, top), (width, height), stride = ground.corner, ground.site_size, well.neighbours[2]
    row, column = divmod(site, stride)
    down = (target - site > 1) - (target - site < -1)
    x, y, across = left + column * width, top + row * height, target - site - down * stride
    neighbours = _count_neighbours(well, ground, site)
    cell = Attempt(time, x, y, x + across * width, y + down * height, neighbours, row - 1, column - 1, ground.occupied)
    together = 1.0
    for part in range(len(calls.address)):
        chance = call_with_attempt(calls.address[part], own_values(calls, part, values), cell)
        if not 0 <= chance <= 1:
            raise ValueError("a chance was not between 0 and 1. To raise a rate, use set_rates")
        together *= chance
    state, word = next_word(state)
    return state, to_unit(word) <= together


@inlined
def _kill(
    plan: Plan, well: Scratch, ground: Ground, cell: int, pickable: int, stop: int, state: Word
) -> tuple[Word, int]:
    """Put a cell in the grave, and say which.

    A track that mirrors a real one is known to last, so its cell is spared and a random other one dies in its place.
    The counts are then as they would have been, and the tracks are as long as the real ones.
    """
    if _known_to_live(plan, well, ground, cell, stop):
        state, word = next_word(state)
        first: int = np.int64(split(word, pickable)[0])  # type: ignore[assignment]
        for shift in range(pickable):
            other = (first + shift) % pickable
            if well.sites[other] != ground.grave and not _known_to_live(plan, well, ground, other, stop):
                cell = other
                break
    well.lattice[well.sites[cell]], well.sites[cell] = EMPTY, ground.grave
    if ground.follower[cell] != NOBODY:
        well.followed[ground.follower[cell]] = NOBODY
    return state, cell


@inlined
def _known_to_live(plan: Plan, well: Scratch, ground: Ground, cell: int, stop: int) -> bool:
    return well.busy_until[cell] >= stop and plan.track_anchor[ground.follower[cell]] != ANY_CELL


@inlined
def _bury(well: Scratch, ground: Ground, cells: int, dead: int) -> int:
    """Give each dead cell's place in the lists to the last living one, and count the cells that are left."""
    for cell in ground.dead[:dead]:
        while cells > 0 and well.sites[cells - 1] == ground.grave:
            cells -= 1
        if cell < cells:
            cells -= 1
            well.sites[cell], well.busy_until[cell] = well.sites[cells], well.busy_until[cells]
            ground.follower[cell] = track = ground.follower[cells]
            if track != NOBODY:
                well.followed[track] = cell
    return cells
