"""The centre of a cell that changes shape."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...ranges import Parameter
from ...vector_math import F
from .base import AFTER_DRIFT, WalkPart, duration, length


class Wobble(WalkPart):
    """A cell's centre wobbles about its path, as the cell changes shape.

    Along x and y the offset has the SD `wobble` (µm), and along z `wobble_z`. It forgets itself in `wobble_time` (min).
    Unlike `Jitter` it is in proportion to the cell's pace and activity, so a cell that has stopped is still. It adds
    nothing to the long-time slope of the MSD.
    """

    statistics = ("step_memory", "turning_by_size")
    memory = 6
    _reads = ("wobble", "wobble_z")
    _turn = AFTER_DRIFT

    def parameters_for(self, model: Any) -> Mapping[str, Parameter]:
        sizes = dict.fromkeys(self._reads[: model.dimensions - 1], length(model, 0.8))
        return {**sizes, "wobble_time": duration(model, 0.1, 3)}

    def steer(self: Any, cells: Any) -> None:
        count, kept, per_step = cells.count, F(math.exp(-cells.dt / self.wobble_time)), F(1 / cells.dt)
        kick, noise = np.sqrt(F(1) - kept * kept), cells.random.normal(cells.dimensions * count)
        for axis in range(cells.dimensions):
            size, fresh = F(self.wobble_z if axis == 2 else self.wobble), noise[axis * count :]
            scores, offsets, drift = cells.memory[axis], cells.memory[3 + axis], cells.drift[axis]
            for cell in range(count if cells.time == 0 else 0):
                scores[cell] = cells.random.normal()
                offsets[cell] = size * cells.pace[cell] * cells.activity[cell] * scores[cell]
            for cell in range(count):
                scores[cell] = score = kept * F(scores[cell]) + kick * fresh[cell]
                offset = size * cells.pace[cell] * cells.activity[cell] * score
                drift[cell] += (offset - offsets[cell]) * per_step
                offsets[cell] = offset
