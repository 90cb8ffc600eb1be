"""The paths of an assay's tracked cells."""

import numpy as np

from ..._arrays import empty
from ..._jit import inlined, kernel
from ...data.assay_batch import UNSEEN, AssayBatch
from ..base import remembered
from .kinds import of_tracks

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
    return _winsorised_paths(batch.points, batch.schedule.track_points, *_steps_and_limits(batch))


@of_tracks("sites²/h")
def track_spreading(batch: AssayBatch) -> np.ndarray:
    """A quarter of the slope of a track's mean squared displacement, between lags of a third and two thirds of it.

    Persistence and jitter only add a constant to the MSD at long lags, so this is the cell's motility coefficient
    whatever they are. Steps are first shortened to the limit of `robust_displacement`. A track needs 4 points.
    """
    schedule = batch.schedule
    return _spreading(batch.points, schedule.point_time, schedule.track_points, *_steps_and_limits(batch))


@of_tracks()
def tortuosity(batch: AssayBatch) -> np.ndarray:
    """`displacement` over the net Manhattan distance. Cells that end where they began are left out."""
    path, net = _lengths(batch)
    return path / np.where(net > 0, net, np.nan)


def _lengths(batch: AssayBatch) -> np.ndarray:
    return remembered(batch, _path_and_net, lambda: _path_and_net(batch.points, batch.schedule.track_points))


def _steps_and_limits(batch: AssayBatch) -> tuple[np.ndarray, np.ndarray]:
    schedule, longest = batch.schedule, batch.lattice.rows + batch.lattice.columns
    arrays = batch.points, schedule.track_points, schedule.well_tracks
    return remembered(batch, _measure_wells, lambda: _measure_wells(*arrays, longest))


@kernel
def _path_and_net(points: np.ndarray, track_points: np.ndarray) -> np.ndarray:
    result = empty((2, len(points), len(track_points) - 1), np.float64)
    result[:] = np.nan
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
def _measure_wells(
    points: np.ndarray, track_points: np.ndarray, well_tracks: np.ndarray, longest: int
) -> tuple[np.ndarray, np.ndarray]:
    """The length of the step to each point, and for each track the length beyond which one may be a wrong link."""
    steps, limits = empty(points.shape[:2], np.int32), empty((len(points), len(track_points) - 1), np.float64)
    of_length = empty(longest, np.int64)
    for draw in range(len(points)):
        for well in range(len(well_tracks) - 1):
            of_length[:] = 0
            for track in range(well_tracks[well], well_tracks[well + 1]):
                own = slice(track_points[track], track_points[track + 1])
                _measure_steps(points[draw, own], steps[draw, own], of_length)
            limits[draw, well_tracks[well] : well_tracks[well + 1]] = _LONGEST_STEP * _upper_quartile(of_length)
    return steps, limits


@kernel
def _winsorised_paths(
    points: np.ndarray, track_points: np.ndarray, steps: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    result = empty(limits.shape, np.float64)
    for draw in range(len(points)):
        for track in range(len(track_points) - 1):
            path = 0.0
            for point in range(track_points[track], track_points[track + 1]):
                path += min(steps[draw, point], limits[draw, track])
            result[draw, track] = np.nan if points[draw, track_points[track], 0] == UNSEEN else path
    return result


@kernel
def _spreading(
    points: np.ndarray, times: np.ndarray, track_points: np.ndarray, steps: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    result, path = empty(limits.shape, np.float64), empty((points.shape[1], 3), np.float64)
    for draw in range(len(points)):
        for track in range(len(track_points) - 1):
            own, result[draw, track] = slice(track_points[track], track_points[track + 1]), np.nan
            seen = _shortened_path(points[draw, own], times[own], steps[draw, own], limits[draw, track], path)
            if seen >= 4:
                early, low = _mean_square(path[:seen], (seen - 1) // 3)
                late, high = _mean_square(path[:seen], 2 * (seen - 1) // 3)
                result[draw, track] = (high - low) / (4 * (late - early))
    return result


@inlined
def _shortened_path(points: np.ndarray, times: np.ndarray, steps: np.ndarray, limit: float, path: np.ndarray) -> int:
    """Fill `path` with the row, column and time of the points that were seen, and count them."""
    seen = last = 0
    for point in range(len(points)):
        if points[point, 0] != UNSEEN:
            share = limit / max(steps[point], limit)
            for axis in range(2):
                step = share * (points[point, axis] - points[last, axis])
                path[seen, axis] = path[seen - 1, axis] + step if seen else 0.0
            path[seen, 2], seen, last = times[point], seen + 1, point
    return seen


@inlined
def _mean_square(path: np.ndarray, lag: int) -> tuple[float, float]:
    """The mean time and the mean squared distance between points that are `lag` apart."""
    hours = squares = 0.0
    for point in range(lag, len(path)):
        hours += path[point, 2] - path[point - lag, 2]
        squares += (path[point, 0] - path[point - lag, 0]) ** 2 + (path[point, 1] - path[point - lag, 1]) ** 2
    return hours / (len(path) - lag), squares / (len(path) - lag)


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
    moves = 0
    for length in range(1, len(of_length)):
        moves += of_length[length]
    rank = int(0.75 * (moves - 1)) if moves >= 4 else -1
    for length in range(1, len(of_length)):
        rank -= of_length[length]
        if rank < 0:
            return length
    return 1
