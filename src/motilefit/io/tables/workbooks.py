"""Sheets of Excel and OpenDocument workbooks. Each is written out as text, and read like any other table."""

import csv
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...data.labels.names import index_of
from ..columns import Chosen
from ..images import is_file_starting
from ..points.roles import Roles
from .delimited import delimited_table
from .table import HEAD_ROWS, Table
from .text import Text, check_size

#: How zip files (.xlsx, .ods) and compound files (.xls) start.
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_UNPACKED = 1_000_000_000


def is_workbook(path: Path) -> bool:
    return is_file_starting(path, _SIGNATURES)


def workbook_table(path: Path, sheet: str | int | None, chosen: Chosen, needs: tuple[str, ...]) -> Table:
    """The named sheet, or else the only one that has the columns that are needed."""
    with _opened(path) as book:
        name = _only_suitable(path, book, chosen, needs) if sheet is None else _named(path, book.sheet_names, sheet)
        return delimited_table(_text(path, book, name), chosen)


def sheet_texts(path: Path, sheet: str | int | None) -> list[Text]:
    """The named sheet, or else all of them."""
    with _opened(path) as book:
        names = book.sheet_names if sheet is None else [_named(path, book.sheet_names, sheet)]
        return [_text(path, book, name) for name in names]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_size(f"{path}, unpacked,", sum(part.file_size for part in archive.infolist()), _MOST_UNPACKED)
        with path.open("rb") as file:  # given a path, calamine would go by its extension
            book = CalamineWorkbook.from_filelike(file)
        yield book
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"{path} is not a text file, and as a workbook it is cut short, damaged or locked ({error}). Save it "
            "again as .xlsx or CSV."
        ) from error


def _text(path: Path, book: Any, name: str, most_rows: int | None = None) -> Text:
    rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False, nrows=most_rows)
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_written, row) for row in rows)
    return Text(f"{path}, sheet '{name}'", text.getvalue(), sheet=name, row_word="row")


def _written(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).split())


def _only_suitable(path: Path, book: Any, chosen: Chosen, needs: tuple[str, ...]) -> str:
    def suits(name: str) -> bool:
        try:
            return not Roles.of(delimited_table(_text(path, book, name, HEAD_ROWS), chosen), chosen).lacking(needs)
        except ValueError:
            return False

    names: list[str] = book.sheet_names
    suitable = names if len(names) == 1 else list(filter(suits, names))
    if len(suitable) > 1:
        raise ValueError(
            f"{path} has positions in the sheets {suitable}. Choose with sheet={suitable[0]!r}, or give the pair "
            "(path, sheet) in a list or dict."
        )
    if not suitable:
        raise ValueError(
            f"{path} holds no positions: none of its sheets {names[:30]} has columns for "
            f"{', '.join(('x', 'y', *needs))}. Choose one with sheet= to see what it lacks."
        )
    return suitable[0]


def _named(path: Path, names: list[str], sheet: str | int) -> str:
    if found := [name for name in names if name.strip().lower() == str(sheet).strip().lower()]:
        return found[0]
    if (index := index_of(sheet, names)) is not None:
        return names[index]
    raise ValueError(f"{path} has no sheet {sheet!r}. Choose among {names}.")
