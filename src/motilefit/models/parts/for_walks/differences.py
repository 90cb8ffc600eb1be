"""Lasting differences between cells."""

import math
from typing import Any

import numpy as np
from scipy.special import gammaincinv, gammaln, ndtr

from ...ranges import Parameter
from ...vector_math import F, exp, log
from .base import WalkPart
from .motion import Motion, Values

_LOG_SD = math.pi / math.sqrt(6)  # of the log of an exponential draw
_MEDIAN = math.log(2)  # of an exponential draw
_SCORES, _SCORE_WEIGHTS = np.polynomial.hermite_e.hermegauss(5)
_EVEN, _EVEN_WEIGHTS = np.polynomial.legendre.leggauss(4)


class CellDifferences(WalkPart):
    """Each cell has a speed and a persistence of its own, and the faster ones may be the more persistent.

    Its speeds are multiplied by a Weibull draw of mean 1, whose log has the SD `speed_spread`. That allows for many
    slow cells without any that are absurdly fast. The log of its persistence changes by `speed_persistence_coupling`
    times the log of its speed over the median cell's, plus a uniform draw of SD `persistence_spread`.

    References
    ----------
    Maiuri et al. (2015), Cell 161, 374, for the coupling.
    """

    parameters = {
        "speed_spread": Parameter(0, 1.2, possible=(0, 3), widest=(0, 3)),
        "persistence_spread": Parameter(0, 1.5, possible=(0, 3), widest=(0, 2)),
        "speed_persistence_coupling": Parameter(-1, 2, possible=(-1.5, 4), widest=(-1.5, 4)),
    }
    statistics = ("track_differences", "speed_memory")

    def steer(self: Any, cells: Any) -> None:
        if cells.time > 0:
            return
        power = self.speed_spread / _LOG_SD
        mean = F(math.gamma(1 + power))
        for cell in range(cells.count):
            draw = log(F(1e-9) - log(F(1 - cells.random.uniform())))
            coupled = self.speed_persistence_coupling * power * (draw - math.log(_MEDIAN))
            own = self.persistence_spread * math.sqrt(3) * (2 * cells.random.uniform() - 1)
            cells.pace[cell] *= exp(F(power * draw)) / mean
            cells.persistence[cell] *= exp(F(coupled + own))

    def moving(self, motion: Motion, values: Values) -> Motion:
        """By quadrature. Weighted by its squared pace, a cell's exponential draw has a gamma distribution."""
        power = values["speed_spread"] / _LOG_SD
        draws = gammaincinv(1 + 2 * power, ndtr(_SCORES)[:, None, None, None])
        coupled = (draws / _MEDIAN) ** (power * values["speed_persistence_coupling"])
        own = np.exp(values["persistence_spread"] * math.sqrt(3) * _EVEN[:, None, None])
        weights = np.outer(_SCORE_WEIGHTS, _EVEN_WEIGHTS).reshape(-1, 1, 1)
        mean_square = np.exp(gammaln(1 + 2 * power) - 2 * gammaln(1 + power))
        persistences = (coupled * own).reshape(-1, *power.shape)
        return motion._replace(persistences=persistences, shares=mean_square * weights / weights.sum())
