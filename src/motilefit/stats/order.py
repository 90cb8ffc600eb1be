"""Quantiles without a full sort, which would be a third of the cost of a walk's statistics."""

import numpy as np

from .._jit import kernel

_VALUES_A_BIN = 4


@kernel
def quantiles(values: np.ndarray, starts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """NumPy's quantiles of each run of values, leaving out NaN."""
    result = np.full((len(starts) - 1, len(shares)), np.nan)
    for run in range(len(result)):
        own = values[starts[run] : starts[run + 1]]
        known = len(own) - np.isnan(own).sum()
        if known > 0:
            places = shares * (known - 1)
            below = places.astype(np.int64)
            ranks = np.concatenate((below, np.minimum(below + 1, known - 1)))
            found = at_ranks(own if known == len(own) else own[~np.isnan(own)], ranks)
            lower, upper = found[: len(shares)], found[len(shares) :]
            result[run] = lower + places % 1 * (upper - lower)
    return result


@kernel
def at_ranks(values: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """`np.sort(values)[ranks]`. A histogram shows which bins hold those ranks, and only their values are sorted."""
    low, high, bins = values[0], values[0], len(values) // _VALUES_A_BIN + 1
    for value in values:
        low, high = min(low, value), max(high, value)
    if not 0 < np.float64(high) - low < np.inf:
        return np.sort(values)[ranks]
    scale, bin_of, counts = (
        (bins - 1) / (np.float64(high) - low),
        np.empty(len(values), np.uint32),
        np.zeros(bins, "i8"),
    )
    for index in range(len(values)):
        bin_of[index] = np.int32((np.float64(values[index]) - low) * scale)
    for each in bin_of:
        counts[each] += 1
    ends = counts.cumsum()
    holders = np.searchsorted(ends, ranks, side="right")
    wanted = np.zeros(bins, np.bool_)
    wanted[holders] = True
    kept, filled = np.empty_like(values), 0
    for index in range(len(values)):
        kept[np.uint64(filled)] = values[index]
        filled += wanted[bin_of[index]]
    skipped = (counts * ~wanted).cumsum()
    return np.sort(kept[:filled])[ranks - skipped[holders]]
