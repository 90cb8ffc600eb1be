"""Moments of runs of values, where a run is a track or a draw. What has no data is NaN."""

import numpy as np

from .._arrays import empty
from .._jit import inlined, kernel, vectorised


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
    sums = empty((len(starts) - 1, 6), np.float64)
    for run in range(len(sums)):
        start, count = starts[run], max(starts[run + 1] - starts[run] - lag, 0)
        _sums(a[start : start + count], b[start + lag : start + lag + count], sums[run])
    return sums


@kernel
def correlation(sums: np.ndarray, starts: np.ndarray, within: bool) -> np.ndarray:
    """Pearson's r for each run of rows of `paired_sums`: about the rows' own means, or about their joint mean."""
    result = empty(len(starts) - 1, np.float64)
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
    result, tracks = empty((len(starts) - 1, 7), np.float64), empty((3, len(sums)), np.float64)
    for run in range(len(result)):
        count = 0
        for row in range(starts[run], starts[run + 1]):
            length, mean = sums[row, 0], sums[row, 1] / sums[row, 0]
            if length > 2:
                sd = np.sqrt(max(sums[row, 3] - length * mean * mean, 0.0) / (length - 1))
                tracks[0, count], tracks[1, count], tracks[2, count], count = length, mean, sd, count + 1
        lengths, means, sds = tracks[0, :count], tracks[1, :count], tracks[2, :count]
        _standardise(means, lengths, result[run, :3])
        _standardise(sds, lengths, result[run, 3:])
        products = total = 0.0
        for track in range(count):
            products, total = products + lengths[track] * means[track] * sds[track], total + lengths[track]
        result[run, 6] = products / total
    return result


@inlined
def _standardise(values: np.ndarray, weights: np.ndarray, moments: np.ndarray) -> None:
    """Write down the weighted mean, SD and skewness of the values, and turn them into z-scores."""
    total = first = second = third = 0.0
    for index in range(len(values)):
        total, first = total + weights[index], first + weights[index] * values[index]
    for index in range(len(values)):
        values[index] = apart = values[index] - first / total
        second, third = second + weights[index] * apart * apart, third + weights[index] * apart * apart * apart
    sd = np.sqrt(second / total) if len(values) > 1 else np.nan
    for index in range(len(values)):
        values[index] /= sd
    moments[0], moments[1], moments[2] = first / total, sd, third / total / (sd * sd * sd)


@kernel
def moments_by_bin(values: np.ndarray, by: np.ndarray, starts: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """For each run, the mean and SD of `values` in each bin of `by`. Each run has its own inner edges."""
    result = empty((len(starts) - 1, 2, edges.shape[1] + 1), np.float64)
    for run in range(len(result)):
        own, keys = values[starts[run] : starts[run + 1]], by[starts[run] : starts[run + 1]]
        sums = 0.0, 0.0, 0.0
        for edge in range(edges.shape[1] + 1):
            before, sums = sums, _sums_up_to(own, keys, edges[run, edge] if edge < edges.shape[1] else np.inf)
            count, total, squares = sums[0] - before[0], sums[1] - before[1], sums[2] - before[2]
            result[run, 0, edge] = total / count
            result[run, 1, edge] = np.sqrt(max(squares / count - (total / count) ** 2, 0.0)) if count else np.nan
    return result


@vectorised
def _sums_up_to(values: np.ndarray, keys: np.ndarray, edge: float) -> tuple[float, float, float]:
    count = total = squares = 0.0
    for index in range(len(values)):
        inside = np.float64(keys[index] <= edge)
        value = inside * values[index]
        count, total, squares = count + inside, total + value, squares + value * value
    return count, total, squares
