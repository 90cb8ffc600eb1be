"""Things that cells do, or that the microscope does to the record of them. Give them to a model's `adding`."""

from .models.parts.base import Part
from .models.parts.for_wells.crowding import Adhesion, ContactInhibition, Pushing
from .models.parts.for_wells.death import Death
from .models.parts.for_wells.lag import Lag
from .models.parts.jitter import Jitter
from .models.ranges import Parameter

__all__ = ["Adhesion", "ContactInhibition", "Death", "Jitter", "Lag", "Parameter", "Part", "Pushing"]
