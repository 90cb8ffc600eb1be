"""The two-sample Kolmogorov-Smirnov distance."""

import numpy as np

from .._arrays import zeros
from .._jit import inlined, kernel
from .order import bin_layout, count_below, in_bins

_VALUES_A_BIN = 16


@kernel
def ks_distance(many: np.ndarray, few: np.ndarray) -> float:
    """The largest gap between the distribution functions of two sorted samples. NaN if either is empty."""
    if len(many) == 0 or len(few) == 0:
        return np.nan
    return _widest_gap(many, few, 0, 0, 1 / len(many), 1 / len(few))


def ks_distance_of_unsorted(sample: np.ndarray, other: np.ndarray) -> float:
    """`ks_distance`, where `sample` is in any order and its NaN are left out. `other` is sorted.

    Histograms give the gap at the edges of their bins, and a limit to it within each. Only the few bins in which it
    could be wider than at any edge are then sorted and searched.
    """
    if len(other) == 0:
        return np.nan
    kept, below, wanted, at_edges = _narrow_down(sample, other)
    kept.sort()
    return float(_search_bins(kept, other, below, wanted, at_edges))


@inlined
def _widest_gap(many: np.ndarray, few: np.ndarray, many_below: int, few_below: int, each: float, step: float) -> float:
    """The largest gap within a stretch of two samples, whose values count for `each` and `step` of the whole.

    Between two values of `few` its own function is flat, so the gap is largest just below or at one of them.
    """
    widest, passed, index = 0.0, 0, 0
    while index < len(few):
        value = few[np.uint64(index)]
        while passed + 8 <= len(many) and many[np.uint64(passed + 7)] < value:
            passed += 8
        below = 0
        for ahead in range(np.uint64(passed), np.uint64(min(passed + 8, len(many)))):
            below += many[ahead] < value
        passed += below
        widest = max(widest, abs((many_below + passed) * each - (few_below + index) * step))
        while passed < len(many) and many[np.uint64(passed)] == value:
            passed += 1
        while index < len(few) and few[np.uint64(index)] == value:
            index += 1
        widest = max(widest, abs((many_below + passed) * each - (few_below + index) * step))
    return widest


@kernel
def _narrow_down(sample: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The values in the bins to be searched, each sample's count below each edge, those bins, and the edges' gap."""
    bins = len(other) // _VALUES_A_BIN + 1
    low, scale = bin_layout(np.float64(other[0]), np.float64(other[99 * len(other) // 100]), bins)  # but for the tail
    below, wanted = zeros((2, bins + 2), np.int64), zeros(bins + 1, np.bool_)
    bin_of = count_below(sample, low, scale, below[0])
    count_below(other, low, scale, below[1])
    each, step, widest = 1 / below[0, bins], 1 / len(other), 0.0
    for edge in range(bins):
        widest = max(widest, abs(below[0, edge] * each - below[1, edge] * step))
    for edge in range(bins):
        above, under = (
            below[0, edge + 1] * each - below[1, edge] * step,
            below[1, edge + 1] * step - below[0, edge] * each,
        )
        wanted[edge] = max(above, under) > widest
    return in_bins(sample, bin_of, wanted), below, wanted, widest


@kernel
def _search_bins(kept: np.ndarray, other: np.ndarray, below: np.ndarray, wanted: np.ndarray, widest: float) -> float:
    known, start = below[0, -2], 0
    for edge in range(len(wanted)):
        if wanted[edge]:
            stop, few = start + below[0, edge + 1] - below[0, edge], other[below[1, edge] : below[1, edge + 1]]
            gap = _widest_gap(kept[start:stop], few, below[0, edge], below[1, edge], 1 / known, 1 / len(other))
            widest, start = max(widest, gap), stop
    return widest if known else np.nan
