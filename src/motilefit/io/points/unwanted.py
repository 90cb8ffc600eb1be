"""Leave out the rows of a table that are not observations of cells, and count them."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from ..columns import matching
from ..formats import COMMON_FLAGS
from ..tables.delimited_body import COMMENT
from ..tables.numerals import is_missing, is_number
from ..tables.table import cell_text
from .roles import Roles

_SUMMARIES = {"total", "totals", "sum", "mean", "average", "median", "sd", "min", "max"}


def without_unwanted(roles: Roles, frame: pd.DataFrame, dropped: Counter[str]) -> pd.DataFrame:
    """The rows that are neither totals, nor commented out, nor marked as rejected by the program that wrote them."""
    frame = without_summaries(frame, dropped)
    frame = _without_commented(roles, frame, dropped)
    return _without_flagged(roles, frame, dropped)


def without_summaries(frame: pd.DataFrame, dropped: Counter[str]) -> pd.DataFrame:
    """Spreadsheets put totals under a table, and ImageJ's Summarize adds Mean, SD, Min and Max."""
    if all(dtype.kind in "iuf" for dtype in frame.dtypes.iloc[:2]):
        return frame
    tail = frame.iloc[-8:, :2].astype(object).map(lambda cell: str(cell).strip(" :").lower() in _SUMMARIES)
    marked = tail.any(axis=1).to_numpy()
    if not marked.any() or frame.iloc[:-8, :2].isin(frame.iloc[-8:, :2].to_numpy()[tail.to_numpy()]).any(axis=None):
        return frame
    if frame.iloc[-8:, :2].where(tail).stack().dropna().duplicated().any():  # a track or well of that name
        return frame
    dropped["rows of totals or means"] += int(marked.sum())
    return frame[np.r_[np.ones(len(frame) - len(marked), bool), ~marked]]


def _without_commented(roles: Roles, frame: pd.DataFrame, dropped: Counter[str]) -> pd.DataFrame:
    """In a first column of numbers, a # takes the row out. In a column of names, it is part of the name."""
    if frame[0].dtype.kind in "iuf" or 0 in [column.number for column in roles.all("movie")]:
        return frame
    starts = [cell for cell in roles.table.head[0] if not (is_missing(cell) or "#" in cell)]
    if not starts or not all(map(is_number, starts)):
        return frame
    commented = _where(frame[0], re.compile(COMMENT, re.IGNORECASE).match)
    dropped["rows commented out with #"] += int(commented.sum())
    return frame[~commented]


def _without_flagged(roles: Roles, frame: pd.DataFrame, dropped: Counter[str]) -> pd.DataFrame:
    table = roles.table
    for flag in (*roles.format.flags, *COMMON_FLAGS):
        for number in matching(table.headings, "flag", flag.heading):
            marked = _where(frame[number], re.compile(flag.value).fullmatch)
            if flag.tracked_only and marked.any() and (track := roles.find("track")):
                marked &= ~_where(frame[track.number], is_missing)
            if marked.all():
                raise ValueError(
                    f"{table.name} has only {flag.reason} (see {table.label(number)}). Export the cells that were "
                    "kept, or delete that column if these are the cells that you want."
                )
            if marked.any():
                dropped[flag.reason] += int(marked.sum())
                frame = frame[~marked]
    return frame


def _where(values: pd.Series, test: Callable[[str], object]) -> np.ndarray:
    """Which cells pass a test of their text in lower case. Each distinct value is tested once."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False, size_hint=64)
    return np.array([bool(test(cell_text(cell).strip().lower())) for cell in distinct], bool)[codes]
