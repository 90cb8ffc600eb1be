"""What the built-in parts for walks share."""

from typing import Any

from ...ranges import Parameter
from ..base import Part

#: When a part acts, among those of a walk. A user's parts are `AS_ADDED`.
FIRST, AS_ADDED, AFTER_ACTIVITY, AFTER_DRIFT, AFTER_ERRORS, LAST = range(-1, 5)


class WalkPart(Part):
    """A part that changes how far cells spread also has ``moving(motion, values)``, which returns a `Motion`."""

    _turn = AS_ADDED
    #: The parameters that its effect reads, if a model may lack some of them.
    _reads: tuple[str, ...] = ()
    #: The parameters that are times within which a step of `PersistentWalk` should stay.
    _times: tuple[str, ...] = ()


def length(model: Any, steps: float) -> Parameter:
    """A length from 0 to this many of the model's typical steps from frame to frame."""
    high = steps * model.typical_speed * model.frame_interval
    return Parameter(0, high, "µm", "log", possible=(0, 1e6), widest=(0, 1e6))


def duration(model: Any, fewest_frames: float, most_frames: float) -> Parameter:
    low, high = fewest_frames * model.frame_interval, most_frames * model.frame_interval
    return Parameter(low, high, "min", "log", possible=(1e-9, 1e9), widest=(low / 10, high * 10))


def require_depth(part: Part, model: Any) -> None:
    if model.dimensions < 3:
        raise ValueError(f"{type(part).__name__} acts along z, but {model.model_name()} is in 2D. Leave it out.")
