"""Walk cells that have parts, which may change each move that the walk's rule has planned."""

from typing import NamedTuple

import numpy as np

from ..._arrays import Bytes, Flags, Floats2, empty, zeros
from ..._jit import allocating, by_address, caller, inlined, signature_of, vectorised
from ..parts.hooks import Calls, Cells, call_with_cells, own_values
from ..parts.random_numbers import Random, random_beside
from ..random_bits import Word
from ..vector_math import F
from .contacts import HEADING
from .imaging import Film
from .motion import move_cells, note_positions
from .neighbours import Neighbours, Space, count_neighbours
from .stage import Volume
from .steering import Steering, follow_rule, new_heading

_LONGEST_STEP = 1e9  # µm
_call_for_neighbours = caller(signature_of(count_neighbours))


class Steered(NamedTuple):
    """The parts that steer the cells of one movie, and the arrays that they are shown."""

    calls: Calls
    search: np.uintp  # the address of `count_neighbours`, if any part has a reach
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


@by_address()
def walk_with_parts(
    space: Space,
    wraps: Flags,
    rule: np.uintp,
    relative: bool,
    contacts: np.uintp,
    steering: Steering,
    word: Word,
    state: Floats2,
    lists: Neighbours,
    paths: Film,
    calls: Calls,
    search: np.uintp,
    values: Bytes,
    volume: Volume,
    usual_speed: float,
    dt: float,
    seed: Word,
) -> bool:
    """As the plain walk of `kernel.py`, but the parts see the cells before each move."""
    steered, moves = _make_steered(calls, search, values, volume, steering, usual_speed, seed), steering.moves
    # The rule plans a step before the parts see it. So they are shown the first in advance, and then forget it.
    random_state = steered.random.state[0]
    _unpack(steered, steered.move[0], False, space.flat, dt, state)
    if not _call_parts(space, steered, 0.0, dt, state, lists):
        return False
    steered.memory[:], steered.random.state[0] = 0.0, random_state
    for step in range(len(paths.presence)):
        if step > 0:
            word = follow_rule(rule, steering, step, state[HEADING : HEADING + 3], word)
            for move in range(len(moves)):
                _unpack(steered, moves[move], relative, space.flat, dt, state)
                if not _call_parts(space, steered, ((step - 1) * len(moves) + move) * dt, dt, state, lists):
                    return False
                if not _carry_out(space, contacts, steered, dt, state, lists):
                    return False
        note_positions(space, wraps, state, paths, step)
    return True


@allocating
def _make_steered(
    calls: Calls,
    search: np.uintp,
    values: np.ndarray,
    volume: Volume,
    steering: Steering,
    usual_speed: float,
    seed: Word,
) -> Steered:
    cells, lanes = len(steering.waits), len(steering.words)
    factors = empty(cells, F), empty(cells, F), steering.persistence[:cells], usual_speed
    position, heading = zeros((3, cells), np.float64), zeros((3, cells), np.float64)
    drift, towards = zeros((3, cells), np.float64), zeros((3, cells), np.float64)
    speed, neighbours = zeros(cells, np.float64), zeros(cells, np.int64)
    memory, random, move = zeros((calls.memory[-1], cells), np.float64), random_beside(seed, 1), zeros((1, 4, lanes), F)
    shown = position, speed, heading, drift, neighbours, towards
    return Steered(calls, search, values, volume, *shown, *factors, memory, random, move)


@inlined
def _carry_out(
    space: Space, contacts: np.uintp, steered: Steered, dt: float, state: np.ndarray, lists: Neighbours
) -> bool:
    """Make the move that the parts have left. False means that `lists` needs more room."""
    faulty = _gather(steered, space.flat, dt)
    if faulty + (_pack(steered) if contacts else _move_alone(steered, state)) > 0:
        raise ValueError("steer left a value that is NaN or far too large, or a persistence that is not above 0")
    if contacts:
        if not move_cells(space, contacts, steered.move, False, state, lists):
            return False
        _keep_headings(steered, state)
    return True


@inlined
def _call_parts(space: Space, steered: Steered, time: float, dt: float, state: np.ndarray, lists: Neighbours) -> bool:
    """Let each part change the move. False means that `lists` needs more room."""
    calls, volume, count, reach = steered.calls, steered.volume, len(steered.speed), 0.0
    steered.activity[:] = 1
    if time == 0:
        steered.pace[:], steered.persistence[:] = 1, 1
    for part in range(len(calls.address)):
        if calls.reach[part] not in (0.0, reach):
            reach = calls.reach[part]
            if not _call_for_neighbours(
                steered.search, space, state, reach, lists, steered.neighbours, steered.towards
            ):
                return False
        cells = Cells(
            *(time, dt, count, volume.dimensions, volume.low, volume.high),
            *(steered.position, steered.speed, steered.heading, steered.drift, steered.neighbours, steered.towards),
            *(steered.activity, steered.pace, steered.persistence, steered.usual_speed),
            steered.memory[calls.memory[part] : calls.memory[part + 1]],
            steered.random,
        )
        call_with_cells(calls.address[part], own_values(calls, part, steered.values), cells)
    return True


@inlined
def _unpack(steered: Steered, move: np.ndarray, relative: bool, flat: bool, dt: float, state: np.ndarray) -> None:
    """Lay out one of the rule's moves as the parts see it."""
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
def _keep_headings(steered: Steered, state: np.ndarray) -> None:
    """After a step a cell has its own heading again, which drift does not turn, unless a contact has deflected it."""
    move, heading = steered.move[0], steered.heading
    for cell in range(len(steered.speed)):
        x, y, z = move[1, cell], move[2, cell], move[3, cell]
        straight = (x == state[HEADING, cell]) & (y == state[HEADING + 1, cell]) & (z == state[HEADING + 2, cell])
        has_heading = abs(heading[0, cell]) + abs(heading[1, cell]) + abs(heading[2, cell]) > 0.5
        own = (straight | (abs(x) + abs(y) + abs(z) == 0)) & has_heading
        for axis in range(3):
            state[HEADING + axis, cell] = F(heading[axis, cell]) if own else state[HEADING + axis, cell]
