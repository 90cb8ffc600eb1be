"""The points at which a simulator calls on parts, and what a part sees at each.

Data flow one way. `set_rates`, the three chances and `steer` act on the cells' true states. `record_image` and
`record_points` come afterwards, and change only what the microscope records.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from ..._arrays import Counts, Doubles, Words
from ..._jit import caller, inlined
from .random_numbers import Random

#: What `set_rates` sees and changes: the rates of any cell with this many neighbours at this time.
RATES = np.dtype(
    [("time", "f8"), ("neighbours", "i8"), ("diffusivity", "f8"), ("proliferation_rate", "f8"), ("death_rate", "f8")]
)


class Attempt(NamedTuple):
    """A cell of a well that is about to move, divide or die."""

    time: float  # hours on the assay's clock
    x: float  # µm, as in the images
    y: float
    to_x: float  # where it, or its daughter, would go
    to_y: float
    neighbours: int  # on the four sites beside it
    row: int
    column: int
    occupied: np.ndarray  # (rows, columns) of the whole lattice: not 0 where there is a cell


class Image(NamedTuple):
    """An image of a well, other than the first."""

    time: float
    spacing: float  # µm
    occupied: np.ndarray  # (rows, columns) of the sites in view, for the part to change
    memory: np.ndarray  # the part's own numbers for this well
    random: Random


class Cells(NamedTuple):
    """The cells of a movie, about to take a step of (`pace` × `activity` × `speed` × `heading` + `drift`) × `dt`."""

    time: float  # minutes, at the start of the step
    dt: float
    count: int  # type: ignore[assignment]
    dimensions: int
    low: tuple[float, float, float]  # the corners of the imaged volume, in µm
    high: tuple[float, float, float]
    position: np.ndarray  # (3, cells)
    speed: np.ndarray  # for the part to change, in µm/min
    heading: np.ndarray  # (3, cells), for the part to change. The cell keeps it.
    drift: np.ndarray  # (3, cells), for the part to add to, in µm/min
    neighbours: np.ndarray  # how many other cells are within the part's reach
    towards: np.ndarray  # (3, cells): the mean of the vectors to them
    activity: np.ndarray  # for the part to multiply. It is 1 at the start of each step.
    pace: np.ndarray  # for the part to multiply. It is 1 at the start of the movie, and the cell keeps it.
    persistence: np.ndarray  # as `pace`, but a factor on how long the cell remembers its direction
    usual_speed: float  # the scale of the speeds that the walk's rule plans, in µm/min
    memory: np.ndarray  # (the part's own numbers, cells)
    random: Random


class Points(NamedTuple):
    """The cells of a movie in one frame, before they are linked into tracks."""

    time: float
    dt: float  # the frame interval
    count: int  # type: ignore[assignment]
    dimensions: int
    low: tuple[float, float, float]
    high: tuple[float, float, float]
    position: np.ndarray  # (3, cells), for the part to change
    seen: np.ndarray  # for the part to change. At first it is whether the cell is in the imaged volume.
    memory: np.ndarray
    random: Random


class Calls(NamedTuple):
    """The parts that act at one hook, in the order in which they were added."""

    address: Words  # of each one's compiled effect
    offset: Counts  # where its parameters and options start, in a draw's row of bytes
    memory: Counts  # where its numbers start among those kept at this hook, and where the last ones stop
    reach: Doubles


class Hook(NamedTuple):
    view: Any  # the numba type of what the effect sees
    result: Any
    read_only: tuple[str, ...] = ()

    def signature(self, fields: np.dtype) -> Any:
        """That of an effect whose `self` has these fields. A read-only array is passed like any other."""
        view = self.view
        if self.read_only:
            members = zip(view.fields, view.types, strict=True)
            kinds = [kind.copy(readonly=True) if name in self.read_only else kind for name, kind in members]
            view = types.NamedTuple(kinds, view.instance_class)
        return self.result(numba.from_dtype(fields), view)


_F, _I, _CORNER = types.float64, types.int64, types.UniTuple(types.float64, 3)
_RANDOM = types.NamedUniTuple(types.uint64[::1], 1, Random)
_MOVIE = (_F, _F, _I, _I, _CORNER, _CORNER)
_RATES = Hook(numba.from_dtype(RATES), types.none)
_CHANCE = Hook(types.NamedTuple((_F, _F, _F, _F, _F, _I, _I, _I, types.int32[:, :]), Attempt), _F, ("occupied",))
_IMAGE = Hook(types.NamedTuple((_F, _F, types.boolean[:, ::1], _F[::1], _RANDOM), Image), types.none)
_TABLE = _F[:, ::1]
_FACTORS = (types.float32[::1], types.float32[::1], types.float32[::1], _F)
_STEER = Hook(
    types.NamedTuple((*_MOVIE, _TABLE, _F[::1], _TABLE, _TABLE, _I[::1], _TABLE, *_FACTORS, _TABLE, _RANDOM), Cells),
    types.none,
    ("position", "neighbours", "towards"),
)
_POINTS = Hook(types.NamedTuple((*_MOVIE, _TABLE, types.boolean[::1], _TABLE, _RANDOM), Points), types.none)

WELL_HOOKS = {
    "set_rates": _RATES,
    "move_chance": _CHANCE,
    "division_chance": _CHANCE,
    "death_chance": _CHANCE,
    "record_image": _IMAGE,
}
WALK_HOOKS = {"steer": _STEER, "record_points": _POINTS}
HOOKS = WELL_HOOKS | WALK_HOOKS

# An effect's `self` is a record, which numba passes as the address of its first byte.
call_with_rates, call_with_attempt, call_with_image, call_with_cells, call_with_points = (
    caller(hook.result(types.voidptr, hook.view)) for hook in (_RATES, _CHANCE, _IMAGE, _STEER, _POINTS)
)


@inlined
def own_values(calls: Calls, part: int, values: np.ndarray) -> np.uintp:
    """The address of one part's `self`, among the bytes of a draw."""
    return values.ctypes.data + np.uintp(calls.offset[part])
