"""Sort one movie's points into unbranched tracks."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .rows import Points


def in_order(points: Points, clock: str) -> Points:
    """The points by track and then by `clock` ("frame" or "time"), with one for each track at each time.

    A row that is repeated exactly counts once. A track that is in two places has divided, and nothing in a table
    tells the daughters apart, so it is kept up to there.
    """
    track, when = points.rows["track"].array.codes, points.rows[clock].to_numpy()
    if (track[1:] >= track[:-1]).all() and ((when[1:] > when[:-1]) | (track[1:] != track[:-1])).all():
        return points
    rows, key = _sorted(points.rows, clock)
    points = replace(points, rows=rows)
    if (tied := _tied(key)).any():
        copies = np.zeros(len(key), bool)
        copies[tied] = points.rows[tied].duplicated().to_numpy()
        points, key = points.without(copies, "rows repeated exactly"), key[~copies]
        if (tied := _tied(key)).any():
            points = _until_division(points, tied, clock)
    return points


def _sorted(rows: pd.DataFrame, clock: str) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows in order, and a key that is equal for those with one track and time.

    With each row's number in the low bits of its key, a plain sort does for `argsort`, at a third of the cost.
    """
    tick, ticks = pd.factorize(rows[clock].to_numpy(), size_hint=1024)
    track, row_bits, tick_bits = rows["track"].array, len(rows).bit_length(), len(ticks).bit_length()
    key = np.left_shift(track.codes, tick_bits, dtype=np.int64)
    key |= ticks.argsort().argsort()[tick]
    if len(track.categories) << tick_bits << row_bits < 2**63:
        key <<= row_bits
        key |= np.arange(len(rows))
        key.sort()
        order = np.bitwise_and(key, (1 << row_bits) - 1, out=tick)
        key >>= row_bits
    else:
        order = key.argsort(kind="stable")
        key = key[order]

    def column(role: str) -> Any:
        """The track and the time are read back from the key, which is cheaper than fetching them from all over."""
        if role == "track":
            return pd.Categorical.from_codes(key >> tick_bits, dtype=track.dtype, validate=False)
        if role == clock:
            return np.sort(ticks)[key & (1 << tick_bits) - 1]
        return rows[role].array.take(order) if role == "movie" else rows[role].to_numpy().take(order, mode="clip")

    with ThreadPoolExecutor() as pool:
        columns, index = pool.map(column, rows), rows.index.take(order)
    return pd.DataFrame(dict(zip(rows, columns, strict=True)), index=index, copy=False), key


def _tied(key: np.ndarray) -> np.ndarray:
    same = key[1:] == key[:-1]
    return np.r_[same, False] | np.r_[False, same]


def _until_division(points: Points, tied: np.ndarray, clock: str) -> Points:
    track = points.rows["track"].array.codes
    by_track = pd.Series(tied).groupby(track)
    after = by_track.cummax().to_numpy()
    if not points.format.lineages:
        # A division follows a stretch of one cell, and its daughters last or end the track. Else, ids are at fault.
        repeats = by_track.transform("sum").to_numpy()
        odd = tied & (by_track.transform("first").to_numpy() | ((repeats < 4) & ~by_track.transform("last").to_numpy()))
        if by_track.any().sum() > max(2, by_track.ngroups / 2):  # most ids are used twice, as in pooled movies
            odd = tied
        if odd.any():
            first = int(odd.argmax())
            one, other = sorted(points.rows.index[first : first + 2], key=str)
            raise ValueError(
                f"{points.table.place(one)}: track {points.rows['track'].iloc[first]} is in two places at {clock} "
                f"{points.rows[clock].iloc[first]:g}, which is repeated in {points.table.row_word} {other}. Give each "
                "cell, and each daughter, a track of its own. If the table pools movies, name their column with "
                'columns={"movie": ...}.'
            )
    points.dropped["tracks that have two cells from their start"] += int(by_track.first().sum())
    return points.without(after, "points after a division or merge, where the file does not tell the cells apart")
