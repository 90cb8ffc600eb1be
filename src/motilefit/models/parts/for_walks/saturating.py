"""A factor on speed that is lognormal under a soft ceiling: 1 / (c + (1 − c) exp(−s z)), for a standard normal z.

With the saturation c near 0 it is lognormal, and s is the SD of its log. With c near 1 it is mostly at the ceiling, and
sometimes far below, as real speeds are.
"""

import numpy as np

from ...._jit import inlined
from ...ranges import Parameter
from ...vector_math import F, exp

SPREAD = Parameter(0, 3, possible=(0, 5), widest=(0, 5))
SATURATION = Parameter(0.05, 0.95, possible=(0.01, 1))
#: The nodes and weights of a mean over z.
SCORES = np.linspace(-5, 5, 21)
WEIGHTS = np.exp(-(SCORES**2) / 2) / np.exp(-(SCORES**2) / 2).sum()


@inlined
def level(score: F, spread: F, saturation: F) -> F:
    return F(1) / (saturation + (F(1) - saturation) * exp(-spread * score))


@inlined
def mean_level(spread: F, saturation: F) -> F:
    total = 0.0
    for node in range(len(SCORES)):
        total += WEIGHTS[node] * level(F(SCORES[node]), spread, saturation)
    return F(total)


def levels(spread: np.ndarray, saturation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The factor at each of `SCORES`, along a new last axis, and its mean."""
    values = 1 / (saturation[..., None] + (1 - saturation[..., None]) * np.exp(-spread[..., None] * SCORES))
    return values, (values * WEIGHTS).sum(axis=-1, keepdims=True)
