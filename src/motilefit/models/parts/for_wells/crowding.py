"""Cells whose motility or division depends on how many neighbours they have."""

import math
from typing import Any

from ...ranges import Parameter
from ..base import Part


class Pushing(Part):
    """Motility rises with crowding: a cell with n neighbours tries to move 1 + n × `pushing` times as often.

    `diffusivity` remains that of a lone cell. A dense sheet spreads faster than its pioneers, so its front is steep.

    Examples
    --------
    >>> import motilefit as mf
    >>> mf.ExclusionProcess().adding(Pushing()).parameters
    ('p_move', 'p_divide', 'pushing')
    """

    parameters = {"pushing": Parameter(0, 1, "", "linear", possible=(0, math.inf), widest=(0, 4))}

    def set_rates(self: Any, cell: Any) -> None:
        cell.diffusivity *= 1 + self.pushing * cell.neighbours


class Adhesion(Part):
    """Cells stick together: each neighbour holds back the share `adhesion` of a cell's attempts to move.

    With n neighbours its motility is (1 − `adhesion`)ⁿ times a lone cell's `diffusivity`.

    Examples
    --------
    >>> import motilefit as mf
    >>> mf.ExclusionProcess().adding(Adhesion()).parameters
    ('p_move', 'p_divide', 'adhesion')
    """

    parameters = {"adhesion": Parameter(0, 0.8, "", "linear", possible=(0, 1), widest=(0, 1))}

    def set_rates(self: Any, cell: Any) -> None:
        cell.diffusivity *= (1 - self.adhesion) ** cell.neighbours


class ContactInhibition(Part):
    """How much crowding slows division, apart from the cell's size.

    A cell with the share f of its four sites free divides at `proliferation_rate` × f to the power
    `contact_inhibition`. The plain lattice has a power of 1. At 0 a cell divides at its full rate while it has any
    room, at 2 it slows about as if cells covered twice the area, and below 0 its neighbours spur it on.

    Examples
    --------
    >>> import motilefit as mf
    >>> mf.ExclusionProcess().adding(ContactInhibition()).parameters
    ('p_move', 'p_divide', 'contact_inhibition')
    """

    parameters = {"contact_inhibition": Parameter(-1, 4, "", "linear", possible=(-2, math.inf))}
    statistics = ("cell_count",)

    def set_rates(self: Any, cell: Any) -> None:
        if cell.neighbours < 4:  # the lattice itself supplies one power of f, by blocking daughters
            cell.proliferation_rate *= (1 - cell.neighbours / 4) ** (self.contact_inhibition - 1)
