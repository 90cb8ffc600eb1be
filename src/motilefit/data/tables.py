"""Turn a delimited text file or a DataFrame into a table whose errors can point at a line."""

import csv
import io
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import charset_normalizer
import numpy as np
import pandas as pd

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | np.ndarray

MOST_BYTES = 1_000_000_000
_LINES_TO_SNIFF = 200
_WHITESPACE = " "
_NUMBER = re.compile(r"[-+]?(\d[\d.,']*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
# A spreadsheet's #DIV/0! or #N/A is a bad value, and no comment.
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A)")
_MISSING = {"", "na", "nan", "n/a", "#n/a", "null", "none", "-"}


@dataclass(frozen=True)
class Table:
    """Rows as they were written. With no header, the columns are numbered from 0."""

    frame: pd.DataFrame
    name: str
    row_word: str  # what the frame's index counts

    @property
    def has_header(self) -> bool:
        return list(self.frame.columns) != list(range(self.frame.shape[1]))

    def place(self, position: int) -> str:
        return f"{self.name}, {self.row_word} {self.frame.index[position]}"

    def filled(self, column: object) -> pd.Series:
        """A column that has no missing values."""
        values = self.frame[column]
        missing = values.isna()
        if not pd.api.types.is_numeric_dtype(values):
            missing |= values.astype(str).str.strip().str.lower().isin(_MISSING)
        if missing.any():
            raise ValueError(
                f"{self.place(missing.argmax())}: the value of {self._label(column)} is missing "
                f"({missing.sum()} in all). Fill it in, or delete the row."
            )
        return values

    def numbers(self, column: object) -> np.ndarray:
        """A column of finite numbers, written with a decimal point or a decimal comma."""
        written = values = self.filled(column)
        if not pd.api.types.is_numeric_dtype(values):
            values = pd.to_numeric(self._with_decimal_points(values.astype(str), column), errors="coerce")
        numbers = values.to_numpy(float)
        if (bad := ~np.isfinite(numbers)).any():
            raise ValueError(
                f"{self.place(int(bad.argmax()))}: {self._label(column)} is '{written.iloc[bad.argmax()]}', "
                "which is not a finite number."
            )
        return numbers

    def _with_decimal_points(self, text: pd.Series, column: object) -> pd.Series:
        text = text.str.replace("[\\s'\u00a0\u202f](?=\\d{3}(?:\\D|$))", "", regex=True).str.strip()
        if not text.str.contains(",").any():
            return text
        # A comma is decimal unless it may group thousands, as in 1,234, and so is a point. Any number in the
        # table that settles the matter settles it for all.
        everything = self.frame.astype(str).stack().str.strip()
        everything = everything[everything.str.fullmatch(_NUMBER.pattern, case=False)]
        marks = [
            mark
            for mark, other in (",.", ".,")
            if (
                everything.str.contains(mark, regex=False)
                & ~everything.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{other}]\d*)?")
            ).any()
        ]
        if not marks and everything.str.contains(",").all():
            marks = [","]  # not one position under 1,000 would be a strange image
        if len(marks) != 1:
            position = text.str.contains(",").argmax()
            raise ValueError(
                f"{self.place(position)}: {self._label(column)} is '{text.iloc[position]}', and the table "
                "does not show whether a comma marks decimals or thousands. Save it with one decimal mark "
                "and no thousands separators."
            )
        grouping = "." if marks == [","] else ","
        return text.str.replace(rf"[{grouping}](?=\d{{3}}(?:\D|$))", "", regex=True).str.replace(marks[0], ".")

    def _label(self, column: object) -> str:
        return f"'{column}'" if self.has_header else f"column {list(self.frame.columns).index(column) + 1}"


def read_table(source: Source, name: str) -> Table:
    """`name` stands for a source in errors, unless it is a file and has its own."""
    if isinstance(source, pd.DataFrame | np.ndarray):
        return Table(pd.DataFrame(source).dropna(how="all"), name, "row")
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"{name} must be a file's path or a DataFrame, but it is a {type(source).__name__}.")
    return Table(_parse(_text_of(Path(source).expanduser()), str(source)), str(source), "line")


def _text_of(path: Path) -> str:
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path} is larger than the {MOST_BYTES // 10**6:,} MB that a table may be.")
    encodings = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
    match = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=encodings, threshold=1).best()
    if match is None or "\0" in str(match):
        raise ValueError(f"{path} is not a text file. Save the table as CSV, or pass it as a DataFrame.")
    return str(match)


def _parse(text: str, name: str) -> pd.DataFrame:
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip(' \t,;|"\x1a')]
    sample = [line.strip() for _, line in lines[:_LINES_TO_SNIFF]]
    # In 1,5;2,5 a comma seems to give numbers too, so it is tried after the separators that cannot be decimal.
    separator = max(("\t", ";", "|", _WHITESPACE, ","), key=lambda s: sum(_is_data(x, s) for x in sample))
    first = next((index for index, line in enumerate(sample) if _is_data(line, separator)), None)
    if first is None:
        raise ValueError(f"{name} is empty, or has no rows of two or more numbers. Expected a row for each cell.")
    # Rows with missing values may come before the first whole one, and must not be taken for titles.
    while first > 0 and _is_partial(lines[first - 1][1], separator):
        first -= 1
    header = _fields(lines[first - 1][1], separator) if first > 0 else []
    body = [(number, line) for number, line in lines[first:] if not _COMMENT.match(line)]
    frame = _frame(body, separator, name)
    used = int(np.flatnonzero((frame != "").any())[-1]) + 1
    if sum(map(bool, header)) < 2 or len(header) < used - 1:  # a title, not a header
        return frame.iloc[:, :used]
    header = [""] * (used - len(header)) + header  # R leaves out the heading of its row names
    frame = frame.reindex(columns=range(len(header)), fill_value="")
    return frame.set_axis([label.lstrip("# ") for label in header], axis=1)


def _frame(body: list[tuple[int, str]], separator: str, name: str) -> pd.DataFrame:
    widest = max(len(line.split()) if separator == _WHITESPACE else line.count(separator) + 1 for _, line in body)
    try:
        frame = pd.read_csv(
            io.StringIO("\n".join(line for _, line in body)),
            sep=r"\s+" if separator == _WHITESPACE else separator,
            names=range(widest),
            dtype=str,
            na_filter=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise ValueError(f"{name} cannot be read as a table: {error}") from error
    return frame.set_axis([number for number, _ in body]) if len(frame) == len(body) else frame


def _fields(line: str, separator: str) -> list[str]:
    line = " ".join(line.split()) if separator == _WHITESPACE else line
    fields = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))
    return [field.strip() for field in fields]


def _is_number(field: str) -> bool:
    # A trailing comma is a separator: "1.5, 2.5" is not two numbers with a space between them.
    return not field.endswith(",") and bool(_NUMBER.fullmatch(re.sub(r"\s(?=\d{3})", "", field)))


def _is_data(line: str, separator: str) -> bool:
    return not _COMMENT.match(line) and sum(map(_is_number, _fields(line, separator))) >= 2


def _is_partial(line: str, separator: str) -> bool:
    fields = _fields(line, separator)
    if all(field.lower() in _MISSING for field in fields):
        return True
    return any(map(_is_number, fields)) and (separator != _WHITESPACE or _is_number(fields[0]))
