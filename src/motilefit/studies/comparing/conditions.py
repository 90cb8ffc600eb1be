"""Sort labelled wells or movies into conditions, and find the control among them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from ...data.labels.labelled import Labelled, listed
from ...data.labels.values import as_text
from ...inference.hierarchy.grouping import Grouping

_DOSE = ["dose", "dose_unit"]


class Conditions(NamedTuple):
    #: The data of each condition, by its name.
    data: dict[str, Any]
    control: str
    #: By condition, its levels of the labels that several conditions share, such as a genotype or a drug.
    factors: pd.DataFrame
    #: By condition, its `dose` and `dose_unit`, where it has just one.
    doses: pd.DataFrame
    #: Whether wells or movies of different conditions may have the same name.
    names_repeat: bool

    @property
    def unit(self) -> str:
        return str(self.data[self.control].unit)

    def labels(self, condition: str, names: Iterable[str]) -> pd.DataFrame:
        """The labels of some of a condition's wells or movies, by the names that they have in a result."""
        labels = self.data[condition].labels.loc[list(names)].assign(condition=condition)
        return labels.rename(index=lambda name: f"{condition}: {name}") if self.names_repeat else labels

    def crossings(self) -> Iterator[tuple[str, str, str, str]]:
        """If there are two factors: the name of each interaction, and the conditions with both and with either one."""
        if self.factors.shape[1] != 2 or self.factors.duplicated().any():
            return
        names = {tuple(levels): str(name) for name, levels in self.factors.dropna().iterrows()}
        usual = tuple(self.factors.loc[self.control])
        for (first, second), name in names.items():
            alone = (first, usual[1]), (usual[0], second)
            if first != usual[0] and second != usual[1] and set(alone) <= set(names):
                yield f"{first} × {second}", name, names[alone[0]], names[alone[1]]


def grouping_of(labels: pd.DataFrame) -> Grouping:
    return Grouping.of(labels["condition"], labels.get("replicate"))


def conditions_of(data: Any, by: str | Sequence[str] | None, control: Any) -> tuple[Conditions, list[str]]:
    """From the arguments of `compare_conditions`, with a caution if any wells or movies belong to no condition."""
    if isinstance(data, Mapping):
        if by is not None:
            raise ValueError("by= chooses among the labels of one data set. With a dict, the keys are the conditions.")
        groups, cautions = _given(data), list[str]()
    elif isinstance(data, Labelled):
        groups, cautions = _split(data, None if by is None else listed(by))
    else:
        raise TypeError(
            "Expected an Assay, Tracks or Curves with the label condition, or a dict of them by condition, but got "
            f"a {type(data).__name__}."
        )
    if len(groups) < 2:
        raise ValueError(
            f"A comparison needs two or more conditions, but there is only {list(groups)}. Label the data with "
            'condition, or give a dict of two or more assays, as in {"control": ..., "treated": ...}.'
        )
    constant = pd.DataFrame([_constant_labels(own) for own in groups.values()], list(groups))
    if isinstance(data, Mapping) and all(isinstance(key, tuple) and len(key) == 2 for key in data):
        factors = pd.DataFrame([map(_level, key) for key in data], list(groups), ["first_factor", "second_factor"])
    elif by is not None and len(listed(by)) == 2:
        factors = constant[listed(by)].map(_level)
    else:
        shared = constant.drop(columns=["replicate", *_DOSE], errors="ignore").dropna(axis=1)
        factors = shared.loc[:, shared.nunique().between(2, len(groups) - 1)]
    if control is None:
        control = "control" if "control" in groups and isinstance(data, Labelled) else _first(constant)
    name = _control_among(constant, control)
    return Conditions(groups, name, factors, constant.reindex(columns=_DOSE), isinstance(data, Mapping)), cautions


def _given(data: Mapping[Any, Any]) -> dict[str, Any]:
    for name, own in data.items():
        if not isinstance(own, Labelled):
            raise TypeError(f"The condition {name!r} must be an Assay, Tracks or Curves, not a {type(own).__name__}.")
    if len(kinds := {type(own).__name__ for own in data.values()}) > 1:
        raise TypeError(f"All conditions must be of one kind, but there are {sorted(kinds)}. Compare each kind apart.")
    groups = {_name(key): own for key, own in data.items()}
    if len(groups) < len(data):
        raise ValueError(f"The conditions {list(data)} must differ when they are written as text. Rename them.")
    return groups


def _split(data: Labelled, by: list[str] | None) -> tuple[dict[str, Any], list[str]]:
    """By default a condition that has several doses is split by dose."""
    if by is not None and (not by or "replicate" in by):
        raise ValueError(f'by is {by}, but it must name labels other than replicate, such as ["genotype", "field"].')
    only_doses = "dose" in data.label_values and "condition" not in data.label_values
    groups, unlabelled = {}, list[str]()
    for key, own in data.split(by or ["dose" if only_doses else "condition"]).items():
        if None in key:
            unlabelled += own.names
        elif by is None and not only_doses and len(set(own.label_values.get("dose", ()))) > 1:
            for dose, part in sorted(own.split("dose").items(), key=lambda item: item[0] or 0):
                groups[_name((*key, dose), part)] = part
        else:
            groups[_name(key, own)] = own
    left_out = f"{len(unlabelled)} of the {data.unit}s belong to no condition, and were left out: {unlabelled[:8]}."
    return groups, [left_out] if unlabelled else []


def _name(key: Any, data: Labelled | None = None) -> str:
    """The name of the condition with this key. Only a dose is a number there, and it gets its unit."""
    unit = None if data is None else data.label_values.get("dose_unit", (None,))[0]
    levels = [level for level in (key if isinstance(key, tuple) else (key,)) if level is not None]
    return ", ".join(f"{_level(one)} {unit}" if unit and isinstance(one, float) else _level(one) for one in levels)


def _level(value: Any) -> str:
    return as_text(value) or ""


def _constant_labels(data: Labelled) -> dict[str, Any]:
    return {label: values[0] for label, values in data.label_values.items() if len(set(values)) == 1}


def _first(constant: pd.DataFrame) -> Any:
    """The first condition or, if any has no dose at all, the first such."""
    return (constant["dose"] == 0).idxmax() if "dose" in constant else constant.index[0]


def _control_among(constant: pd.DataFrame, control: Any) -> str:
    """The name of the control, from a name, a dict of labels, a dose, or a condition whose lowest dose it is."""
    if not isinstance(control, Mapping):
        if (name := _name(control)) in constant.index:
            return name
        is_dose = pd.api.types.is_number(control)
        wanted = {"dose" if is_dose else "condition": control}
    else:
        wanted = dict(control)
    texts = constant.reindex(columns=list(wanted)).map(_level)
    found = constant[(texts == [_level(value) for value in wanted.values()]).all(axis=1)]
    if "dose" in found and found["dose"].notna().any():
        found = found[found["dose"] == found["dose"].min()]
    if len(found) != 1:
        raise ValueError(f"control is {control!r}, but it must be one of {list(constant.index)}.")
    return str(found.index[0])
