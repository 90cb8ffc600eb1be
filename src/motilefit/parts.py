"""Things that cells do, or that the microscope does to the record of them. Give them to a model's `adding`."""

from .models.parts.base import Part
from .models.parts.for_walks.activity import Activity, Pauses
from .models.parts.for_walks.alignment import Alignment
from .models.parts.for_walks.bias import ActiveDrift, Bias
from .models.parts.for_walks.by_hand import StillMarks, WholePixels
from .models.parts.for_walks.depth import FlatZ, StackEnds, ZJitter
from .models.parts.for_walks.differences import CellDifferences
from .models.parts.for_walks.steady_speed import SteadySpeed
from .models.parts.for_walks.wobble import Wobble
from .models.parts.for_walks.wrong_links import WrongLinks
from .models.parts.for_wells.crowding import Adhesion, ContactInhibition, Pushing
from .models.parts.for_wells.death import Death
from .models.parts.for_wells.lag import Lag
from .models.parts.jitter import Jitter
from .models.ranges import Parameter

__all__ = [
    "ActiveDrift",
    "Activity",
    "Adhesion",
    "Alignment",
    "Bias",
    "CellDifferences",
    "ContactInhibition",
    "Death",
    "FlatZ",
    "Jitter",
    "Lag",
    "Parameter",
    "Part",
    "Pauses",
    "Pushing",
    "StackEnds",
    "SteadySpeed",
    "StillMarks",
    "WholePixels",
    "Wobble",
    "WrongLinks",
    "ZJitter",
]
