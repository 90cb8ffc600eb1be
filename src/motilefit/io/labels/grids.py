"""Cells in the shape of a plate, with 1, 2, 3... along the top and A, B, C... down the side."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...data.labels.places import ROWS
from ..tables.delimited import Line


class Grid(NamedTuple):
    """`titles` are what is written in its corner and on the line above. `cells` has each well's line and text."""

    titles: list[str]
    cells: dict[str, tuple[int, str]]


def grids_in(lines: Sequence[Line]) -> Iterator[Grid]:
    for index, (_, top) in enumerate(lines[:-1]):
        below = lines[index + 1][1]
        side = next((place for place, cell in enumerate(below) if cell), 0)
        numbers = [cell.removesuffix(".0") for cell in top]
        if side == 0 and numbers[0] == "1":  # R leaves out the corner
            numbers.insert(0, "")
        columns = {place: int(cell) for place, cell in enumerate(numbers) if place > side and cell.isdecimal()}
        first = columns.get(side + 1, 0)
        in_order = first > 0 and all(column - first == place - side - 1 for place, column in columns.items())
        is_row = side < len(top) and top[side].upper() in ROWS
        if len(columns) < 2 or not in_order or is_row or below[side].upper() not in ROWS:
            continue
        cells: dict[str, tuple[int, str]] = {}
        for number, fields in lines[index + 1 :]:
            if len(fields) <= side or (row := fields[side].upper()) not in ROWS:
                break
            cells |= {f"{row}{columns[place]}": (number, cell) for place, cell in enumerate(fields) if place in columns}
        above = [cell for cell in lines[index - 1][1] if cell] if index else []
        titles = [*numbers[: side + 1], *(above if len(above) == 1 and above[0] not in ROWS else [])]
        yield Grid([title for title in titles if title], cells)
