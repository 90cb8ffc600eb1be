"""The distance of Parker et al. (2018) on plain arrays: each element in units of its MAD over the prior."""

from collections.abc import Sequence

import numpy as np

_MAD_PER_MEAN_DEVIATION = 0.8453  # for a normal distribution


def mad_scales(rows: np.ndarray) -> np.ndarray:
    """Each column's median absolute deviation, over the rows where it is defined.

    A count that is usually 0 has a MAD of 0, and yet may be informative. It is scaled by its mean absolute
    deviation instead. A column that never varies cannot rank simulations, and gets an infinite scale.
    """
    scales = np.full(rows.shape[1], np.inf)
    for index, column in enumerate(rows.T):
        if len(values := column[np.isfinite(column)]):
            deviations = abs(values - np.median(values))
            deviations[deviations <= 1e-14 * abs(values)] = 0  # rounding is not variation
            scales[index] = np.median(deviations) or _MAD_PER_MEAN_DEVIATION * deviations.mean() or np.inf
    return scales


def mad_units(values: np.ndarray, columns: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """The units of some columns of a table in which the distance is Euclidean. Their statistics have these `sizes`."""
    scales = np.concatenate([mad_scales(values[:, [column]]) for column in columns])
    return scales * np.sqrt(np.repeat(sizes, sizes))


def mad_distances(rows: np.ndarray, observed: np.ndarray, scales: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """The root of the sum, over statistics of these `sizes`, of the mean squared scaled difference.

    An element that is undefined in the data is left out. A row that is undefined where the data are not
    cannot have produced them, so it is infinitely far away.
    """
    known = np.isfinite(observed)
    owner = np.repeat(np.arange(len(sizes)), sizes)[known]
    values = rows[:, known]
    defined = np.isfinite(values)
    squares = (np.where(defined, values - observed[known], 0) / scales[known]) ** 2 / np.bincount(owner)[owner]
    return np.where(defined.all(axis=1), np.sqrt(squares.sum(axis=1)), np.inf)
