"""Cells that move more easily along one line of the plane."""

from typing import Any

from ...ranges import Parameter
from .base import AFTER_DRIFT, WalkPart
from .motion import Motion, Values

_STRETCH = Parameter(-0.4, 0.4, scale="linear", possible=(-1, 1), widest=(-1, 1))


class Alignment(WalkPart):
    """All cells move faster along one line in x and y than across it, in both senses, as in aligned fibres.

    Their own velocity is multiplied by 1 + a along that line, and by 1 − a across it. For a line at the angle θ from x,
    `alignment_x` is a cos 2θ and `alignment_diagonal` is a sin 2θ. The motility coefficient of `PersistentWalk` is
    then the mean of those along the axes.
    """

    parameters = {"alignment_x": _STRETCH, "alignment_diagonal": _STRETCH}
    statistics = ("axis_balance",)
    _turn = AFTER_DRIFT

    def steer(self: Any, cells: Any) -> None:
        # The change goes into the drift, since a change of heading would last, and build up.
        for axis, along in enumerate((self.alignment_x, -self.alignment_x)):
            drift, own, other = cells.drift[axis], cells.heading[axis], cells.heading[1 - axis]
            for cell in range(cells.count):
                speed = cells.pace[cell] * cells.activity[cell] * cells.speed[cell]
                drift[cell] += speed * (along * own[cell] + self.alignment_diagonal * other[cell])

    def moving(self, motion: Motion, values: Values) -> Motion:
        return motion._replace(xy_power=1 + values["alignment_x"] ** 2 + values["alignment_diagonal"] ** 2)
