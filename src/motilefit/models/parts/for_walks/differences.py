"""Lasting differences between cells."""

import math
from typing import Any

import numpy as np

from ...ranges import Parameter
from ...vector_math import F, exp, log
from .base import WalkPart
from .motion import Motion, Values
from .saturating import SATURATION, SPREAD, WEIGHTS, level, levels, mean_level

_EVEN, _EVEN_WEIGHTS = np.polynomial.legendre.leggauss(4)


class CellDifferences(WalkPart):
    """Each cell has a speed and a persistence of its own, and the faster ones may be the more persistent.

    Its speeds are in proportion to 1 / (c + (1 − c) exp(−s z)), where s is `speed_spread`, c is `speed_saturation` and
    z is its own standard normal draw. With c near 0 that is lognormal, and with c near 1 most cells are near a ceiling
    and some are far slower. The mean speed stays as it was. The log of its persistence changes by
    `speed_persistence_coupling` times the log of its speed over the median cell's, plus a uniform draw of SD
    `persistence_spread`.
    """

    parameters = {
        "speed_spread": SPREAD,
        "speed_saturation": SATURATION,
        "persistence_spread": Parameter(0, 1.2, possible=(0, 2), widest=(0, 2)),
        "speed_persistence_coupling": Parameter(-1, 2, possible=(-2, 3), widest=(-2, 3)),
    }
    statistics = ("track_differences", "speed_memory")

    def steer(self: Any, cells: Any) -> None:
        if cells.time > 0:
            return
        spread, saturation = F(self.speed_spread), F(self.speed_saturation)
        mean, scores = mean_level(spread, saturation), cells.random.normal(cells.count)
        for cell in range(cells.count):
            pace = level(scores[cell], spread, saturation)
            own = self.persistence_spread * math.sqrt(3) * (2 * cells.random.uniform() - 1)
            cells.pace[cell] *= pace / mean
            cells.persistence[cell] *= exp(F(self.speed_persistence_coupling * log(pace) + own))

    def moving(self, motion: Motion, values: Values) -> Motion:
        """By quadrature over the two draws."""
        paces, mean = levels(values["speed_spread"], values["speed_saturation"])
        coupled = paces ** values["speed_persistence_coupling"][..., None]
        own = np.exp(values["persistence_spread"][..., None] * math.sqrt(3) * _EVEN)
        pairs = (coupled, own), ((paces / mean) ** 2 * WEIGHTS, _EVEN_WEIGHTS / 2)
        persistences, shares = ((a[..., None] * b[..., None, :]).reshape(*mean.shape[:2], -1) for a, b in pairs)
        return motion._replace(persistences=persistences, shares=shares)
