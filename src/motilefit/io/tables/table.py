"""The table that every source becomes, whose errors can point at a line."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from numbers import Integral

import pandas as pd

from ..columns import named, unit_in
from ..formats import Format
from .numerals import is_missing, is_number

HEAD_ROWS = 200


@dataclass(frozen=True)
class Table:
    """Rows as they were written, in columns numbered from 0.

    Attributes
    ----------
    name : str
        Stands for the source in errors.
    headings : list of str
        Empty if there is no header.
    units : list of str
        From a row of units under the header, if there is one.
    head : DataFrame
        The first rows, as text.
    load : function
        Reads every row, given the columns that hold labels and those that hold numbers. The index counts `row_word`s.
    format : Format, optional
        If it is known by more than the headings.
    dropped, notes
        What was left out or done on the way to a table.
    """

    name: str
    headings: Sequence[str]
    units: Sequence[str]
    head: pd.DataFrame
    load: Callable[[Collection[int], Collection[int]], pd.DataFrame]
    row_word: str
    format: Format | None = None
    dropped: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    decimal: str | None = None  # the decimal mark, if the first rows show it

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str, row_word: str = "row") -> "Table":
        """A DataFrame, which may still start with the further header rows of the file that it came from."""
        if levels := [level for level in frame.index.names if level is not None and level not in frame.columns]:
            frame = frame.reset_index(levels)
        numbered = list(frame.columns) == list(range(frame.shape[1]))
        headings = [] if numbered else [str(heading) for heading in frame.columns]
        frame = frame.set_axis(range(frame.shape[1]), axis=1)
        head = frame.head(HEAD_ROWS).astype(object).map(cell_text)
        extra = list(takewhile(is_wording, head.to_numpy().tolist()))
        rows = frame.iloc[len(extra) :]
        return cls(name, headings, units_among(extra), head.iloc[len(extra) :], lambda *_: rows, row_word)

    def place(self, row: object) -> str:
        return f"{self.name}, {self.row_word} {row}"

    def label(self, column: int) -> str:
        return f"'{self.headings[column]}'" if self.headings else f"column {column + 1}"

    def unit_under(self, column: int) -> str:
        """What the row of units under the header has for a column, if anything."""
        return self.units[column] if column < len(self.units) else ""

    def columns_called(self, choice: object) -> list[int]:
        """The columns that a user means by a heading or by a number from 0."""
        if found := named(self.headings, choice):
            return found
        return [int(choice)] if isinstance(choice, Integral) and 0 <= int(choice) < self.head.shape[1] else []

    def column_for(self, role: str, choice: object) -> int:
        """The column that a user named for a role, which must be there."""
        if not (found := self.columns_called(choice)):
            has = list(self.headings) or list(self.head.columns)
            raise ValueError(f"{self.name} has no column {choice!r} for {role}. Choose among {has[:30]}.")
        return found[0]


def cell_text(cell: object) -> str:
    return "" if pd.isna(cell) is True else str(cell)


def is_wording(cells: Sequence[str]) -> bool:
    """Whether a row has words and no numbers, as a header has."""
    faults = (cell.startswith("#") and cell.endswith(("!", "?")) for cell in cells)  # such as #DIV/0!
    return not (any(map(is_number, cells)) or all(map(is_missing, cells)) or any(faults))


def units_among(rows: Sequence[Sequence[str]]) -> list[str]:
    """The units in the rows between a header and the data. Names such as 'Frame' or 'Min' do not make such a row."""
    for row in reversed(rows):
        cells = [cell for cell in row if cell.strip()]
        if 2 * sum(cell.strip()[0] in "([" or bool(unit_in(cell)) for cell in cells) >= len(cells):
            return [cell.strip().strip("()[]").strip() for cell in row]
    return []
