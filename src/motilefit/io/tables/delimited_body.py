"""The rows of delimited text, once its layout is known. pandas reads them."""

import re
import warnings
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.labels.names import MISSING
from .numerals import is_number
from .table import HEAD_ROWS
from .text import Text

WHITESPACE = " "
#: Neither a spreadsheet's #DIV/0! nor a cell called #12 is a comment.
COMMENT = r"\s*#(?![A-Z/0]+[!?]|N/A|\d)"


@dataclass(frozen=True)
class Body:
    text: Text
    head: pd.DataFrame
    separator: str
    decimal: str
    first_line: int
    width: int  # of the header
    widest: int  # of the first rows
    has_header: bool
    unnamed_columns: bool  # whether cells beyond the header are expected

    def load(self, labels: Collection[int], numbers: Collection[int]) -> pd.DataFrame:
        # Ids are read far faster as numbers, but 007 and 1.10 are names.
        counted = [column for column in labels if self.head[column].str.fullmatch(r"(0|-?[1-9]\d*)([.,]0)?|").all()]
        frame = self._parse(set(labels).difference(counted))
        if not all(_whole(frame[column]) for column in counted):
            frame = self._parse(labels)
        if frame[0].dtype.kind not in "iuf" and not all(frame[column].dtype.kind == "i" for column in numbers):
            frame = self._without_comments(frame, numbers)
        for column in () if self.unnamed_columns else range(self.width, self.widest):
            if (stray := ~_blank(frame[column])).any():
                raise self._too_many(stray.idxmax())
        self._check_ends(frame, numbers)
        return frame

    def _without_comments(self, frame: pd.DataFrame, numbers: Collection[int]) -> pd.DataFrame:
        """A line that starts with a # stays if it has numbers where a row has, since a name may start so too."""
        starts = frame[0].astype("category").cat.categories
        hashed = starts[starts.astype(str).str.match(COMMENT)]
        if not len(hashed):
            return frame
        comments = frame[frame[0].isin(hashed)]
        if self.separator != WHITESPACE:
            values = comments[[column for column in numbers if column != 0]]
            numeric = values.apply(_holds_numbers)
            blank = values.isna() | values.isin(MISSING)
            comments = comments[(numeric.sum(axis=1) < 2) | ~(numeric | blank).all(axis=1)]
        return frame.drop(index=comments.index)

    def _parse(self, words: Collection[int]) -> pd.DataFrame:
        body = self.text.head.split("\n", self.first_line - 1)[-1]
        spaced = f"{self.separator} " in body or "\n " in f"\n{body}"  # allowing for that slows pandas by a third
        # As words, NA and the like tell a row from a blank line. In a large file, that would cost too much.
        missing = [""] if self.text.path is None else MISSING
        with self.text.from_line(self.first_line) as options, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # words among numbers get an error of ours
            try:
                frame = pd.read_csv(
                    **options,
                    sep=r"\s+" if self.separator == WHITESPACE else self.separator,
                    decimal=self.decimal,
                    names=range(self.widest),
                    index_col=False,
                    dtype={column: self._label_type(column) for column in words},
                    keep_default_na=False,
                    na_values={column: missing for column in range(self.widest) if column not in words},
                    skipinitialspace=spaced,
                    skip_blank_lines=False,  # so that the index counts lines
                )
            except pd.errors.ParserError as error:
                if line := re.search(r"fields in line (\d+)", str(error)):
                    raise self._too_many(int(line[1]) + self.first_line - 1 - options["skiprows"]) from error
                raise ValueError(
                    f"{self.text.name} is cut short, or has a quotation mark that is never closed ({error}). "
                    "Export it again."
                ) from error
        return frame.set_axis(pd.RangeIndex(self.first_line, self.first_line + len(frame)))

    def _label_type(self, column: int) -> type | str:
        """Categories are faster than text, but pandas turns those that are all numbers into numbers."""
        return object if self.head[column].map(is_number).any() else "category"

    def _too_many(self, line: object) -> ValueError:
        return ValueError(
            f"{self.text.name}, line {line} has more than the {self.width} cells of the "
            f"{'header' if self.has_header else 'first rows'}. Delete the extra ones. If they come from decimal "
            "commas, save the table with semicolons or tabs between the columns."
        )

    def _check_ends(self, frame: pd.DataFrame, numbers: Collection[int]) -> None:
        """Refuse rows that stop early, where that would give a wrong number and not a missing one."""
        if self.separator == WHITESPACE and (short := _blank(frame[self.width - 1]) & ~_blank(frame[0])).any():
            raise ValueError(
                f"{self.text.name}, line {short.idxmax()}: a value is missing, or the file is cut short. With "
                f"spaces between them, every row needs all {self.width} cells, and headings must be single words."
            )
        if not self.text.ends_in_newline and len(frame) > 1:
            tail, last = frame.tail(HEAD_ROWS), self.width - 1
            if _lost_cells(tail) or (last in numbers and _lost_digits(tail[last])):
                raise ValueError(
                    f"{self.text.name}, line {frame.index[-1]}: the file is cut short in the middle of a row, whose "
                    "last value is missing or incomplete. Copy or export it again. If it is whole, end its last line."
                )


def _lost_cells(rows: pd.DataFrame) -> bool:
    """Whether the last row stops before a column that all the others fill."""
    blank = (rows.apply(_blank) | rows.isin(["-"])).to_numpy()
    always = (~blank[:-1][~blank[:-1].all(axis=1)]).all(axis=0).nonzero()[0]
    return bool(len(always) and blank[-1, always[-1] :].all() and not blank[-1].all())


def _lost_digits(column: pd.Series) -> bool:
    """Whether the last value looks like the 6 of 641.8: small and whole, among numbers that are neither."""
    values = pd.to_numeric(column, errors="coerce").dropna().abs().to_numpy()
    whole = values == np.rint(values)
    return bool(len(values) > 2 and whole[-1] and whole[:-1].mean() < 0.2 and values[-1] < values[-2] / 5)


def _holds_numbers(values: pd.Series) -> pd.Series:
    return values.notna() if values.dtype.kind in "iuf" else values.map(lambda cell: is_number(str(cell))).astype(bool)


def _blank(values: pd.Series) -> pd.Series:
    return values.isna() | values.isin(["", "\x1a"])


def _whole(values: pd.Series) -> bool:
    if values.dtype.kind != "f":
        return values.dtype.kind == "i"
    numbers = values.to_numpy()
    return not (np.floor(numbers) < numbers).any() and not values.max() >= 2**53
