"""Tell whether code still gives the results that were stored, by computing a few of them again."""

import numpy as np

_EVENLY_SPACED = 8
_TOLERANCE = 1e-6  # the last digits may differ between processors


def spanning_rows(values: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` rows that span the values. An edit such as a new threshold changes only some of their range.

    They are the rows that hold the least and the greatest value of each column, and a few that are evenly spaced.
    """
    ends = [np.fmin.reduce(values), np.fmax.reduce(values)]
    extremes = np.column_stack([(values == end).argmax(axis=0) for end in ends])
    spaced = np.linspace(0, len(values) - 1, min(_EVENLY_SPACED, most // 2)).astype(int)
    # A user's own statistics usually come last, so the last columns are the first to be served.
    wanted = dict.fromkeys([*spaced.tolist(), *extremes[::-1].ravel().tolist()])
    return np.array(list(wanted)[:most], int)


def agree(found: np.ndarray, stored: np.ndarray) -> np.ndarray:
    """Which values of two matrices are the same, but for rounding."""
    typical = np.median(np.nan_to_num(abs(stored), posinf=0), axis=0)
    return np.isclose(found, stored, rtol=_TOLERANCE, atol=_TOLERANCE * typical, equal_nan=True)
