"""Layouts that are written as cells: a table with a row for each well, or grids in the shape of the plate."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...data.labels.names import unescaped
from ...data.labels.places import place_of, row_letters, well_at
from ..columns import PLATE_COLUMN, PLATE_ROW, Chosen, named
from ..tables.delimited import Line, worded_lines
from ..tables.table import Table
from ..tables.text import Text
from .from_columns import Record, read_labels
from .grids import Grid, grids_in
from .headings import SYNONYMS, label_key, labelling

_NAMES = (
    "(well|movie|video)s?(id|name|no|number|position|location)?",
    "(original)?(image|file)(name)?",
    "name|position|location|sample(name|id)?|column|heading|id",
)
_NO_TITLES = ("", "row", "rows", "well", "unnamed0")
#: As IncucyteDRC writes a layout.
_RENAMED = {
    "sampleid": "compound",
    "samptype": "sample_type",
    "growthcondition": "growth_condition",
    "celltype": "cell_type",
    "seedingdensity": "seeding_density",
}


class Entry(NamedTuple):
    """What one place in a layout says of the well or movie with this name."""

    name: str
    labels: Record
    place: str


def entries_in(text: Text, chosen: Chosen, notes: list[str]) -> list[Entry]:
    """Nothing, if the text holds no layout."""
    lines = worded_lines(text)
    chosen = {label: choice for label, choice in chosen.items() if label in SYNONYMS}
    if grids := list(grids_in(lines)):
        wells = list(dict.fromkeys(well for _, cells in grids for well in cells))
        rows = [[cells.get(well, (0, ""))[1] for _, cells in grids] for well in wells]
        numbers = [next(cells[well][0] for _, cells in grids if well in cells) for well in wells]
        return _entries(text, _titles(grids, text), list(zip(numbers, rows, strict=True)), wells, [], chosen, notes)
    for index, (_, headings) in enumerate(lines[:-1]):
        body = [(number, fields) for number, fields in lines[index + 1 :] if not fields[0].startswith("# ")]
        if body and sum(map(bool, headings)) > 1 and (keys := _key_columns(headings, [row for _, row in body])):
            body = [(number, _as_wide(fields, len(headings), text, number)) for number, fields in body]
            names = [_name([fields[key] for key in keys], text, number) for number, fields in body]
            renamed = [_RENAMED.get(heading.lower(), heading) for heading in headings]
            return _entries(text, renamed, body, names, keys, chosen, notes)
    return []


def _entries(
    text: Text,
    headings: list[str],
    body: list[Line],
    names: list[str],
    keys: list[int],
    chosen: Chosen,
    notes: list[str],
) -> list[Entry]:
    frame = pd.DataFrame([fields for _, fields in body], [number for number, _ in body], dtype=object)
    table = Table(text.name, headings, [], frame, lambda *_: frame, text.row_word)
    own = {label: choice for label, choice in chosen.items() if choice is None or named(headings, choice)}
    columns = [n for n, heading in enumerate(headings) if n not in keys and not re.match("Unnamed: ", heading)]
    records = read_labels(table, frame, np.arange(len(frame)), own, notes, columns=columns)
    return [Entry(*entry) for entry in zip(names, records, map(table.place, frame.index), strict=True) if entry[0]]


def _key_columns(headings: list[str], rows: list[list[str]]) -> list[int]:
    """The column of names, or those of the plate's row and column."""
    keys = list(map(label_key, headings))

    def headed(pattern: str) -> list[int]:
        return [number for number, key in enumerate(keys) if re.fullmatch(pattern, key)]

    row, column = headed(PLATE_ROW), headed(PLATE_COLUMN)
    if row and column and not headed(_NAMES[0]):
        return [row[0], column[0]]
    for pattern in _NAMES:
        if found := headed(pattern):
            return found[:1]
    has_wells = not place_of(headings[0]) and all(place_of(fields[0]) for fields in rows)
    unnamed = not keys[0] and bool(labelling(headings))  # as pandas and R write their index
    return [0] if has_wells or unnamed else []


def _as_wide(fields: list[str], width: int, text: Text, number: int) -> list[str]:
    if any(fields[width:]):
        raise ValueError(
            f"{text.name}, {text.row_word} {number} has more than the {width} cells of the header. Put quotation marks "
            "around a label that has a comma in it."
        )
    return [*fields, *[""] * width][:width]


def _name(cells: list[str], text: Text, number: int) -> str:
    if len(cells) == 1:
        return unescaped(cells[0])
    row, column = (cell.removesuffix(".0") for cell in cells)
    row = row_letters(row)
    if (place := place_of(row + column) if row.isalpha() else None) is None:
        raise ValueError(
            f"{text.name}, {text.row_word} {number}: row {cells[0]!r} and column {cells[1]!r} are no well. Rows are "
            "letters or count from 1, and columns count from 1."
        )
    return well_at(*place)


def _title(grid: Grid, text: Text) -> str:
    titles = [title for title in (*grid.titles, text.sheet) if label_key(title) not in _NO_TITLES]
    return next((titles[number] for number in labelling(titles)), titles[0] if titles else "")


def _titles(grids: list[Grid], text: Text) -> list[str]:
    """A grid on its own holds the conditions, unless it has the name of another label."""
    titles = [_title(grid, text) for grid in grids]
    if len(grids) == 1:
        return titles if labelling(titles) and not label_key(titles[0]).startswith("plate") else ["condition"]
    if "" in titles or len(set(titles)) < len(titles):
        raise ValueError(
            f"{text.name} has {len(grids)} grids with the titles {titles}. Write the name of each one's label, such as "
            "condition or dose, in its top left corner."
        )
    return titles
