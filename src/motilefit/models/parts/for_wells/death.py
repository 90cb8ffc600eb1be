"""Cells that die in a well."""

import math
from typing import Any

from ...ranges import Parameter
from ..base import Part


class Death(Part):
    """Each cell dies at the rate `death_rate` (1/h), whatever its age or its neighbours, and leaves its site empty.

    A lone cell is still alive after a time t with the chance exp(−`death_rate` t). Counts of living cells tell death
    from slower division only if they fall, or if the wells grow crowded.

    Examples
    --------
    >>> import motilefit as mf
    >>> mf.ExclusionProcess().adding(Death()).parameters
    ('p_move', 'p_divide', 'death_rate')
    """

    parameters = {"death_rate": Parameter(0, 0.1, "1/h", "log", possible=(0, math.inf), widest=(0, 6.4))}
    statistics = ("cell_count",)

    def set_rates(self: Any, cell: Any) -> None:
        cell.death_rate += self.death_rate
