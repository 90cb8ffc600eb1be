"""The two-sample Kolmogorov-Smirnov distance."""

import numpy as np

from .._jit import kernel


@kernel
def ks_distance(many: np.ndarray, few: np.ndarray) -> float:
    """The largest gap between the distribution functions of two sorted samples. NaN if either is empty.

    Between two values of `few` its own function is flat, so the gap is largest just below or at one of them.
    """
    if len(many) == 0 or len(few) == 0:
        return np.nan
    widest, passed, index, each, step = 0.0, 0, 0, 1 / len(many), 1 / len(few)
    while index < len(few):
        value = few[np.uint64(index)]
        while passed + 8 <= len(many) and many[np.uint64(passed + 7)] < value:
            passed += 8
        below = 0
        for ahead in range(np.uint64(passed), np.uint64(min(passed + 8, len(many)))):
            below += many[ahead] < value
        passed += below
        widest = max(widest, abs(passed * each - index * step))
        while passed < len(many) and many[np.uint64(passed)] == value:
            passed += 1
        while index < len(few) and few[np.uint64(index)] == value:
            index += 1
        widest = max(widest, abs(passed * each - index * step))
    return widest
