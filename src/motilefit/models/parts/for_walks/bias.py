"""Cells that drift one way, or towards a point."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...ranges import Parameter
from ...vector_math import F
from .base import AFTER_ACTIVITY, WalkPart
from .motion import Motion, Values


class Bias(WalkPart):
    """Every cell drifts, on top of its own motion, at a velocity in µm/min.

    With no options the direction is unknown, and the parameters are `drift_x`, `drift_y` and, in 3D, `drift_z`.

    Parameters
    ----------
    direction : sequence of float, optional
        A known direction, such as (1, 0) for a gradient along x. The one parameter is then `forward_speed`.
    towards : sequence of float, optional
        A point in µm, such as a wound. The one parameter is then `approach_speed`. In 3D, two coordinates stand for
        a line along z.

    Examples
    --------
    >>> import motilefit as mf
    >>> mf.Brownian().adding(Bias(towards=(200, 200))).parameters
    ('speed_sd', 'approach_speed')
    """

    statistics = ("mean_velocity", "convergence", "mean_direction")
    _reads = ("drift_x", "drift_y", "drift_z", "forward_speed", "approach_speed")

    def __init__(self, *, direction: Sequence[float] | None = None, towards: Sequence[float] | None = None) -> None:
        if direction is not None and towards is not None:
            raise ValueError("Bias was given both direction and towards. Give one, or add two parts.")
        self.direction, self.towards, self.target_axes = [0.0] * 3, [0.0] * 3, 0
        if direction is not None:
            vector = _three_coordinates(direction, "direction")
            if not vector.any():
                raise ValueError(f"direction is {direction!r}, which points nowhere. Give one such as (1, 0).")
            self.direction = (vector / np.linalg.norm(vector)).tolist()
        if towards is not None:
            self.towards, self.target_axes = _three_coordinates(towards, "towards").tolist(), len(towards)

    def parameters_for(self, model: Any) -> Mapping[str, Parameter]:
        if model.dimensions == 2 and (self.direction[2] or self.target_axes == 3):
            raise ValueError(f"Bias was given a z, but {model.model_name()} is in 2D. Give x and y alone.")
        fastest = 1.2 * model.typical_speed
        speed = Parameter(-fastest, fastest, "µm/min", "linear", possible=(-1e6, 1e6), widest=(-1e6, 1e6))
        if self.target_axes or any(self.direction):
            return {"approach_speed" if self.target_axes else "forward_speed": speed}
        return dict.fromkeys(self._reads[: model.dimensions], speed)

    def steer(self: Any, cells: Any) -> None:
        drift, position, target = cells.drift, cells.position, self.towards
        if self.target_axes == 0:
            for axis, velocity in enumerate((self.drift_x, self.drift_y, self.drift_z)):
                along = velocity + self.forward_speed * self.direction[axis]
                for cell in range(cells.count):
                    drift[axis, cell] += along
            return
        (x0, y0, z0), depth, speed = (target[0], target[1], target[2]), F(self.target_axes == 3), F(self.approach_speed)
        nearest = F(abs(speed) * cells.dt + 1e-9)  # within this a cell stops at the point, and does not overshoot
        for cell in range(cells.count):
            x, y, z = F(x0 - position[0, cell]), F(y0 - position[1, cell]), F(z0 - position[2, cell]) * depth
            scale = speed / max(np.sqrt(x * x + y * y + z * z), nearest)
            drift[0, cell] += scale * x
            drift[1, cell] += scale * y
            drift[2, cell] += scale * z

    def moving(self, motion: Motion, values: Values) -> Motion:
        if self.target_axes:
            return motion._replace(approach=values["approach_speed"])
        if any(self.direction):
            velocity: list[Any] = [along * values["forward_speed"] for along in self.direction]
        else:
            velocity = [values.get(name, 0.0) for name in self._reads[:3]]
        return motion._replace(drift=tuple(a + b for a, b in zip(motion.drift, velocity, strict=True)))

    def __repr__(self) -> str:
        if self.target_axes:
            return f"Bias(towards={self.towards[: self.target_axes]})"
        return f"Bias(direction={self.direction})" if any(self.direction) else "Bias()"


class ActiveDrift(WalkPart):
    """Cells drift by their own effort, so slow ones drift less and stopped ones not at all.

    The drift of `Bias` is multiplied by 1 − q + q a, where q is `drift_coupling` and a is the cell's speed relative
    to the mean, as `CellDifferences`, `Activity` and `Pauses` set it. So the mean drift stays as it was.
    """

    parameters = {"drift_coupling": Parameter(0, 1, possible=(0, 1))}
    statistics = ("mean_direction",)
    _turn = AFTER_ACTIVITY

    def steer(self: Any, cells: Any) -> None:
        share = F(self.drift_coupling)
        for axis in range(cells.dimensions):
            drift = cells.drift[axis]
            for cell in range(cells.count):
                drift[cell] *= F(1) + share * (cells.pace[cell] * cells.activity[cell] - F(1))

    def moving(self, motion: Motion, values: Values) -> Motion:
        return motion._replace(drift_coupling=values["drift_coupling"])


def _three_coordinates(given: Any, name: str) -> np.ndarray:
    values = np.asarray(given)
    if values.shape not in ((2,), (3,)) or values.dtype.kind not in "iuf" or not np.isfinite(values).all():
        raise ValueError(f"{name} is {given!r}, but it must be two or three finite numbers: x, y and perhaps z.")
    return np.pad(values.astype(float), (0, 3 - len(values)))
