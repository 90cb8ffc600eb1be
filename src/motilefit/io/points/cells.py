"""Turn a column of a table into numbers, times or labels, or say which cell is at fault."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from ...data.labels.names import is_escaped, natural_order, unescaped
from ...data.units import to_hours
from ..tables.numerals import is_ambiguous, is_missing, is_number, only_mark_shown, to_numbers
from ..tables.table import Table

_CLOCK = r"(\d+ days?,? )?\d+:\d\d:\d\d(\.\d+)?"
_DATE = r"\d{4}-\d\d-\d\d([ T].+)?"


def numbers(table: Table, values: pd.Series) -> np.ndarray:
    """Finite numbers, with NaN for those that are missing."""
    if values.dtype == np.int64:
        return values.to_numpy(float)
    if values.dtype.kind in "iuf":
        result = values.to_numpy(float, na_value=np.nan)
        bad = np.isinf(result)
    else:
        codes, distinct = pd.factorize(values.astype(object))
        written = np.array([isinstance(cell, str) for cell in distinct], bool)
        texts = list(distinct[written])
        read = np.empty(len(distinct))
        read[~written] = pd.to_numeric(distinct[~written], errors="coerce")
        read[written] = to_numbers(texts, _decimal(table, texts))
        faulty = ~np.isfinite(read)
        faulty[faulty] = [not is_missing(str(cell)) for cell in distinct[faulty]]
        result, bad = np.r_[read, np.nan][codes], np.r_[faulty, False][codes]  # an empty cell has the code -1
    if bad.any():
        raise _fault(table, values, int(bad.argmax()))
    return result


def spelled_out(table: Table, column: int) -> bool:
    """Whether a column's times carry their own unit, as 18 h, 00:01:30 and dates do."""
    first = next((cell for cell in table.head[column] if not is_missing(cell) and cell != "0"), "0")
    return not is_number(first) and not np.isnan(_minutes(first))


def minutes(table: Table, values: pd.Series) -> np.ndarray:
    """Times that are spelled out. Dates count from the earliest."""
    codes, distinct = pd.factorize(values)
    texts = [str(cell).strip() for cell in distinct]
    read = np.array([*map(_minutes, texts), np.nan])  # the last is for an empty cell, which has the code -1
    faulty = np.isnan(read) & [not is_missing(text) for text in (*texts, "")]
    if (bad := faulty[codes]).any():
        raise _fault(table, values, int(bad.argmax()), 'a time such as "18 h" or 01:30:00')
    dated = any(re.fullmatch(_DATE, text) for text in texts[:2])
    return read[codes] - (np.nanmin(read) if dated else 0)


def labels(table: Table, values: pd.Series, *, ids: bool) -> pd.Categorical:
    """Labels in natural order, as whole numbers if they all are.

    For `ids`, None, NA and a lone -1 are missing, and the categories may include numbers that are not used.
    """
    if ids and values.dtype == np.int64 and (low := values.min()) >= 0 and (high := values.max()) - low < len(values):
        return pd.Categorical.from_codes(values.to_numpy() - low, pd.RangeIndex(low, high + 1), validate=False)
    codes, distinct = pd.factorize(values)
    if distinct.dtype.kind in "iuf" and (distinct % 1 == 0).all():
        names = pd.Series(distinct.astype(np.int64), dtype="Int64")
    else:
        texts = pd.Series(np.asarray(distinct, object)).map(_tidied)
        texts = texts.mask(texts.map(is_missing) if ids else texts == "")
        names = _whole(table, texts) if ids else texts
    if names.dtype == "Int64":
        names = names.mask((names == -1) & ids & ((names < 0).sum() == 1))
        order = pd.Index(np.unique(names.dropna().to_numpy(np.int64)))
    else:
        names = names.map(unescaped, na_action="ignore")
        order = pd.Index(sorted(names.dropna().unique(), key=natural_order), dtype=object)
    return pd.Categorical.from_codes(np.r_[order.get_indexer(names), -1][codes], order, validate=False)


def _tidied(cell: object) -> str:
    text = str(cell)
    return text if is_escaped(text) else " ".join(text.split())


def _whole(table: Table, texts: pd.Series) -> pd.Series:
    """1.0 is track 1, but 007 and 1.10 are names."""
    present = texts.dropna()
    if present.str.fullmatch(r"0|-?[1-9]\d{0,17}").all():
        return present.astype(np.int64).astype("Int64").reindex(texts.index)
    read = to_numbers(present, _decimal(table, list(present)))
    if present.str.match(r"0\d").any() or not ((read % 1 == 0) & (abs(read) < 2**53)).all():
        return texts
    return pd.Series(read, present.index).astype("Int64").reindex(texts.index)


def _decimal(table: Table, texts: list[str]) -> str | None:
    return table.decimal or only_mark_shown([*texts, *table.head.to_numpy().ravel()])


def _minutes(text: str) -> float:
    if text == "0":  # the same in any unit
        return 0.0
    with suppress(ValueError):
        if re.fullmatch(_CLOCK, text):
            return pd.Timedelta(text).total_seconds() / 60
        if re.fullmatch(_DATE, text):
            return pd.Timestamp(text).timestamp() / 60
        return 60 * to_hours(text.replace(",", "."), "time", zero=True)
    return np.nan


def _fault(table: Table, values: pd.Series, row: int, expected: str = "a finite number") -> ValueError:
    cell, label = str(values.iloc[row]).strip(), table.label(values.name)
    start = f"{table.place(values.index[row])}: {label} is '{cell[:80]}'"
    if is_ambiguous(cell, ","):
        return ValueError(
            f"{start}, and the table does not show whether a comma marks decimals or thousands. Save it with one "
            "decimal mark and no thousands separators."
        )
    if re.fullmatch(r"\d+:\d\d", cell):
        return ValueError(f"{start}, which could be hours or minutes. Write times in full, as in 01:30:00.")
    if label == f"'{cell}'":
        return ValueError(f"{start}, so a second table starts here. Give each a file, or add a column for the movie.")
    return ValueError(f"{start}, which is not {expected}. Correct it, or delete the row.")
