"""Quantiles without a full sort, which would be a third of the cost of a walk's statistics."""

import numpy as np

from .._arrays import empty, zeros
from .._jit import inlined, kernel

_VALUES_A_BIN = 4


@kernel
def quantiles(values: np.ndarray, starts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """NumPy's quantiles of each run of values, leaving out NaN."""
    result, ranks = empty((len(starts) - 1, len(shares)), np.float64), empty(2 * len(shares), np.int64)
    for run in range(len(result)):
        own, known = values[starts[run] : starts[run + 1]], 0
        for index in range(len(own)):
            known += own[index] == own[index]
        for index in range(len(shares)):
            ranks[2 * index] = below = int(shares[index] * (known - 1))
            ranks[2 * index + 1] = min(below + 1, known - 1)
        found = at_ranks(own, ranks)
        for index in range(len(shares)):
            lower, upper = found[2 * index], found[2 * index + 1]
            result[run, index] = lower + (shares[index] * (known - 1) - ranks[2 * index]) * (upper - lower)
    return result


@kernel
def medians(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The median of each run of values, or NaN for an empty run."""
    result, shuffled = empty(len(starts) - 1, np.float64), values.copy()
    for run in range(len(result)):
        own = shuffled[starts[run] : starts[run + 1]]
        result[run] = (_select(own, (len(own) - 1) // 2) + _select(own, len(own) // 2)) / 2 if len(own) else np.nan
    return result


@kernel
def at_ranks(values: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """`np.sort(values)[ranks]`, or NaN if there are no other values.

    A histogram shows which bins hold those ranks, and only their values are searched.
    """
    low, high, bins = np.inf, -np.inf, len(values) // _VALUES_A_BIN + 1
    for index in range(len(values)):
        low, high = values[index] if values[index] < low else low, values[index] if values[index] > high else high
    low, scale = bin_layout(low, high, bins)
    below, wanted, found = zeros(bins + 2, np.int64), zeros(bins + 1, np.bool_), empty(len(ranks), values.dtype)
    bin_of, holders = count_below(values, low, scale, below), empty(len(ranks), np.int64)
    if below[bins] == 0:
        found[:] = np.nan
        return found
    holder, left_out = 0, 0
    for index in range(len(ranks)):
        holder = 0 if ranks[index] < below[holder] else holder
        while below[holder + 1] <= ranks[index]:
            holder += 1
        wanted[holder], holders[index] = True, holder
    for edge in range(bins):  # from here on, `below` counts only the values that are left out
        count = below[edge + 1] - below[edge]
        below[edge], left_out = left_out, left_out + (0 if wanted[edge] else count)
    kept = in_bins(values, bin_of, wanted)
    for index in range(len(ranks)):
        found[index] = _select(kept, ranks[index] - below[holders[index]])
    return found


@inlined
def bin_layout(low: float, high: float, bins: int) -> tuple[float, float]:
    """The `low` and `scale` for `count_below`. Any will do if the span is nil or infinite."""
    return (low, bins / (high - low)) if 1e-100 < high - low < 1e100 else (0.0, 1.0)


@kernel
def count_below(values: np.ndarray, low: float, scale: float, below: np.ndarray) -> np.ndarray:
    """Count the values below each edge of bins that are 1 / `scale` wide, and return each value's bin.

    `below` starts as zeros. The first and last bins are open, and NaN has one more after them.
    """
    bin_of, last = empty(len(values), np.uint32), len(below) - 3.0
    for index in range(len(values)):
        place = (np.float64(values[index]) - low) * scale
        inside = place if place > 0 else 0.0
        bin_of[index] = np.int32((inside if inside < last else last) if values[index] == values[index] else last + 1)
    counts, total = below[1:], 0
    for index in range(len(values)):
        counts[bin_of[index]] += 1
    for edge in range(len(below)):
        below[edge] = total = total + below[edge]
    return bin_of


@kernel
def in_bins(values: np.ndarray, bin_of: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """`values[wanted[bin_of]]`, without a branch."""
    kept, count = empty(len(values), values.dtype), 0
    for index in range(len(values)):
        kept[np.uint64(count)] = values[index]
        count += wanted[bin_of[index]]
    return kept[:count]


@inlined
def _select(values: np.ndarray, rank: int) -> float:
    """The value of this rank, by Hoare's quickselect, which reorders them."""
    low, high = 0, len(values) - 1
    while low < high:
        pivot, left, right = values[rank], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while pivot < values[right]:
                right -= 1
            if left <= right:
                values[left], values[right], left, right = values[right], values[left], left + 1, right - 1
        low, high = left if right < rank else low, right if rank < left else high
    return values[rank]
