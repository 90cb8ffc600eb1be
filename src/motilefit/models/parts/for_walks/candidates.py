"""The parts that are worth weighing for a set of tracks. Those that the positions rule out are not tried."""

import numpy as np

from ....data.motion.steps import Steps
from ....data.tracks import Tracks
from ...walks.faces import pinned_share
from ..base import Part
from ..jitter import Jitter
from .activity import Activity, Pauses
from .alignment import Alignment
from .bias import ActiveDrift, Bias
from .by_hand import StillMarks, WholePixels
from .depth import FlatZ, StackEnds, ZJitter
from .differences import CellDifferences
from .steady_speed import SteadySpeed
from .wobble import Wobble
from .wrong_links import WrongLinks

WALK_PARTS = (
    *(CellDifferences, Activity, Pauses, SteadySpeed, Bias, ActiveDrift, Wobble, Alignment, FlatZ),
    *(Jitter, ZJitter, WrongLinks, StackEnds, StillMarks, WholePixels),
)
_CLEAR = 4.0  # standard errors
_FEWEST_STILL = 0.02  # of the steps
_FINEST_GRID = 0.1  # of the mean step. Finer rounding changes nothing that matters.
_PLACES = 21  # along a side of the grid on which a point of attraction is sought


def candidates(tracks: Tracks) -> list[Part]:
    steps = np.vstack([Steps.of(movie).vector for movie in tracks.movies])
    parts: list[Part] = [
        Jitter(),
        CellDifferences(),
        Activity(),
        Pauses(),
        SteadySpeed(),
        Wobble(),
        Alignment(),
        WrongLinks(),
        Bias(),
    ]
    starts, ends = (tracks.batch.position[:2, points].T for points in (tracks.batch.spans - (0, 1)).T)
    if (point := _point_of_attraction(starts, ends)) is not None:
        parts.append(Bias(towards=point))
    if point is not None or np.linalg.norm(_standard_scores(ends - starts)) > _CLEAR:
        parts.append(ActiveDrift())
    if tracks.dimensions == 3:
        parts += [FlatZ(), ZJitter(), *([StackEnds()] if pinned_share(tracks.movies) else [])]
    if any(grid := [_grid(along) for along in steps.T]):
        parts.append(WholePixels(grid))
    if _marks_stay(np.linalg.norm(steps, axis=1), on_a_grid=all(grid[:2])):
        parts.append(StillMarks())
    return parts


def _marks_stay(lengths: np.ndarray, *, on_a_grid: bool) -> bool:
    """Steps of exactly 0 are the tracker's if it also skips the shortest steps. Otherwise the cells truly stop."""
    shortest = (lengths > 0) & (lengths < _FINEST_GRID * lengths[lengths > 0].mean())
    return bool((lengths == 0).mean() > _FEWEST_STILL and (on_a_grid or shortest.mean() < _FEWEST_STILL / 2))


def _standard_scores(values: np.ndarray) -> np.ndarray:
    """Each column's sum over the tracks, in the standard errors that it has if either sign is as likely."""
    return np.asarray(values.sum(axis=0) / np.sqrt((values**2).sum(axis=0) + 1e-300))


def _point_of_attraction(starts: np.ndarray, ends: np.ndarray) -> tuple[float, float] | None:
    """The x and y that the tracks approach the most, beyond what a common drift explains, if there is a hint."""
    low, high = np.quantile(ends, [0.02, 0.98], axis=0)
    points = np.stack(np.meshgrid(*np.linspace(low, high, _PLACES).T), axis=-1).reshape(-1, 2)
    every = slice(None, None, len(starts) // 5000 + 1)
    own_ends = (ends - (ends - starts).mean(axis=0))[every]
    before, after = (np.linalg.norm(places[:, None] - points, axis=2) for places in (starts[every], own_ends))
    scores = _standard_scores(before - after)
    return tuple(points[(before - after).sum(axis=0).argmax()].tolist()) if scores.max() > _CLEAR / 2 else None


def _grid(steps: np.ndarray) -> float:
    """The greatest length of which most steps along an axis are whole multiples, or 0."""
    sizes = abs(steps[abs(steps) > 0])
    if len(sizes) < 20 or not len(coarse := sizes[sizes > _FINEST_GRID * sizes.mean()]):
        return 0.0
    smallest = np.quantile(coarse, [0.01, 0.1, 0.25], method="lower")
    for guess in np.sort(np.outer(smallest, [1, 1 / 2, 1 / 3]), axis=None)[::-1]:
        near = sizes[sizes < 10.5 * guess] / guess
        whole = (abs(near - np.rint(near)) < 0.1) & (near > 0.5)
        if guess > _FINEST_GRID * sizes.mean() and whole.mean() > 0.8:
            return float(guess * near[whole].sum() / np.rint(near[whole]).sum())
    return 0.0
