"""The labels that the columns of a table give to its wells or movies."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ...data.labels.values import dose_and_unit
from ..columns import HEADINGS, LABELS, Chosen, matching
from ..points import cells
from ..tables.numerals import is_missing, is_number, only_mark_shown, to_numbers
from ..tables.table import Table
from .headings import SYNONYMS, label_key, label_name, labelling, without_unit

#: The labels of one well or movie.
Record: TypeAlias = dict[str, Any]
#: "None" and "-" are left out, since they often name a control.
_NOT_KNOWN = ("NA", "NaN", "nan", "N/A", "#N/A", "null", "<NA>")
_NUMBER_AND_UNIT = re.compile(r"(?s)^(.*?)\s*([^\d\s]\D*)?$")
_NO_DOSE = re.compile(r"(?i)none|control|ctrl|vehicle|untreated|dmso")


def label_columns(table: Table, chosen: Chosen) -> list[int]:
    """The columns that the user or their headings name as labels."""
    picked = [table.column_for(label, choice) for label in SYNONYMS if (choice := chosen.get(label)) is not None]
    return list(dict.fromkeys(picked + labelling(table.headings)))


def possible_label_columns(table: Table) -> list[int]:
    """The columns that have a heading, but for those that hold the names of wells, movies or files."""
    names = {number for pattern in HEADINGS["movie"][:2] for number in matching(table.headings, "movie", pattern)}
    return [n for n, heading in enumerate(table.headings) if n not in names and "Unnamed: " not in heading]


def text_columns(table: Table, chosen: Chosen) -> list[int]:
    """The columns to load as they were written: labels, and any others with values such as 0208."""
    padded = [number for number, column in table.head.head(20).items() if any(re.match(r"0\d+$", c) for c in column)]
    return list(dict.fromkeys(label_columns(table, chosen) + padded))


def read_labels(
    table: Table,
    frame: pd.DataFrame,
    units: np.ndarray,
    chosen: Chosen,
    notes: list[str],
    *,
    columns: Collection[int],
) -> list[Record]:
    """The labels of each well or movie, from those of `columns` that have one value within each of them.

    `units` numbers the well or movie of each row of `frame` from 0, with -1 for a row that is in none.
    """
    count = int(units.max(initial=0)) + 1
    found = {n: values for n in columns if (values := _for_each(table, frame[n], units, count)) is not None}
    for varying in sorted(set(columns).intersection(labelling(table.headings)).difference(found)):
        if label_key(table.headings[varying]) in (*LABELS, "treatment") and frame[varying].nunique() > 1:
            notes.append(f"{table.label(varying)} has several values within one well or movie, so it is no label")
    labels: dict[str, Sequence[Any]] = {}
    for label in SYNONYMS:
        if (number := _column_for(label, table, found, chosen, notes)) is None:
            continue
        if label == "dose":
            unit = without_unit(table.headings[number])[1] if table.headings else ""
            labels |= _doses(table, found.pop(number), unit, "dose" in chosen, notes)
        else:
            labels[label] = found.pop(number)
    for number, values in found.items():
        if (name := label_name(table.headings[number])) and name not in SYNONYMS:
            labels.setdefault(name, values)
    return [
        {label: values[unit] for label, values in labels.items() if values[unit] is not None} for unit in range(count)
    ]


def by_label(records: Sequence[Mapping[str, Any]], taken: Collection[str] = ()) -> dict[str, list[Any]]:
    """A list of values for each label. One that has the name of a column of the data, in `taken`, is left out."""
    labels = dict.fromkeys(label for record in records for label in record if label not in taken)
    return {label: [record.get(label) for record in records] for label in labels}


def _for_each(table: Table, column: pd.Series, units: np.ndarray, count: int) -> list[Any] | None:
    """Each unit's one value, or None if some unit has several."""
    if column.iloc[: 10 * count + 100].nunique() > 2 * count + 5:  # a measurement, which would take long to label
        return None
    written = cells.labels(table, column, ids=False)
    filled = (units >= 0) & np.r_[~written.categories.isin(_NOT_KNOWN), False][written.codes]
    codes = np.full(count, -1)
    codes[units[filled]] = written.codes[filled]
    if not filled.any() or (codes[units[filled]] != written.codes[filled]).any():
        return None
    texts = [str(text) for text in written.categories]
    if all(re.fullmatch(r"\d+[.,]0", text) for text in texts):  # as pandas writes whole numbers beside missing ones
        texts = [text[:-2] for text in texts]
    return [None if code < 0 else texts[code] for code in codes]


def _column_for(label: str, table: Table, found: dict[int, list[Any]], chosen: Chosen, notes: list[str]) -> int | None:
    if label in chosen:
        number = None if chosen[label] is None else table.column_for(label, chosen[label])
        if number is not None and number not in found:
            raise ValueError(
                f"{table.name}: {table.label(number)} is empty, or has several values within one well or movie, so it "
                f'cannot be the {label}. Correct it, or name the columns that tell them apart with columns={{"well": '
                "[...]}."
            )
        return number
    taken = {table.column_for(other, chosen[other]) for other in SYNONYMS if chosen.get(other) is not None}
    for pattern in SYNONYMS[label] if table.headings else ():
        rivals = [n for n in found if n not in taken and re.fullmatch(pattern, label_key(table.headings[n]))]
        # A column that is the same throughout, such as the date of a file with several mice, yields to one that varies.
        rivals = [n for n in rivals if len(set(found[n])) > 1] or rivals
        if len({tuple(pd.factorize(pd.Series(found[n]))[0]) for n in rivals}) > 1:
            notes.append(
                f"{' and '.join(map(table.label, rivals))} could each be the {label}, so none was taken for it; choose "
                f'with columns={{"{label}": ...}}'
            )
            return None
        if rivals:
            return min(rivals, key=lambda number: table.headings[number].lower())
    return None


def _doses(table: Table, texts: Sequence[Any], unit: str, chosen: bool, notes: list[str]) -> dict[str, Sequence[Any]]:
    def dose(text: str | None) -> str | None:
        if text is not None and _NO_DOSE.fullmatch(text):
            return "0"
        if text is None or is_missing(text):
            return None
        number, own_unit = _NUMBER_AND_UNIT.findall(text)[0]
        if not is_number(number):
            return text
        if np.isnan(value := to_numbers([number], decimal)[0]):
            raise ValueError(
                f"{table.name} has the dose '{text}', and does not show whether a comma marks decimals or thousands. "
                "Write doses with a decimal point and no thousands separators."
            )
        return f"{value} {own_unit}"

    decimal = table.decimal or only_mark_shown(_NUMBER_AND_UNIT.findall(text)[0][0] for text in texts if text)
    doses = list(map(dose, texts))
    if not chosen and (words := [text for text in doses if text is not None and not dose_and_unit(text)]):
        notes.append(f"doses such as {words[0]!r} are not numbers, so they are the label dose_level")
        return {"dose_level": texts}
    return {"dose": doses} | ({"dose_unit": [unit] * len(doses)} if unit else {})
