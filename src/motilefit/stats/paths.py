"""The paths of an assay's tracked cells."""

import numpy as np

from .._jit import kernel
from ..data.assay_batch import UNSEEN, AssayBatch
from .base import remembered
from .of_assays import of_tracks


@of_tracks("sites")
def displacement(batch: AssayBatch) -> np.ndarray:
    """The Manhattan length of the path through a cell's recorded sites."""
    return _lengths(batch)[0]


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
