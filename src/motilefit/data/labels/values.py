"""The one form in which labels are kept, however they were written: a dose is a number, and the rest are text."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

#: For each label, a value for each well or movie. None is a value that is not known.
LabelValues: TypeAlias = Mapping[str, tuple[Any, ...]]

_FIRST = ("condition", "replicate", "dose", "dose_unit")
_PREFIXES = {"p": -12, "n": -9, "µ": -6, "m": -3, "": 0}
_SCALED_UNIT = re.compile(r"([pnµm]?)(M|g/mL|g/L)")
_DOSE = re.compile(r"((?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*([^\d\s.,+-]\S*)?")


def tidy(labels: Mapping[str, Iterable[Any]], names: Sequence[str]) -> dict[str, tuple[Any, ...]]:
    """Labels in their usual order, without those that have no value. All doses are put in one unit if they can be."""
    texts = {label: tuple(map(as_text, values)) for label, values in labels.items()}
    tidied: dict[str, tuple[Any, ...]] = dict(texts)
    if "dose" in texts:
        units = texts.get("dose_unit", (None,) * len(names))
        doses = [_dose(*well) for well in zip(texts["dose"], units, names, strict=True)]
        tidied["dose"], tidied["dose_unit"] = zip(*_in_common_units(doses), strict=True)
    order = sorted(tidied, key=lambda label: _FIRST.index(label) if label in _FIRST else len(_FIRST))
    return {label: tidied[label] for label in order if any(value is not None for value in tidied[label])}


def as_text(value: Any) -> str | None:
    """The replicates 1, 1.0 and "1" are the same."""
    if pd.isna(value) is True:
        return None
    text = str(value).removesuffix(".0") if pd.api.types.is_float(value) else str(value)
    return text if text.strip() else None


def dose_and_unit(text: str) -> tuple[float, str | None] | None:
    """'5 uM' gives (5.0, 'µM'), and '0,5' gives (0.5, None). Text that is no dose gives None."""
    if not (found := _DOSE.fullmatch(text.strip())):
        return None
    thousands = re.fullmatch(r"[1-9]\d{0,2},000", found[1])
    return float(found[1].replace(",", "" if thousands else ".")), found[2] and usual_spelling(found[2])


def usual_spelling(unit: str) -> str:
    """Of a unit of concentration: uM is µM, and ng/ml is ng/mL."""
    found = re.fullmatch(r"(?i)([pnuµμm]?)(m|g/ml|g/l)", unit.strip())
    if not found:
        return unit.strip()
    return re.sub("[uμ]", "µ", found[1].lower()) + {"m": "M", "g/ml": "g/mL", "g/l": "g/L"}[found[2].lower()]


def _dose(text: str | None, unit: str | None, name: str) -> tuple[float | None, str | None]:
    if text is None:
        return None, None
    if (dose := dose_and_unit(text)) is None:
        raise ValueError(
            f"The dose of {name} is {text!r}, but it must be a number of at least 0, with or without a unit, such as "
            "'5 µM'. Give controls the dose 0, and put words under condition."
        )
    return dose[0], dose[1] or (unit and usual_spelling(unit))


def _in_common_units(doses: list[tuple[float | None, str | None]]) -> list[tuple[float | None, str | None]]:
    """500 nM among doses in µM becomes 0.5 µM. Units of different kinds, such as % and µM, stay apart."""
    scaled = {unit: found.groups() for _, unit in doses if unit and (found := _SCALED_UNIT.fullmatch(unit))}
    uses = Counter(unit for _, unit in doses if unit in scaled)
    commonest = {scaled[unit][1]: unit for unit in sorted(scaled, key=lambda unit: (uses[unit], unit))}

    def converted(dose: float | None, unit: str | None) -> tuple[float | None, str | None]:
        if dose is None or unit not in scaled or (common := commonest[scaled[unit][1]]) == unit:
            return dose, unit
        return dose * 10.0 ** (_PREFIXES[scaled[unit][0]] - _PREFIXES[scaled[common][0]]), common

    # Doses become part of the conditions' names, and a plate map writes a third of 10 µM with 17 digits.
    return [(dose and float(f"{dose:.6g}"), unit) for dose, unit in (converted(*each) for each in doses)]
