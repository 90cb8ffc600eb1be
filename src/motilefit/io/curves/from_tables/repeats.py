"""Rows of one well that share a time: copies, or repeats of the experiment that were stacked in one table."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ..readings import Import


def runs_of(
    rows: np.ndarray, clock: np.ndarray, values: np.ndarray, place: Callable[[int], str], source: Import
) -> list[np.ndarray]:
    """A well's rows, as one run or as several, in none of which a time comes twice.

    `clock` has a row for each of the table's, with its time and, in a profile, its position.
    """
    if not _has_ties(clock[rows]):
        return [rows]
    cells = pd.DataFrame(np.hstack([clock[rows], values[rows]]))
    codes = pd.factorize(pd.util.hash_pandas_object(cells, index=False))[0]
    fresh = np.r_[True, codes[1:] != codes[:-1]]
    runs = _stacked(rows[fresh], clock)
    # The first rows of two repeats may well be equal, as a relative wound density of 0 is, but not all their rows.
    runs = list({values[run].tobytes(): run for run in runs}.values())
    if len(runs) < 2 or any(set(codes[np.isin(rows, run)]) <= set(codes[np.isin(rows, runs[0])]) for run in runs[1:]):
        runs = [rows[~cells.duplicated().to_numpy()]]
    if len(runs) == 1 and _has_ties(clock[runs[0]]):
        again = runs[0][pd.DataFrame(clock[runs[0]]).duplicated().to_numpy().argmax()]
        raise ValueError(
            f"{place(again)}: this well already has other values at {clock[again, 0]:g} h. Delete one of the rows. If "
            'they are different wells, add a column called well or replicate, or name it with columns={"well": ...}.'
        )
    source.dropped["rows repeated exactly"] += len(rows) - sum(map(len, runs))
    return runs


def _has_ties(clock: np.ndarray) -> bool:
    ordered = clock[np.lexsort(clock.T)]
    return bool((ordered[1:] == ordered[:-1]).all(axis=1).any())


def _stacked(rows: np.ndarray, clock: np.ndarray) -> list[np.ndarray]:
    """The runs between the places where time starts again, or none if the rows are not in that order."""
    time = clock[rows, 0]
    steps = np.diff(time) * (np.sign(np.sign(np.diff(time)).sum()) or 1)
    starts = np.flatnonzero(steps < 0) + 1
    runs = np.split(rows, starts)
    spans = [np.ptp(clock[run, 0]) for run in runs]
    return [] if min(spans) < 0.4 * np.ptp(time) or any(_has_ties(clock[run]) for run in runs) else runs
