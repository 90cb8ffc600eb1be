"""The base class of parts."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np

from ..ranges import Parameter, Range, checked_range
from .hooks import HOOKS


class Part:
    """Something that cells do, or that the microscope does to the record of them.

    A part declares its `parameters`, and has one or more of the methods below. numba compiles them, and in them
    `self` holds a number for each parameter and for each numeric attribute. The manual's page "I want to add a
    statistic or a part" lists what each method sees.

    - For wells: ``set_rates(self, cell)``, ``move_chance(self, cell)``, ``division_chance(self, cell)``,
      ``death_chance(self, cell)`` and ``record_image(self, image)``.
    - For walks: ``steer(self, cells)`` and ``record_points(self, points)``.

    Attributes
    ----------
    parameters : dict
        A `Parameter`, or just a (low, high), for each name.
    statistics : sequence
        The statistics, or names from `motilefit.stats`, that inform the parameters. They join the model's defaults.
    memory : int
        How many numbers the part keeps for each cell of a walk, or for each well. They start at 0.
    reach : float
        In a walk, the distance in µm within which `steer` is told of neighbours.

    Examples
    --------
    >>> import motilefit as mf
    >>> class Lag(Part):
    ...     parameters = {"lag": Parameter(0, 12, "h")}
    ...     def set_rates(self, cell):
    ...         if cell.time < self.lag:
    ...             cell.proliferation_rate = 0
    >>> mf.ExclusionProcess().adding(Lag()).parameters
    ('p_move', 'p_divide', 'lag')
    """

    parameters: Mapping[str, Parameter | Range] = MappingProxyType({})
    statistics: Sequence[Any] = ()
    memory: int = 0
    reach: float = 0.0

    def parameters_for(self, model: Any) -> Mapping[str, Parameter]:
        """The class's `parameters`. Override this to scale their ranges to the model that the part is added to."""
        if not isinstance(self.parameters, Mapping):
            raise TypeError(
                f"{type(self).__name__}.parameters is {self.parameters!r}, but it must be a dict such as "
                '{"lag": Parameter(0, 12, "h")}.'
            )
        return {
            name: entry if isinstance(entry, Parameter) else Parameter(*checked_range(name, entry))
            for name, entry in self.parameters.items()
        }

    def effects(self) -> Mapping[str, Callable[..., Any]]:
        """The methods that the simulators call, by name."""
        return {name: getattr(type(self), name) for name in HOOKS if hasattr(type(self), name)}

    def options(self) -> Mapping[str, Any]:
        """The public attributes that are numbers, or lists or arrays of them."""
        names = [name for name in dir(self) if not name.startswith("_")]
        found = {name: getattr(self, name) for name in names if name not in vars(Part) or _differs(self, name)}
        return {name: np.asarray(value).tolist() for name, value in found.items() if _is_numeric(value)}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value}' for name, value in self.options().items())})"


def _differs(part: Part, name: str) -> bool:
    return inspect.getattr_static(part, name) is not vars(Part)[name]


def _is_numeric(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return len(value) > 0 and all(map(_is_numeric, value))
    return isinstance(value, int | float | np.number | np.ndarray) and np.asarray(value).dtype.kind in "biuf"
