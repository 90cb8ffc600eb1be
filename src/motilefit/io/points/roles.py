"""Decide which column of a table plays which role."""

from dataclasses import dataclass
from numbers import Integral

import pandas as pd

from ...data.units import HOURS_IN
from ..columns import AXES, FRAMES, Chosen, Column, matching, named, split, unit_in
from ..formats import CELLTRACKR, PLAIN, TWO_COLUMNS, Format, recognise
from ..tables.numerals import to_numbers
from ..tables.table import Table


@dataclass(frozen=True)
class Roles:
    """A table, its format, and the columns that the user named."""

    table: Table
    format: Format
    chosen: Chosen

    @classmethod
    def of(cls, table: Table, chosen: Chosen) -> "Roles":
        width = table.head.shape[1]
        if table.format is not None:
            found = table.format
        elif table.headings:
            found = recognise(table.headings)
        elif width == 2:
            found = TWO_COLUMNS
        else:
            found = CELLTRACKR if width == 6 and "x" not in chosen and _is_celltrackr(table) else PLAIN
        return cls(table, found, chosen)

    def all(self, role: str) -> list[Column]:
        """Every column that could play a role, the most trusted first."""
        return [self._column(number, role) for rank in self._ranks(role) for number in rank]

    def find(self, role: str) -> Column | None:
        numbers = next(filter(None, self._ranks(role)), [])
        if role == "time" and len(timed := [n for n in numbers if self._column(n, role).unit in HOURS_IN]) == 1:
            numbers = timed
        if len(numbers) > 1:
            raise ValueError(
                f"{self.table.name} has more than one column that could be {role}: "
                f"{[self.table.headings[number] for number in numbers]}. Rename one, or choose with "
                f'columns={{"{role}": ...}}.'
            )
        return self._column(numbers[0], role) if numbers else None

    def clock(self) -> dict[str, Column]:
        """The columns for "time" and "frame" that exist. A time that counts frames is the frame."""
        found = {role: column for role in ("frame", "time") if (column := self.find(role))}
        if (
            len(found) == 2
            and "frame" not in self.chosen
            and "slice" in self.table.label(found["frame"].number).lower()
        ):
            del found["frame"]  # beside a time, a slice may be a depth
        if "time" in found and found["time"].unit in FRAMES:
            counter = found.pop("time")
            found.setdefault("frame", counter)
        return found

    def lacking(self, role: str) -> ValueError:
        headings, width = list(self.table.headings), self.table.head.shape[1]
        has = f"the columns {headings[:30]}" if headings else f"{width} unnamed columns, from 0"
        cause = {"x": "holds no positions: it ", "y": "holds no positions: it ", "track": "holds no tracks: it "}
        return ValueError(
            f"{self.table.name} {cause.get(role, '')}has no column for {role}. It has {has}. Export a table that "
            f'has one, or name it with columns={{"{role}": ...}}.'
        )

    def _ranks(self, role: str) -> list[list[int]]:
        if role in self.chosen and (self.format is not TWO_COLUMNS or self._named(role)):
            return [self._named(role)]
        taken = {number for other in self.chosen for number in self._named(other)}
        if self.table.headings:
            ranks = [matching(self.table.headings, role, pattern) for pattern in self.format.patterns(role)]
        elif self.format is TWO_COLUMNS and taken:
            ranks = [[0, 1]] if role in ("x", "y") else []
        else:
            ranks = [[number for number, own in enumerate(self.format.layout) if own == role]]
        return [[number for number in rank if number not in taken] for rank in ranks]

    def _named(self, role: str) -> list[int]:
        choice = self.chosen[role]
        if choice is None:
            return []
        numbers = []
        for one in choice if isinstance(choice, list | tuple) else [choice]:
            found = named(self.table.headings, one)
            if not found and isinstance(one, Integral) and 0 <= int(one) < self.table.head.shape[1]:
                found = [int(one)]
            if not found and self.format is not TWO_COLUMNS:  # among files with headers, bare ones need no names
                has = list(self.table.headings) or list(self.table.head.columns)
                raise ValueError(f"{self.table.name} has no column {one!r} for {role}. Choose among {has}.")
            numbers += found
        return numbers

    def _column(self, number: int, role: str) -> Column:
        table = self.table
        unit = split(table.headings[number], role)[1] if table.headings else ""
        if not unit and number < len(table.units) and (role == "time" or role in AXES):
            unit = unit_in(table.units[number]) or table.units[number]
        if not unit and role == "time" and role not in self.chosen:
            unit = self.format.time_unit
        return Column(number, unit)


def _is_celltrackr(table: Table) -> bool:
    """With no header to go by: the first column counts rows or frames, and in each track the third rises with it."""
    count, time = (to_numbers(table.head[column], table.decimal) for column in (0, 2))
    rows = pd.DataFrame({"count": count, "time": time}).dropna().sort_values("count")
    rises = rows.groupby(table.head[1].to_numpy()[rows.index])["time"].diff().dropna()
    return bool(not (rows["count"] % 1).any() and (rises >= 0).all() and (rises > 0).any())
