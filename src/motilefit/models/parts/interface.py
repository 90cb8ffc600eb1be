"""What a model may ask of a part. The simulators know parts by this protocol alone."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from ..ranges import Parameter


@runtime_checkable
class PartInterface(Protocol):
    """Something that cells do, or that the microscope does. `Part` gives a default for all of it."""

    @property
    def statistics(self) -> Sequence[Any]:
        """The statistics that inform the parameters, or their names. They join the model's defaults."""

    @property
    def memory(self) -> int:
        """How many numbers the part keeps for each cell of a walk, or for each well."""

    @property
    def reach(self) -> float:
        """In a walk, the distance in µm within which cells count as neighbours. With 0 none are looked for."""

    def parameters_for(self, model: Any) -> Mapping[str, Parameter]:
        """Each parameter's range, units and scale, when the part is added to `model`."""

    def effects(self) -> Mapping[str, Callable[..., Any]]:
        """The functions to compile, under the names of the hooks in `hooks.py`."""

    def options(self) -> Mapping[str, Any]:
        """The numbers that the effects read besides the parameters. Results record them."""
