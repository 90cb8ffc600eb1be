"""Cells that rest after the scratch is made."""

import math
from typing import Any

from ...ranges import Parameter
from ..base import Part


class Lag(Part):
    """Cells neither move nor divide until `lag` hours on the assay's clock.

    It takes three images or more to tell a lag from slower rates.

    Examples
    --------
    >>> import motilefit as mf
    >>> mf.ExclusionProcess().adding(Lag()).parameters
    ('p_move', 'p_divide', 'lag')
    """

    parameters = {"lag": Parameter(0, 16, "h", "linear", possible=(0, math.inf), widest=(0, 48))}

    def set_rates(self: Any, cell: Any) -> None:
        if cell.time < self.lag:
            cell.diffusivity = cell.proliferation_rate = 0.0
