"""An assay's design, translated into the flat arrays that the lattice kernel reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...data.assay_batch import UNSEEN, Schedule, offsets

EMPTY, FULL = 0, -1
ANY_CELL = -1
Window = tuple[tuple[int, int], tuple[int, int]]


class Plan(NamedTuple):
    """A site is an index into a flattened lattice with a border of full sites, which aborts moves outside."""

    blank: np.ndarray  # the lattice without cells
    seen_as: np.ndarray  # each site's (row, column) in the window, packed into an int32, or UNSEEN
    stride: int  # from a site to the one in the next row
    capacity: int  # sites inside the border
    pools: np.ndarray  # the sites that may be seeded, well after well
    well_pools: np.ndarray  # where each well starts in `pools`
    well_cells: np.ndarray  # how many of its pool each well seeds
    well_stops: np.ndarray  # where each well starts among the stops, at which something is recorded
    stop_step: np.ndarray  # steps since the well was seeded
    stop_images: np.ndarray  # how many images are taken
    stop_starts_tracks: np.ndarray
    stop_points: np.ndarray  # where each stop starts in `points`
    points: np.ndarray  # the track points, in the order in which they are recorded
    point_track: np.ndarray
    track_points: np.ndarray  # where each track's points start
    track_anchor: np.ndarray  # the site that a track starts nearest to, or ANY_CELL
    track_end: np.ndarray  # the step of a track's last point


def make_plan(
    shape: tuple[int, int],
    window: Window,
    schedule: Schedule,
    step: float,
    pools: Sequence[np.ndarray],
    cells: Sequence[int],
    anchors: np.ndarray | None = None,
) -> Plan:
    """`pools` (one for each well) and `anchors` (one for each track) are arrays of (row, column)."""
    (rows, columns), ((top, bottom), (left, right)) = shape, window
    stride = columns + 2

    def flatten(sites: np.ndarray) -> np.ndarray:
        return (sites[:, 0].astype(np.int32) + 1) * stride + sites[:, 1] + 1

    view = np.full((rows + 2, stride, 2), UNSEEN, np.int16)
    view[top + 1 : bottom + 1, left + 1 : right + 1] = np.indices((bottom - top, right - left)).transpose(1, 2, 0)
    well_points = schedule.track_points[schedule.well_tracks]
    stops, images, recorded, points, point_steps = [], [], [], [], []
    for times, start, end in zip(schedule.image_times, well_points, well_points[1:], strict=False):
        image_step = np.rint((times - times[0]) / step).astype(np.int64)
        point_step = np.rint((schedule.point_time[start:end] - times[0]) / step).astype(np.int64)
        stops.append(np.union1d(image_step, point_step))
        images.append(np.bincount(stops[-1].searchsorted(image_step), minlength=len(stops[-1])))
        recorded.append(np.bincount(stops[-1].searchsorted(point_step), minlength=len(stops[-1])))
        points.append(start + np.argsort(point_step, kind="stable"))
        point_steps.append(point_step)
    order, stop_points = np.concatenate(points), offsets(np.concatenate(recorded))
    tracks_started = offsets(np.isin(order, schedule.track_points))[stop_points]
    return Plan(
        blank=np.pad(np.full(shape, EMPTY, np.int32), 1, constant_values=FULL).ravel(),
        seen_as=view.view(np.int32).ravel(),
        stride=stride,
        capacity=rows * columns,
        pools=np.concatenate([np.sort(flatten(pool)) for pool in pools]).astype(np.int32),
        well_pools=offsets([len(pool) for pool in pools]),
        well_cells=np.array(cells, np.int64),
        well_stops=offsets([len(steps) for steps in stops]),
        stop_step=np.concatenate(stops),
        stop_images=np.concatenate(images),
        stop_starts_tracks=np.diff(tracks_started) > 0,
        stop_points=stop_points,
        points=order,
        point_track=schedule.point_track,
        track_points=schedule.track_points,
        track_anchor=np.full(schedule.well_tracks[-1], ANY_CELL, np.int32) if anchors is None else flatten(anchors),
        track_end=np.concatenate(point_steps)[schedule.track_points[1:] - 1],
    )
