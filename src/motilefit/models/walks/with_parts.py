"""A step of cells that have parts, which may change what the walk's rule has planned."""

from typing import NamedTuple

import numpy as np

from ..._jit import allocating, inlined, kernel, vectorised
from ..parts.hooks import Calls, Cells, call_with_cells, own_values
from ..parts.random_numbers import Random, random_beside
from ..random_bits import Word
from ..vector_math import F
from .motion import HEADING
from .neighbours import END, Space, shortest
from .stage import Volume
from .steering import Steering, new_heading

_LONGEST_STEP = 1e9  # µm
_MOST_BINS = 64  # along a side, in the search for neighbours


class Steered(NamedTuple):
    """The parts that steer the cells of one movie, and the arrays that they are shown."""

    calls: Calls
    values: np.ndarray
    volume: Volume
    position: np.ndarray
    speed: np.ndarray
    heading: np.ndarray
    drift: np.ndarray
    neighbours: np.ndarray
    towards: np.ndarray
    activity: np.ndarray
    pace: np.ndarray
    persistence: np.ndarray
    usual_speed: float
    memory: np.ndarray
    random: Random
    move: np.ndarray  # (1, 4, lanes): the step that results, as a length and a direction


@kernel
def make_steered(
    calls: Calls, values: np.ndarray, volume: Volume, steering: Steering, usual_speed: float, seed: Word
) -> Steered:
    cells, lanes = len(steering.waits), len(steering.words)
    factors = np.ones(cells, F), np.ones(cells, F), steering.persistence[:cells], usual_speed
    position, heading = np.zeros((3, cells)), np.zeros((3, cells))
    drift, towards = np.zeros((3, cells)), np.zeros((3, cells))
    speed, neighbours, memory = np.zeros(cells), np.zeros(cells, np.int64), np.zeros((calls.memory[-1], cells))
    random, move = random_beside(seed, 1), np.zeros((1, 4, lanes), F)
    shown = position, speed, heading, drift, neighbours, towards
    return Steered(calls, values, volume, *shown, *factors, memory, random, move)


@allocating
def find_persistence(space: Space, steered: Steered, dt: float, state: np.ndarray) -> None:
    """The rule plans a step before the parts see it. So they are shown the first in advance, and then forget it."""
    random_state = steered.random.state[0]
    _unpack(steered, steered.move[0], False, space.flat, dt, state)
    _call_parts(space, steered, 0.0, dt, state)
    steered.memory[:], steered.random.state[0] = 0.0, random_state


@allocating
def plan_step(
    space: Space, steered: Steered, move: np.ndarray, relative: bool, time: float, dt: float, state: np.ndarray
) -> None:
    """Show the parts one step of the rule's moves, and leave what they make of it in `steered.move`.

    Cells that cannot collide take the step at once, in `state`.
    """
    _unpack(steered, move, relative, space.flat, dt, state)
    _call_parts(space, steered, time, dt, state)
    faulty = _gather(steered, space.flat, dt)
    if faulty + (_move_alone(steered, state) if space.contact == 0 else _pack(steered)) > 0:
        raise ValueError("steer left a value that is NaN or far too large, or a persistence that is not above 0")


@kernel
def _call_parts(space: Space, steered: Steered, time: float, dt: float, state: np.ndarray) -> None:
    calls, volume, count, reach = steered.calls, steered.volume, len(steered.speed), 0.0
    steered.activity[:] = 1
    if time == 0:
        steered.pace[:], steered.persistence[:] = 1, 1
    for part in range(len(calls.address)):
        if calls.reach[part] not in (0.0, reach):
            reach = calls.reach[part]
            _find_neighbours(space, state, reach, steered.neighbours, steered.towards)
        cells = Cells(
            *(time, dt, count, volume.dimensions, volume.low, volume.high),
            *(steered.position, steered.speed, steered.heading, steered.drift, steered.neighbours, steered.towards),
            *(steered.activity, steered.pace, steered.persistence, steered.usual_speed),
            steered.memory[calls.memory[part] : calls.memory[part + 1]],
            steered.random,
        )
        call_with_cells(calls.address[part], own_values(calls, part, steered.values), cells)


@inlined
def _unpack(steered: Steered, move: np.ndarray, relative: bool, flat: bool, dt: float, state: np.ndarray) -> None:
    heading, count = steered.heading, len(steered.speed)
    for cell in range(count):
        x, y, z = state[HEADING, cell], state[HEADING + 1, cell], state[HEADING + 2, cell]
        turned = new_heading(x, y, z, move[1, cell], move[2, cell], move[3, cell], relative, flat)
        heading[0, cell], heading[1, cell], heading[2, cell] = turned
    for cell in range(count):
        steered.speed[cell] = move[0, cell] * (1 / dt)
    for axis in range(3):
        for cell in range(count):
            steered.position[axis, cell] = state[axis, cell] + steered.volume.space_origin[axis]
            steered.drift[axis, cell] = 0


@vectorised
def _gather(steered: Steered, flat: bool, dt: float) -> int:
    """Make the headings unit vectors again, work out the steps as vectors, and count faulty persistences."""
    heading, drift, move, depth, faulty = steered.heading, steered.drift, steered.move[0], F(not flat), 0
    for cell in range(len(steered.speed)):
        x, y, z = F(heading[0, cell]), F(heading[1, cell]), F(heading[2, cell]) * depth
        per_size = F(1) / max(np.sqrt(x * x + y * y + z * z), F(1e-18))
        heading[0, cell], heading[1, cell], heading[2, cell] = x * per_size, y * per_size, z * per_size
    for cell in range(len(steered.speed)):
        steered.speed[cell] *= steered.pace[cell] * steered.activity[cell]
        faulty += not steered.persistence[cell] > 0
    move[3] = 0
    for axis in range(2 if flat else 3):
        for cell in range(len(steered.speed)):
            move[1 + axis, cell] = (steered.speed[cell] * heading[axis, cell] + drift[axis, cell]) * dt
    return faulty


@vectorised
def _move_alone(steered: Steered, state: np.ndarray) -> int:
    """Take the steps, and count those that cannot be taken. A cell whose heading was set to 0 keeps its last one."""
    move, heading, faulty = steered.move[0], steered.heading, np.int32(0)
    has_heading = move[0]  # which is free, since no lengths are needed
    for cell in range(len(steered.speed)):
        has_heading[cell] = abs(heading[0, cell]) + abs(heading[1, cell]) + abs(heading[2, cell]) > 0.5
    for axis in range(3):
        along, step, kept, new = state[axis], move[1 + axis], state[HEADING + axis], heading[axis]
        for cell in range(len(new)):
            along[cell] += step[cell]
            faulty = np.int32(faulty + (not abs(step[cell]) < F(_LONGEST_STEP)))
        for cell in range(len(new)):
            kept[cell] = F(new[cell]) + (F(1) - has_heading[cell]) * kept[cell]
    return int(faulty)


@vectorised
def _pack(steered: Steered) -> int:
    """Turn the steps into lengths and directions, and count those that cannot be taken."""
    move, faulty = steered.move[0], 0
    for cell in range(len(steered.speed)):
        x, y, z = move[1, cell], move[2, cell], move[3, cell]
        length = np.sqrt(x * x + y * y + z * z)
        per_length = F(1) / length if length > F(1e-12) else F(0)
        move[0, cell], move[1, cell], move[2, cell], move[3, cell] = (
            length,
            x * per_length,
            y * per_length,
            z * per_length,
        )
        faulty += not length < _LONGEST_STEP
    return faulty


@inlined
def keep_headings(steered: Steered, state: np.ndarray) -> None:
    """After a step a cell has its own heading again, which drift does not turn, unless a contact has deflected it."""
    move, heading = steered.move[0], steered.heading
    for cell in range(len(steered.speed)):
        x, y, z = move[1, cell], move[2, cell], move[3, cell]
        straight = (x == state[HEADING, cell]) & (y == state[HEADING + 1, cell]) & (z == state[HEADING + 2, cell])
        has_heading = abs(heading[0, cell]) + abs(heading[1, cell]) + abs(heading[2, cell]) > 0.5
        own = (straight | (abs(x) + abs(y) + abs(z) == 0)) & has_heading
        for axis in range(3):
            state[HEADING + axis, cell] = F(heading[axis, cell]) if own else state[HEADING + axis, cell]


@allocating
def _find_neighbours(space: Space, state: np.ndarray, reach: float, counts: np.ndarray, towards: np.ndarray) -> None:
    """Sort the cells into columns at least `reach` wide, and compare each with those of the columns around it."""
    across, down = _bins_along(space.sides[0], reach), _bins_along(space.sides[1], reach)
    first, following = np.full((across, down), END), np.empty(len(counts), np.int64)
    counts[:], towards[:] = 0, 0.0
    for cell in range(len(counts)):
        column = int(np.floor(state[0, cell] / space.sides[0] * across)) % across
        row = int(np.floor(state[1, cell] / space.sides[1] * down)) % down
        for x in range(column - (across > 1), column + (across > 1) + 1):
            for y in range(row - (down > 1), row + (down > 1) + 1):
                other = first[x + across * ((x < 0) - (x == across)), y + down * ((y < 0) - (y == down))]
                while other != END:
                    _count_if_near(space, state, reach, cell, other, counts, towards)
                    other = following[other]
        following[cell], first[column, row] = first[column, row], cell
    for axis in range(3):
        for cell in range(len(counts)):
            towards[axis, cell] /= max(counts[cell], 1)


@inlined
def _bins_along(side: F, reach: float) -> int:
    """Two would each be on both sides of the other."""
    bins = int(min(float(side) / reach, _MOST_BINS))
    return bins if bins >= 3 else 1


@inlined
def _count_if_near(
    space: Space, state: np.ndarray, reach: float, cell: int, other: int, counts: np.ndarray, towards: np.ndarray
) -> None:
    x = shortest(state[0, other] - state[0, cell], space.sides[0], space.wraps)
    y = shortest(state[1, other] - state[1, cell], space.sides[1], space.wraps)
    z = shortest(state[2, other] - state[2, cell], space.sides[2], space.wraps)
    if x * x + y * y + z * z <= reach * reach:
        counts[cell], counts[other] = counts[cell] + 1, counts[other] + 1
        for axis, gap in enumerate((x, y, z)):
            towards[axis, cell] += gap
            towards[axis, other] -= gap
