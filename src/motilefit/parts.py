"""Things that cells do, or that the microscope does to the record of them. Give them to a model's `adding`."""

from .models.parts.base import Part
from .models.parts.death import Death
from .models.parts.jitter import Jitter
from .models.ranges import Parameter

__all__ = ["Death", "Jitter", "Parameter", "Part"]
