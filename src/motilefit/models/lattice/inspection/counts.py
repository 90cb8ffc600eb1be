"""What the numbers of cells in real wells say before any fit: whether cells die, and how well they were counted."""

import math
from collections import defaultdict

import numpy as np
from scipy.special import chdtri

from ....data.assay import Assay
from ....data.packing import is_on_a_lattice
from ....data.wells import Snapshot

#: The SD of the log of a count is taken to be at most this, and more scatter to be real.
_MOST_ERROR = 0.05
#: In wells that hardly grow, the cells that cross the edges of the view change the count by about this much.
_ERROR_OF_STILL_WELLS, _HARDLY_GROWN = 0.02, 0.1
_CHANCE_OF_SCATTER = 0.05
#: Counts fall if a condition's drop by this many standard errors, or if one well loses this share of its cells.
_FALL_IN_ERRORS, _FALL_OF_ONE_WELL = 3.0, 0.25
_USUAL_CHANGE = 0.04  # the SD of the log ratio of two counts, where too few wells show it


def counts_fall(observed: Assay) -> bool:
    """Whether any wells lose more cells between two images than miscounts would explain."""
    for logs in _log_counts(observed):
        earlier, later = np.triu_indices(logs.shape[1], 1)
        falls = logs[:, earlier] - logs[:, later]
        scatter = falls.std(axis=0, ddof=1) if len(logs) > 1 else 0.0
        error = np.maximum(scatter, _USUAL_CHANGE) / math.sqrt(len(logs))
        if (falls.mean(axis=0) > _FALL_IN_ERRORS * error).any() or falls.max() > -math.log1p(-_FALL_OF_ONE_WELL):
            return True
    return False


def net_rates(observed: Assay) -> tuple[float, float]:
    """The fastest fall and the fastest rise, in 1/h, of any well's count from its first image to its last."""
    spans = [(well.initial, well.final) for well in observed.wells]
    rates = [(_log_count(last) - _log_count(first)) / (last.time - first.time) for first, last in spans]
    return max(-min(rates), 0), max(*rates, 0)


def counting_error_of(observed: Assay) -> float:
    """The SD of the log of a count, from the scatter between like wells that chance births and deaths do not explain.

    With three images or more, each well's own rate of growth is taken out first. With two, a miscount looks just like
    another rate, and it is taken for a miscount up to 5%. Wells that show no such scatter get 0. A well with
    no other like it can show nothing, and no spread between wells would absorb its miscounts, so it gets the 5%,
    unless it is plainly simulated.
    """
    groups = _log_counts(observed)
    squares, by_chance, freedom = np.sum([_scatter(logs) for logs in groups], axis=0)
    if not freedom and not is_on_a_lattice(observed):
        return _MOST_ERROR
    shown = freedom > 0 and squares > by_chance * chdtri(freedom, _CHANCE_OF_SCATTER) / freedom
    error = math.sqrt((squares - by_chance) / freedom) if shown else 0.0
    if any(abs(np.median(logs[:, -1] - logs[:, 0])) < _HARDLY_GROWN and np.diff(logs).any() for logs in groups):
        error = max(error, _ERROR_OF_STILL_WELLS)
    return round(min(error, _MOST_ERROR), 4)


def _scatter(logs: np.ndarray) -> tuple[float, float, float]:
    """The sum of squares, what chance gives of it, and its degrees of freedom."""
    wells, images = logs.shape
    trends = np.column_stack([np.ones(images), logs.mean(axis=0)])[:, : 1 if images == 2 else 2]
    residual = np.eye(images) - trends @ np.linalg.pinv(trends)
    # A pure birth or death process adds this variance to the log count from each image to the next.
    added = np.r_[0, abs(np.diff(np.exp(-logs))).mean(axis=0).cumsum()]
    by_chance = (wells - 1) * np.trace(residual @ np.minimum.outer(added, added))
    freedom = (wells - 1) * round(np.trace(residual))
    squares = (((logs - logs.mean(axis=0)) @ residual) ** 2).sum()
    return squares, by_chance, freedom


def _log_counts(observed: Assay) -> list[np.ndarray]:
    """By (well, image), for each set of wells that have the same times and the same treatment."""
    labels = observed.labels.drop(columns="replicate", errors="ignore").astype(str).to_numpy()
    groups = defaultdict(list)
    for well, own in zip(observed.wells, labels, strict=True):
        times = tuple(round(image.time, 1) for image in well.snapshots)
        groups[times, *own].append([_log_count(image) for image in well.snapshots])
    return [np.array(logs) for logs in groups.values()]


def _log_count(image: Snapshot) -> float:
    return math.log(max(len(image.x), 0.5))
