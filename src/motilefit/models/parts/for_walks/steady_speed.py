"""Speeds that vary less than those of a Gaussian velocity."""

from typing import Any

from ...ranges import Parameter
from ...vector_math import F, exp, log
from .base import FIRST, WalkPart
from .motion import Motion, Values


class SteadySpeed(WalkPart):
    """The speed v that the walk plans for a step becomes v^(1 − s) u^s, where s is `steadiness`.

    u is the root mean square speed of a typical cell in `PersistentWalk`, and `typical_speed` in other walks. So with
    s = 1 cells turn, but keep one speed.
    """

    parameters = {"steadiness": Parameter(0, 1, possible=(0, 1))}
    statistics = ("step_sizes", "turning_by_size")
    _turn = FIRST

    def steer(self: Any, cells: Any) -> None:
        usual, power, speed = F(max(cells.usual_speed, 1e-18)), F(1 - self.steadiness), cells.speed
        per_usual = F(1) / usual
        for cell in range(cells.count):
            speed[cell] = usual * exp(power * log(F(speed[cell]) * per_usual + F(1e-30)))

    def moving(self, motion: Motion, values: Values) -> Motion:
        return motion._replace(steadiness=values["steadiness"])
