"""The paths of an assay's tracked cells."""

import numpy as np

from .._jit import inlined, kernel
from ..data.assay_batch import UNSEEN, AssayBatch
from .base import remembered
from .of_assays import of_tracks

_LONGEST_STEP = 2.5  # times the upper quartile


@of_tracks("sites")
def displacement(batch: AssayBatch) -> np.ndarray:
    """The Manhattan length of the path through a cell's recorded sites."""
    return _lengths(batch)[0]


@of_tracks("sites")
def robust_displacement(batch: AssayBatch) -> np.ndarray:
    """`displacement`, winsorised so that a wrong link counts for little.

    No step counts for more than 2.5 times the upper quartile of the well's steps, among those that leave their site.
    """
    schedule, longest = batch.schedule, batch.lattice.rows + batch.lattice.columns
    return _winsorised_paths(batch.points, schedule.track_points, schedule.well_tracks, longest)


@of_tracks()
def tortuosity(batch: AssayBatch) -> np.ndarray:
    """`displacement` over the net Manhattan distance. Cells that end where they began are left out."""
    path, net = _lengths(batch)
    return path / np.where(net > 0, net, np.nan)


def _lengths(batch: AssayBatch) -> np.ndarray:
    return remembered(batch, _path_and_net, lambda: _path_and_net(batch.points, batch.schedule.track_points))


@kernel
def _path_and_net(points: np.ndarray, track_points: np.ndarray) -> np.ndarray:
    result = np.full((2, len(points), len(track_points) - 1), np.nan)
    for draw in range(len(points)):
        for track in range(len(track_points) - 1):
            start = np.uint64(track_points[track])
            row, column, path = np.int64(points[draw, start, 0]), np.int64(points[draw, start, 1]), 0
            if row == UNSEEN:  # no cell was in view to follow
                continue
            for point in range(start, np.uint64(track_points[track + 1])):
                if points[draw, point, 0] != UNSEEN:
                    path += abs(points[draw, point, 0] - row) + abs(points[draw, point, 1] - column)
                    row, column = points[draw, point, 0], points[draw, point, 1]
            result[0, draw, track] = path
            result[1, draw, track] = abs(points[draw, start, 0] - row) + abs(points[draw, start, 1] - column)
    return result


@kernel
def _winsorised_paths(
    points: np.ndarray, track_points: np.ndarray, well_tracks: np.ndarray, longest: int
) -> np.ndarray:
    result = np.full((len(points), len(track_points) - 1), np.nan)
    steps, of_length = np.empty(points.shape[1], np.int64), np.empty(longest, np.int64)
    for draw in range(len(points)):
        for well in range(len(well_tracks) - 1):
            of_length[:] = 0
            for track in range(well_tracks[well], well_tracks[well + 1]):
                start, stop = track_points[track], track_points[track + 1]
                _measure_steps(points[draw, start:stop], steps[start:stop], of_length)
            limit = _LONGEST_STEP * _upper_quartile(of_length)
            for track in range(well_tracks[well], well_tracks[well + 1]):
                if points[draw, track_points[track], 0] != UNSEEN:
                    path = 0.0
                    for point in range(track_points[track], track_points[track + 1]):
                        path += min(steps[point], limit)
                    result[draw, track] = path
    return result


@inlined
def _measure_steps(points: np.ndarray, steps: np.ndarray, of_length: np.ndarray) -> None:
    """Write the length of the step to each point of one track, and count the steps of each length."""
    row, column = np.int64(points[0, 0]), np.int64(points[0, 1])
    for point in range(len(points)):
        steps[point] = 0
        if row != UNSEEN and points[point, 0] != UNSEEN:
            steps[point] = abs(points[point, 0] - row) + abs(points[point, 1] - column)
            row, column = points[point, 0], points[point, 1]
            of_length[steps[point]] += 1


@inlined
def _upper_quartile(of_length: np.ndarray) -> int:
    """Of the steps that leave their site. With fewer than 4 of them it is 1, since all might be wrong links."""
    moves = of_length[1:].sum()
    rank = int(0.75 * (moves - 1)) if moves >= 4 else -1
    for length in range(1, len(of_length)):
        rank -= of_length[length]
        if rank < 0:
            return length
    return 1
