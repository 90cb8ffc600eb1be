"""The names that users give to movies, wells and tracks: finding one, and keeping it intact in a CSV file."""

import re
from collections.abc import Sequence
from numbers import Integral

#: What programs write in a cell that has no value. The last is TrackMate's.
MISSING = ("", "NA", "NaN", "nan", "N/A", "#N/A", "null", "None", "<NA>", "-", "ø")
_FORMULA_STARTS = ("=", "+", "-", "@")
#: Unicode's pictures of a line feed and a carriage return keep each row on one line.
_SHOW_LINE_ENDS, _RESTORE_LINE_ENDS = str.maketrans("\n\r", "␊␍"), str.maketrans("␊␍", "\n\r")
MISSING_IN_LOWER_CASE = {word.lower() for word in MISSING}


def index_of(choice: object, names: Sequence[str]) -> int | None:
    """Where a name is among `names`, or None.

    A whole number is an index from 0, unless some of the names are themselves numbers. Then it can only be a name.
    """
    if choice in names:
        return names.index(choice)
    if not isinstance(choice, Integral):
        return None
    numbers = [int(name) if re.fullmatch(r"-?\d+", name) else None for name in names]
    if any(number is not None for number in numbers):
        return numbers.index(int(choice)) if numbers.count(int(choice)) == 1 else None
    return int(choice) % len(names) if -len(names) <= int(choice) < len(names) else None


def natural_order(text: str) -> tuple[list[str], str]:
    """The key that sorts A2 before A10."""
    return [part.zfill(20) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", text))], text


def escaped(name: str) -> str:
    """The name as a cell of a CSV file. An apostrophe goes before any that would not be read back as it is."""
    return f"'{name.translate(_SHOW_LINE_ENDS)}" if _needs_apostrophe(name) else name


def unescaped(cell: str) -> str:
    return cell[1:].translate(_RESTORE_LINE_ENDS) if is_escaped(cell) else cell


def is_escaped(cell: str) -> bool:
    """Whether a cell is a name behind the apostrophe that `escaped` added."""
    return cell.startswith("'") and _needs_apostrophe(cell.translate(_RESTORE_LINE_ENDS))


def _needs_apostrophe(name: str) -> bool:
    """A spreadsheet would run a formula, and the readers would drop a missing value and tidy away odd spaces."""
    bare = name.lstrip("'")
    return bare.startswith(_FORMULA_STARTS) or bare.lower() in MISSING_IN_LOWER_CASE or bare != " ".join(bare.split())
