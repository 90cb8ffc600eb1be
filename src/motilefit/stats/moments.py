"""Moments of runs of values, where a run is a track or a draw. What has no data is NaN."""

import numpy as np

from .._jit import kernel, vectorised


@vectorised
def _sums(a: np.ndarray, b: np.ndarray, sums: np.ndarray) -> None:
    x = y = xx = yy = xy = 0.0
    for index in range(len(a)):
        u, v = np.float64(a[index]), np.float64(b[index])
        x, y, xx, yy, xy = x + u, y + v, xx + u * u, yy + v * v, xy + u * v
    sums[0], sums[1], sums[2], sums[3], sums[4], sums[5] = len(a), x, y, xx, yy, xy


@kernel
def paired_sums(a: np.ndarray, b: np.ndarray, starts: np.ndarray, lag: int) -> np.ndarray:
    """For each run, the count and Σa, Σb, Σa², Σb² and Σab, pairing `a` with `b` that many places later."""
    sums = np.empty((len(starts) - 1, 6))
    for run in range(len(sums)):
        start, count = starts[run], max(starts[run + 1] - starts[run] - lag, 0)
        _sums(a[start : start + count], b[start + lag : start + lag + count], sums[run])
    return sums


@kernel
def correlation(sums: np.ndarray, starts: np.ndarray, within: bool) -> np.ndarray:
    """Pearson's r for each run of rows of `paired_sums`: about the rows' own means, or about their joint mean."""
    result = np.empty(len(starts) - 1)
    for run in range(len(result)):
        n = a = b = aa = bb = ab = 0.0
        for row in range(starts[run], starts[run + 1]):
            count, x, y = sums[row, 0], sums[row, 1], sums[row, 2]
            centre = 1 / count if within and count > 0 else 0.0
            n, a, b = n + count, a + x * (not within), b + y * (not within)
            aa, bb = aa + sums[row, 3] - centre * x * x, bb + sums[row, 4] - centre * y * y
            ab += sums[row, 5] - centre * x * y
        result[run] = (ab - a * b / n) / np.sqrt((aa - a * a / n) * (bb - b * b / n))
    return result


@kernel
def between_tracks(sums: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """How the tracks' own means and SDs vary, for each run of rows of `paired_sums`. Tracks count by length.

    Returns the mean, SD and skewness of the tracks' means, the same of their SDs, and the correlation of the two.
    """
    result = np.empty((len(starts) - 1, 7))
    for run in range(len(result)):
        own = sums[starts[run] : starts[run + 1]]
        own = own[own[:, 0] > 2]
        count, mean = own[:, 0], own[:, 1] / own[:, 0]
        sd, weight = np.sqrt(np.maximum(own[:, 3] - count * mean**2, 0) / (count - 1)), count / count.sum()
        for first, values in ((0, mean), (3, sd)):
            centre = (weight * values).sum() if len(own) else np.nan
            values -= centre
            spread = np.sqrt((weight * values**2).sum()) if len(own) > 1 else np.nan
            values /= spread
            result[run, first], result[run, first + 1] = centre, spread
            result[run, first + 2] = (weight * values**3).sum() + 0 * spread
        result[run, 6] = (weight * mean * sd).sum() + 0 * result[run, 1]
    return result


@kernel
def moments_by_bin(values: np.ndarray, by: np.ndarray, starts: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """For each run, the mean and SD of `values` in each bin of `by`. Each run has its own inner edges."""
    result, sums = np.empty((len(starts) - 1, 2, edges.shape[1] + 1)), np.zeros((edges.shape[1] + 2, 3))
    for run in range(len(result)):
        own, keys = values[starts[run] : starts[run + 1]], by[starts[run] : starts[run + 1]]
        for edge in range(edges.shape[1] + 1):
            _sums_up_to(own, keys, edges[run, edge] if edge < edges.shape[1] else np.inf, sums[edge + 1])
            count, total, squares = sums[edge + 1] - sums[edge]
            result[run, 0, edge] = total / count
            result[run, 1, edge] = np.sqrt(max(squares / count - (total / count) ** 2, 0)) if count else np.nan
    return result


@vectorised
def _sums_up_to(values: np.ndarray, keys: np.ndarray, edge: float, sums: np.ndarray) -> None:
    count = total = squares = 0.0
    for index in range(len(values)):
        inside = np.float64(keys[index] <= edge)
        value = inside * values[index]
        count, total, squares = count + inside, total + value, squares + value * value
    sums[0], sums[1], sums[2] = count, total, squares
