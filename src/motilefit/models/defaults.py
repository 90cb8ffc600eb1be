"""The models that methods use when they are given none, so that no study need name one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..data.assay import Assay
from ..data.curves.curves import Curves
from ..data.tracks import Tracks
from .compiled import CompiledModel
from .interface import ModelInterface
from .lattice.exclusion import ExclusionProcess
from .mean_field.model import MeanFieldProcess
from .parts.for_walks.candidates import WALK_PARTS
from .parts.for_wells import WELL_PARTS
from .parts.for_wells.lag import Lag
from .walks.persistent.walk import PersistentWalk
from .walks.six_walks import Brownian, HeteroCRW, HomoCRW, InverseHeteroCRW, InverseHomoCRW, LevyWalk

_BUILT_IN: dict[str, type[CompiledModel]] = {
    kind.__name__: kind
    for kind in (
        ExclusionProcess,
        MeanFieldProcess,
        PersistentWalk,
        Brownian,
        LevyWalk,
        HomoCRW,
        HeteroCRW,
        InverseHomoCRW,
        InverseHeteroCRW,
    )
}
_PARTS = {kind.__name__: kind for kind in (*WELL_PARTS, *WALK_PARTS)}


def default_model(data: Any, cell_diameter: float | None = None) -> ModelInterface:
    """The model to fit to `data` when the user names none."""
    if isinstance(data, Tracks):
        return PersistentWalk.like(data, cell_diameter=cell_diameter)
    if not isinstance(data, Assay | Curves):
        raise TypeError(f"Data of type {type(data).__name__} have no default model. Pass model=.")
    if cell_diameter is not None:
        raise ValueError("Wells have their cell_diameter already. Give it when you read them, and leave it out here.")
    return ExclusionProcess.like(data)


def default_model_for_all(data_sets: Iterable[Any]) -> ModelInterface:
    """The default model that has the most parameters and, among those, the one that allows the fastest death."""
    models = map(default_model, data_sets)
    return max(models, key=lambda model: (len(model.parameters), model.bounds.get("death_rate", (0, 0))[1]))


def parts_to_compare(model: ModelInterface, data: Any) -> list[Any]:
    """Those of `parts_to_try` that leave the rates their meaning, so that conditions can still be compared by them.

    A part that ties a rate to crowding, or death where counts do not fall, could take over a drug's whole effect.
    """
    return [part for part in model.parts_to_try(data) if isinstance(part, Lag)]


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
