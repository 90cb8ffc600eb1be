"""What sets z apart from x and y, in the tissue and in the microscope."""

from collections.abc import Mapping
from typing import Any

from ...ranges import Parameter
from .base import AFTER_DRIFT, AFTER_ERRORS, WalkPart, length, require_depth
from .motion import Motion, Values


class FlatZ(WalkPart):
    """A cell's own velocity along z is multiplied by `z_speed_ratio`, as in a layered tissue.

    The motility coefficient of `PersistentWalk` is then the mean of those along the three axes.
    """

    statistics = ("axis_balance", "step_memory")
    _turn = AFTER_DRIFT

    def parameters_for(self, model: Any) -> Mapping[str, Parameter]:
        require_depth(self, model)
        return {"z_speed_ratio": Parameter(0.05, 1.5, possible=(0, 100), widest=(0, 10))}

    def steer(self: Any, cells: Any) -> None:
        # The change goes into the drift, since a change of heading would last, and build up.
        drift, heading, change = cells.drift[2], cells.heading[2], self.z_speed_ratio - 1
        for cell in range(cells.count):
            drift[cell] += change * cells.pace[cell] * cells.activity[cell] * cells.speed[cell] * heading[cell]

    def moving(self, motion: Motion, values: Values) -> Motion:
        return motion._replace(z_factor=values["z_speed_ratio"])


class ZJitter(WalkPart):
    """Localisation error along z alone, with the SD `z_jitter` (µm). Its square adds to that of any `jitter`."""

    statistics = ("axis_balance", "step_memory")

    def parameters_for(self, model: Any) -> Mapping[str, Parameter]:
        require_depth(self, model)
        return {"z_jitter": length(model, 0.7)}

    def record_points(self: Any, points: Any) -> None:
        position, error = points.position[2], points.random.normal(points.count)
        for cell in range(points.count):
            position[cell] += self.z_jitter * error[cell]


class StackEnds(WalkPart):
    """Cells just beyond the stack still show in its first or last slice, and are recorded there.

    The volume is that in which cells can be seen, and `pinned_share` is the share of its depth that lies beyond the
    two slices. `PersistentWalk.like` deepens the volume to make room for that.
    """

    statistics = ("level_steps",)
    _turn = AFTER_ERRORS

    def parameters_for(self, model: Any) -> Mapping[str, Parameter]:
        require_depth(self, model)
        return {"pinned_share": Parameter(0, 0.6, possible=(0, 1), widest=(0, 0.95))}

    def record_points(self: Any, points: Any) -> None:
        position, beyond = points.position[2], self.pinned_share * (points.high[2] - points.low[2]) / 2
        for cell in range(points.count):
            position[cell] = min(max(position[cell], points.low[2] + beyond), points.high[2] - beyond)
