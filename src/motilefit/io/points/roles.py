"""Decide which column of a table plays which role."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.units import HOURS_IN, MICRONS_IN
from ..columns import AXES, FRAMES, LABELS, Chosen, Column, for_axis, matching, split, unit_in
from ..formats import CELL_TRACKING_CHALLENGE, CELLTRACKR, PLAIN, TWO_COLUMNS, Format, recognise
from ..tables.numerals import to_numbers
from ..tables.table import Table

_LINKS = ("image", "object", "parent_image", "parent_object")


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
        elif width == 4 and _is_lineage_list(table):
            found = CELL_TRACKING_CHALLENGE
        else:
            found = CELLTRACKR if width == 6 and "x" not in chosen and _is_celltrackr(table) else PLAIN
        return cls(table, found, chosen)

    def all(self, role: str) -> list[Column]:
        """Every column that could play a role, the most trusted first."""
        return [self._column(number, role) for rank in self._ranks(role) for number in rank]

    def find(self, role: str) -> Column | None:
        """The most trusted column for a role. `require` has made sure that any others of its rank are copies."""
        numbers = self.best(role)
        return self._column(numbers[0], role) if numbers else None

    def best(self, role: str) -> list[int]:
        """The numbers of the columns that are most trusted for a role. Of several times, one with a unit wins."""
        numbers = next(filter(None, self._ranks(role)), [])
        if role == "time" and (timed := [n for n in numbers if self._column(n, role).unit in HOURS_IN]):
            return timed
        return numbers

    def clock(self) -> dict[str, Column]:
        """The columns for "time" and "frame" that exist. A time that counts frames is the frame."""
        found = {role: column for role in ("frame", "time") if (column := self.find(role))}
        if len(found) == 2:
            frame, time = (self.table.label(found[role].number).lower() for role in ("frame", "time"))
            if "time" not in self.chosen and "point" in time and not found["time"].unit:
                del found["time"]  # beside frames, a bare time point is only a label
            elif "frame" not in self.chosen and "slice" in frame:
                del found["frame"]  # beside a time, a slice may be a depth
        if "time" in found and found["time"].unit in FRAMES:
            counter = found.pop("time")
            found.setdefault("frame", counter)
        return found

    def links(self) -> dict[str, Column]:
        """The columns by which each row names its parent's, if all exist and the user named no other track."""
        found = {role: columns[0] for role in _LINKS if len(columns := self.all(role)) == 1}
        return found if len(found) == len(_LINKS) and "track" not in self.chosen else {}

    def lacking(self, needs: tuple[str, ...]) -> list[str]:
        """Those of x, y and `needs` that have no column. A frame will do for "time", and links for "track"."""

        def has(role: str) -> bool:
            return bool(self.clock() if role == "time" else self.all(role) or (role == "track" and self.links()))

        return [role for role in ("x", "y", *needs) if not has(role)]

    def require(self, needs: tuple[str, ...]) -> None:
        """Refuse a table that lacks columns or has rivals for them, naming every such role at once."""
        if lacking := self.lacking(needs):
            raise self._lack(lacking, needs)
        # An image needs no ids, so two columns that could hold them are no fault there.
        wanted = (*AXES, *self.clock(), *({"track"} & set(needs)))
        if unclear := [role for role in wanted if not self._alike(role)]:
            raise self.rivalry(unclear)

    def rivalry(self, roles: list[str]) -> ValueError:
        """The error for roles that several different columns could play."""
        rivals = [f"{role}: {', '.join(map(self.table.label, self.best(role)))}" for role in roles]
        numbers = ", ".join(f'"{role}": {" or ".join(map(str, self.best(role)))}' for role in roles)
        return ValueError(
            f"{self.table.name} has more than one column that could be {'; and '.join(rivals)}. Rename one, or choose "
            f"by heading or by number with columns={{{numbers}}}."
        )

    def _alike(self, role: str) -> bool:
        """Whether the best columns for a role agree in their unit and their first rows."""
        numbers, table = self.best(role), self.table
        if len(numbers) < 2:
            return True
        first, *others = (to_numbers(table.head[number], table.decimal) for number in numbers)
        same_values = all(np.array_equal(first, other, equal_nan=True) for other in others)
        return same_values and len({self._column(number, role).unit for number in numbers}) == 1

    def _lack(self, roles: list[str], needs: tuple[str, ...]) -> ValueError:
        name, headings, width = self.table.name, list(self.table.headings), self.table.head.shape[1]
        no_positions = "x" in roles or "y" in roles
        if no_positions and self.format.without_positions:
            return ValueError(f"{name} holds no positions. {self.format.without_positions}")
        cause = "holds no positions: it " if no_positions else "holds no tracks: it " if "track" in roles else ""
        has = f"the columns {headings[:30]}" if headings else f"{width} unnamed columns, from 0"
        choices = ", ".join(f'"{role}": ...' for role in roles)
        advice = [f"Export a table with what is missing, or name it with columns={{{choices}}}."]
        if no_positions and "track" in needs:
            advice.append('For tracks in 3D, name "z" too.')
        if "time" in roles:
            advice.append('A time with no unit needs time_unit=. Name frames as "frame", and give frame_interval=.')
        if "track" in needs and not ((x := self.find("x")) and x.unit in MICRONS_IN):
            advice.append("Positions with no unit need pixel_size=.")
        return ValueError(f"{name} {cause}has no column for {' or '.join(roles)}. It has {has}. {' '.join(advice)}")

    def _ranks(self, role: str) -> list[list[int]]:
        if role in self.chosen and (self.format is not TWO_COLUMNS or self._named(role)):
            return [self._named(role)]
        taken = {number for other in self.chosen if other not in LABELS for number in self._named(other)}
        if self.table.headings:
            ranks = [matching(self.table.headings, role, pattern) for pattern in self.format.patterns(role)]
            if role == "z" and "x" in self.chosen:
                ranks.insert(0, self._named_like_x())
        elif self.format is TWO_COLUMNS and taken:
            ranks = [[0, 1]] if role in ("x", "y") else []
        else:
            ranks = [[number for number, own in enumerate(self.format.layout) if own == role]]
        return [[number for number in rank if number not in taken] for rank in ranks]

    def _named_like_x(self) -> list[int]:
        """The columns whose headings have a z where that of the x that the user named has its x."""
        headings = self.table.headings
        wanted = {text for number in self._named("x") for text in for_axis(headings[number], "x", "z")}
        return [number for number, heading in enumerate(headings) if heading.lower() in wanted]

    def _named(self, role: str) -> list[int]:
        choice = self.chosen[role]
        if choice is None:
            return []
        choices = choice if isinstance(choice, list | tuple) else [choice]
        if self.format is not TWO_COLUMNS:  # among files with headers, bare ones need no names
            for one in choices:
                self.table.column_for(role, one)
        return [number for one in choices for number in self.table.columns_called(one)]

    def _column(self, number: int, role: str) -> Column:
        table = self.table
        unit = split(table.headings[number], role)[1] if table.headings else ""
        if not unit and (role == "time" or role in AXES):
            unit = unit_in(table.unit_under(number)) or table.unit_under(number)
        if not unit and role not in self.chosen:
            unit = self.format.units.get(role, "")
        return Column(number, unit)


def _is_celltrackr(table: Table) -> bool:
    """With no header to go by: the first column counts rows or frames, and in each track the third rises with it."""
    count, time = (to_numbers(table.head[column], table.decimal) for column in (0, 2))
    rows = pd.DataFrame({"count": count, "time": time}).dropna().sort_values("count")
    rises = rows.groupby(table.head[1].to_numpy()[rows.index])["time"].diff().dropna()
    return bool(not (rows["count"] % 1).any() and (rises >= 0).all() and (rises > 0).any())


def _is_lineage_list(table: Table) -> bool:
    """Whether each row could be a new label, its first and last frames, and its parent's label or 0."""
    if not all(cell.isdecimal() for cell in table.head.to_numpy().ravel()):
        return False
    label, first, last, parent = (to_numbers(table.head[column], None) for column in range(4))
    return bool(len(set(label)) == len(label) and (first <= last).all() and (parent == 0).any())
