"""The models that methods use when they are given none, so that no study need name one."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..data.assay import Assay
from .compiled import CompiledModel
from .interface import ModelInterface
from .lattice.exclusion import ExclusionProcess
from .parts.for_wells import WELL_PARTS
from .parts.jitter import Jitter
from .walks.six_walks import Brownian, HeteroCRW, HomoCRW, InverseHeteroCRW, InverseHomoCRW, LevyWalk

_BUILT_IN: dict[str, type[CompiledModel]] = {
    kind.__name__: kind
    for kind in (ExclusionProcess, Brownian, LevyWalk, HomoCRW, HeteroCRW, InverseHomoCRW, InverseHeteroCRW)
}
_PARTS = {kind.__name__: kind for kind in (*WELL_PARTS, Jitter)}


def default_model(data: Any) -> ModelInterface:
    """The model to fit to `data` when the user names none."""
    if not isinstance(data, Assay):
        raise TypeError(
            f"Only an Assay from read_assay has a default model, but the data are of type {type(data).__name__}. "
            "Pass model=, such as mf.HomoCRW.like(tracks) for tracks."
        )
    return ExclusionProcess.like(data)


def statistics_to_rank(model: ModelInterface, of_scratches: Sequence[Any]) -> Sequence[Any]:
    """The candidates for a design: a lattice model's parts' statistics join `of_scratches`. Others keep their own."""
    return model._with_statistics(of_scratches) if isinstance(model, ExclusionProcess) else model.statistics


def recorded_model(name: str, settings: Mapping[str, Any], data: Any) -> ModelInterface:
    """The model whose `model_name()` and `settings()` a result recorded, in the experiment that gave `data`."""
    base = name.partition(" ")[0]  # what follows names the parts and the fixed values
    own = settings.get("own code") or ([] if base in _BUILT_IN and settings else [base])
    if own:
        raise ValueError(
            f"This result was made with your own {', '.join(own)}, and a result holds no code. "
            "Pass its model as model=."
        )
    parts = [_recorded_part(**part) for part in settings.get("parts", ())]
    return _BUILT_IN[base]._rebuilt(settings, parts, data).fixing(**settings.get("fixed", {}))


def _recorded_part(name: str, options: Mapping[str, Any]) -> Any:
    """The options of a built-in part are all that it holds."""
    if name not in _PARTS:
        raise ValueError(f"This result was made with the part {name}, which this motilefit does not have. Upgrade it.")
    part = object.__new__(_PARTS[name])
    vars(part).update(options)
    return part
