"""The names of the wells of a plate, from A1 to AF48."""

import re
from string import ascii_uppercase

ROWS = (*ascii_uppercase, *(f"A{letter}" for letter in "ABCDEF"))
_MOST_COLUMNS = 48
_WITHIN = re.compile(r"(?<![A-Za-z\d])(?:[Ww]ell)?([A-P]\d\d?)(?![A-Za-z\d])")


def place_of(name: str) -> tuple[int, int] | None:
    """'B3' and 'b03' give (1, 2), the row and column from 0. A name that is no well's gives None."""
    found = re.fullmatch(r"([A-Z]{1,2})0?([1-9]\d?)", name.upper())
    if not found or found[1] not in ROWS or int(found[2]) > _MOST_COLUMNS:
        return None
    return ROWS.index(found[1]), int(found[2]) - 1


def well_within(name: str) -> str | None:
    """'A1_data' and 'plate 2/A01' give 'A1'. A name with no well in it, or several, gives None."""
    wells = {well_at(*place) for text in _WITHIN.findall(name) if (place := place_of(text))}
    return wells.pop() if len(wells) == 1 else None


def row_letters(row: str) -> str:
    """'2' gives 'B'. Any text that is not the number of a row stays as it is."""
    return ROWS[int(row) - 1] if row.isdecimal() and 1 <= int(row) <= len(ROWS) else row


def well_at(row: int, column: int) -> str:
    return f"{ROWS[row]}{column + 1}"
