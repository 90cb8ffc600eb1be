"""The centre of a cell that changes shape."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...._jit import vectorised
from ...ranges import Parameter
from ...vector_math import F, exp
from .base import AFTER_DRIFT, WalkPart, duration, length

_OF_THE_CELL, _OF_THE_MOMENT = 0.8, 0.6  # the shares of the spread, whose squares add up to 1
_TURNING_LENGTH = 2.0  # in units of the wobble


class Wobble(WalkPart):
    """A cell's centre slides to and fro along its long axis, as the cell reaches out and pulls in.

    The offset has the SD `wobble` (µm), and forgets itself in `wobble_time` (min). Its size is lognormal: the log has
    the SD `wobble_spread`, and 64% of that variance lies between cells. The axis turns to the cell's heading as the
    cell travels about twice the wobble, so one that has stopped keeps to a line. Unlike `Jitter`, this makes turns
    right round more common than turns to the side. It adds nothing to the long-time slope of the MSD.
    """

    statistics = ("step_memory", "turning_by_size", "axis_memory")
    memory = 8
    _turn = AFTER_DRIFT

    def parameters_for(self, model: Any) -> Mapping[str, Parameter]:
        spread = Parameter(0, 1.2, possible=(0, 3), widest=(0, 2))
        return {"wobble": length(model, 0.8), "wobble_time": duration(model, 0.2, 4), "wobble_spread": spread}

    def steer(self: Any, cells: Any) -> None:
        count, spread = cells.count, self.wobble_spread
        line, offset, score, size = cells.memory[:3], cells.memory[3:6], cells.memory[6], cells.memory[7]
        along, travel = np.empty(count, F), np.empty(count, F)
        for cell in range(count):
            travel[cell] = cells.pace[cell] * cells.activity[cell] * cells.speed[cell] * cells.dt
        _turn_lines(line, cells.heading, travel, F(_TURNING_LENGTH * self.wobble))
        if cells.time == 0:
            noise = cells.random.normal(3 * count)
            for cell in range(count):
                size[cell] = self.wobble * exp(F(spread * (_OF_THE_CELL * noise[cell] - spread)))
            _slide(score, size, noise[count:], F(0), F(_OF_THE_MOMENT * spread), along)
            _shift(offset, line, along, 0.0, cells.drift)
        kept = F(math.exp(-cells.dt / self.wobble_time))
        _slide(score, size, cells.random.normal(2 * count), kept, F(_OF_THE_MOMENT * spread), along)
        _shift(offset, line, along, 1 / cells.dt, cells.drift)


@vectorised
def _turn_lines(line: np.ndarray, heading: np.ndarray, travel: np.ndarray, stiffness: F) -> None:
    """A line has no front, so it turns towards the heading or its opposite, whichever is nearer."""
    for cell in range(len(travel)):
        x, y, z = F(line[0, cell]), F(line[1, cell]), F(line[2, cell])
        u, v, w = F(heading[0, cell]), F(heading[1, cell]), F(heading[2, cell])
        pull = (travel[cell] + F(1e-6)) * (F(1) if x * u + y * v + z * w >= 0 else F(-1))
        x, y, z = stiffness * x + pull * u, stiffness * y + pull * v, stiffness * z + pull * w
        per_length = F(1) / np.sqrt(x * x + y * y + z * z + F(1e-30))
        line[0, cell], line[1, cell], line[2, cell] = x * per_length, y * per_length, z * per_length


@vectorised
def _slide(score: np.ndarray, size: np.ndarray, noise: np.ndarray, kept: F, spread: F, along: np.ndarray) -> None:
    kick, bursts = np.sqrt(F(1) - kept * kept), noise[len(along) :]
    for cell in range(len(along)):
        score[cell] = now = kept * F(score[cell]) + kick * noise[cell]
        along[cell] = F(size[cell]) * exp(spread * bursts[cell]) * now


@vectorised
def _shift(offset: np.ndarray, line: np.ndarray, along: np.ndarray, per_minute: float, drift: np.ndarray) -> None:
    """The cell is carried from its last offset to the new one, so the offsets never build up."""
    for axis in range(3):
        for cell in range(len(along)):
            new = along[cell] * line[axis, cell]
            drift[axis, cell] += (new - offset[axis, cell]) * per_minute
            offset[axis, cell] = new
