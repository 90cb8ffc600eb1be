"""A tracker that sometimes takes another object for the cell."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...._jit import inlined
from ...ranges import Parameter
from ...vector_math import F, exp, log, sin_cos
from .base import WalkPart, length


class WrongLinks(WalkPart):
    """The track jumps to a place nearby, in the share `wrong_link_rate` of the steps, and may jump back.

    The place is uniform within `wrong_link_reach` (µm) in x and y, and in 3D within `wrong_link_reach_z` along z. In
    each later frame the track returns with the chance `wrong_link_return`, until it jumps anew. Jumps crowd into some
    tracks: a cell's rate is (1 + k) U^k times the mean, where U is uniform and k is `wrong_link_crowding`.
    """

    statistics = ("jumps",)
    memory = 9
    _reads = ("wrong_link_reach", "wrong_link_reach_z")

    def parameters_for(self, model: Any) -> Mapping[str, Parameter]:
        reach = length(model, 7)
        reaches = {"wrong_link_reach": reach._replace(low=reach.high * 3 / 7), "wrong_link_reach_z": reach}
        return {
            "wrong_link_rate": Parameter(0, 0.15, possible=(0, 1), widest=(0, 0.5)),
            **{name: reaches[name] for name in self._reads[: model.dimensions - 1]},
            "wrong_link_return": Parameter(0, 1, possible=(0, 1)),
            "wrong_link_crowding": Parameter(0, 12, possible=(0, 100), widest=(0, 100)),
        }

    def record_points(self: Any, points: Any) -> None:
        """Only the frames of the next jump and of the next return are drawn, so most frames cost no draw."""
        offset, last_jump, random = points.memory[:3], points.memory[3:6], points.random
        wait, next_jump, next_return = points.memory[6], points.memory[7], points.memory[8]
        frame, crowding = round(points.time / points.dt), self.wrong_link_crowding
        stay = _mean_wait(self.wrong_link_return)
        for cell in range(points.count if frame == 0 else 0):
            wait[cell] = _mean_wait(
                self.wrong_link_rate * (1 + crowding) * exp(F(crowding) * log(F(1 - random.uniform())))
            )
            next_jump[cell], next_return[cell] = _frames(wait[cell], random.uniform()), -1
        for cell in range(points.count):
            if next_return[cell] == frame:
                for axis in range(3):
                    offset[axis, cell] -= last_jump[axis, cell]
            if next_jump[cell] == frame:
                radius, (sine, cosine) = math.sqrt(random.uniform()), sin_cos(F(random.uniform()))
                last_jump[0, cell] = self.wrong_link_reach * radius * cosine
                last_jump[1, cell] = self.wrong_link_reach * radius * sine
                last_jump[2, cell] = self.wrong_link_reach_z * math.sqrt(1 - radius**2) * (2 * random.uniform() - 1)
                for axis in range(3):
                    offset[axis, cell] += last_jump[axis, cell]
                next_jump[cell] += _frames(wait[cell], random.uniform())
                next_return[cell] = frame + _frames(stay, random.uniform())
        for axis in range(points.dimensions):
            position, shift = points.position[axis], offset[axis]
            for cell in range(points.count):
                position[cell] += shift[cell]


@inlined
def _mean_wait(chance: float) -> float:
    """That of an exponential clock which has this chance of ringing within a frame."""
    return -1 / math.log1p(-min(max(chance, 1e-30), 1 - 1e-12))


@inlined
def _frames(mean_wait: float, uniform: float) -> float:
    return np.floor(-mean_wait * log(F(1 - uniform))) + 1
