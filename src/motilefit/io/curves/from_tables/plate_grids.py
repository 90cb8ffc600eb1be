"""The Incucyte's other export, which has a grid in the shape of the plate for each time."""

import re

import pandas as pd

from ...labels.grids import grids_in
from ...tables.delimited import worded_lines
from ...tables.numerals import marks_shown
from ...tables.table import Table
from ...tables.text import Text
from ..measure_names import is_spread
from .blocks import Block

_STAMP = re.compile(r"(?i)time stamp:.*elapsed:\W*?(-?\d[\d.,]*)\W+hours?")


def has_plate_grids(text: Text) -> bool:
    return bool(_STAMP.search(text.head[:20_000]))


def plate_grids(text: Text) -> Block:
    """The grids as the usual export has them, with a row for each time and a column for each well or image."""
    lines = worded_lines(text)
    texts = [" ".join(filter(None, fields)) for _, fields in lines]
    stamps = [index for index, line in enumerate(texts) if _STAMP.search(line)]
    rows = {}
    for stamp, end in zip(stamps, [*stamps[1:], len(lines)], strict=True):
        row = {"Elapsed": _STAMP.findall(texts[stamp])[0]}
        for grid in grids_in(lines[stamp + 1 : end]):
            if not any(map(is_spread, grid.titles)):
                image = "".join(f", {title}" for title in grid.titles if re.fullmatch(r"(?i)image \d+", title))
                row |= {well + image: cell for well, (_, cell) in grid.cells.items() if cell}
        rows[lines[stamp][0]] = row
    frame = pd.DataFrame(list(rows.values()), list(rows), dtype=object)
    table = Table.of(frame, text.name, f"the grid under {text.row_word}")
    if len(marks_shown(table.head.to_numpy().ravel())) > 1:
        raise ValueError(f"{text.name} has both decimal points and decimal commas. Export it again.")
    return Block(table, texts[: stamps[0]])
