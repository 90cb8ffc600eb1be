"""Localisation error in tracks."""

from collections.abc import Mapping
from typing import Any

from ..ranges import Parameter
from .base import Part
from .for_walks.base import length


class Jitter(Part):
    """Localisation error: each recorded coordinate is off by an independent Gaussian of SD `jitter` (µm).

    In d dimensions it adds 2d times its square to the MSD at every lag, and it makes successive steps anticorrelated.
    The default range reaches the jitter that would alone account for the typical step.

    Examples
    --------
    >>> import motilefit as mf
    >>> mf.Brownian().adding(Jitter()).parameters
    ('speed_sd', 'jitter')
    """

    statistics = ("displacement_autocorrelation", "msd_growth")

    def parameters_for(self, model: Any) -> Mapping[str, Parameter]:
        return {"jitter": length(model, 0.5)}

    def record_points(self: Any, points: Any) -> None:
        for axis in range(points.dimensions):
            position, error = points.position[axis], points.random.normal(points.count)
            for cell in range(points.count):
                position[cell] += self.jitter * error[cell]
