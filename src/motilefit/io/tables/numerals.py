"""Numbers as people write them: with a decimal point or comma, and with or without groups of thousands."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd

from ...data.labels.names import MISSING_IN_LOWER_CASE

_GROUPING = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_FORMS = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


def is_missing(cell: str) -> bool:
    return cell.strip().strip("\x1a").lower() in MISSING_IN_LOWER_CASE  # DOS ends a file with that character


def is_number(cell: str) -> bool:
    # A trailing comma is a separator: "1.5, 2.5" is not two numbers with a space between them.
    return not cell.endswith(",") and bool(marks_of(cell))


@lru_cache(maxsize=2**12)
def marks_of(cell: str) -> str:
    """The decimal marks under which a cell is a number: '.' for 1.5, ',' for 1,5, and both for 15 or 1,500."""
    plain = _plain(cell)
    return "".join(mark for mark, form in _FORMS.items() if form.fullmatch(plain))


def is_ambiguous(cell: str, mark: str) -> bool:
    """Whether the `mark` in a cell could as well group thousands as start decimals."""
    return mark in cell and len(marks_of(cell)) == 2


def marks_shown(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell leaves no doubt about."""
    return {marks for marks in map(marks_of, cells) if len(marks) == 1}


def only_mark_shown(cells: Iterable[str]) -> str | None:
    """The decimal mark of some cells, or None if they show neither or both."""
    shown = marks_shown(cells)
    return shown.pop() if len(shown) == 1 else None


def to_numbers(cells: Iterable[str], decimal: str | None) -> np.ndarray:
    """NaN for a cell that is no number. `decimal` settles the likes of 1,234; with None, they are NaN too."""

    def value(cell: str) -> str | None:
        marks = marks_of(cell)
        mark = marks if len(marks) < 2 else decimal or ("" if "," in cell else ".")
        return _plain(cell).replace("." if mark == "," else ",", "").replace(",", ".") if mark else None

    return pd.Series([value(cell) for cell in cells], dtype=object).astype(float).to_numpy()


def _plain(cell: str) -> str:
    return _GROUPING.sub("", cell.strip().replace("\u2212", "-"))
