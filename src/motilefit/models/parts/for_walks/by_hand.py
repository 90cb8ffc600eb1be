"""Positions that are recorded coarsely, as when cells are tracked by hand."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...ranges import Parameter
from ...vector_math import F, log
from .base import AFTER_ERRORS, LAST, WalkPart, length


class WholePixels(WalkPart):
    """Positions are rounded to whole pixels or slices. It has no parameters.

    Parameters
    ----------
    size : float or sequence of float
        The µm of a pixel in x and y, or of each of x, y and perhaps z. An axis with 0 is not rounded.
    """

    statistics = ("still_steps", "level_steps")
    _turn = LAST

    def __init__(self, size: float | Sequence[float]) -> None:
        sizes = np.asarray([size, size] if np.isscalar(size) else size)
        if (
            sizes.shape not in ((2,), (3,))
            or sizes.dtype.kind not in "iuf"
            or not (np.isfinite(sizes) & (sizes >= 0)).all()
        ):
            raise ValueError(f"size is {size!r}, but it must be the µm of a pixel, or two or three such lengths.")
        self.size = np.pad(sizes.astype(float), (0, 3 - len(sizes))).tolist()

    def record_points(self: Any, points: Any) -> None:
        for axis in range(points.dimensions):
            position, size = points.position[axis], self.size[axis]
            for cell in range(points.count if size > 0 else 0):
                position[cell] = size * np.rint(position[cell] / size)


class StillMarks(WalkPart):
    """The mark on a cell is moved only once the cell is seen to have left it, so many steps are exactly 0.

    In each frame the mark moves if the cell is further from it than an exponential draw of mean `mark_distance` (µm).
    """

    statistics = ("still_steps",)
    memory = 3
    _turn = AFTER_ERRORS

    def parameters_for(self, model: Any) -> Mapping[str, Parameter]:
        return {"mark_distance": length(model, 3)}

    def record_points(self: Any, points: Any) -> None:
        mark, position, count = points.memory, points.position, points.count
        chances, moves, distance = points.random.uniform(count), np.empty(count, np.bool_), F(self.mark_distance)
        for cell in range(count):
            x, y, z = (
                position[0, cell] - mark[0, cell],
                position[1, cell] - mark[1, cell],
                position[2, cell] - mark[2, cell],
            )
            moves[cell] = F(x * x + y * y + z * z) >= (distance * log(F(1 - chances[cell]))) ** 2
        if points.time == 0:
            moves[:] = True
        for axis in range(points.dimensions):
            shown, marked = position[axis], mark[axis]
            for cell in range(count):
                now, before = shown[cell], marked[cell]
                shown[cell] = marked[cell] = now if moves[cell] else before
