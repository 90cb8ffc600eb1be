"""Assays as plain arrays of sites: the form in which statistics see real and simulated wells alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from .lattice import Lattice
from .wells import Snapshot, TrackPoints, Well

UNSEEN = -1


def offsets(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """Where each of several runs starts when they are laid end to end, and where the last one stops."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Schedule:
    """What is recorded of each well, and when (in hours). All draws of a batch share it.

    Images are numbered well by well. So are tracks, and points are numbered track by track.
    """

    image_times: tuple[np.ndarray, ...]
    track_times: tuple[tuple[np.ndarray, ...], ...]

    @property
    def wells(self) -> int:
        return len(self.image_times)

    @cached_property
    def well_images(self) -> np.ndarray:
        return offsets([len(times) for times in self.image_times])

    @cached_property
    def well_tracks(self) -> np.ndarray:
        return offsets([len(tracks) for tracks in self.track_times])

    @cached_property
    def track_points(self) -> np.ndarray:
        return offsets([len(times) for tracks in self.track_times for times in tracks])

    @cached_property
    def point_time(self) -> np.ndarray:
        return np.concatenate([[], *(times for tracks in self.track_times for times in tracks)])

    @cached_property
    def point_track(self) -> np.ndarray:
        return np.repeat(np.arange(self.well_tracks[-1]), np.diff(self.track_points))

    @cached_property
    def later_images(self) -> np.ndarray:
        """Every image but the first of its well."""
        return np.delete(np.arange(self.well_images[-1]), self.well_images[:-1])

    @cached_property
    def first_images(self) -> np.ndarray:
        """For each of `later_images`, the first image of its well."""
        return np.repeat(self.well_images[:-1], np.diff(self.well_images) - 1)

    @cached_property
    def later_times(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct times of `later_images`, and which of them each image has."""
        times = np.concatenate(self.image_times)[self.later_images]
        return np.unique(times.round(9), return_inverse=True)


@dataclass(frozen=True, eq=False)
class AssayBatch:
    """Several runs (draws) of one assay.

    Attributes
    ----------
    cells : (total, 2) int16
        The (row, column) of every cell, image after image and draw after draw.
    starts : (draws × images + 1) int64
        Where each image starts in `cells`.
    points : (draws, points, 2) int16
        Tracked sites, or `UNSEEN` while the cell is out of view.
    memo : dict
        Intermediate results that statistics share.
    truth : AssayBatch, optional
        The cells as they were, if these are simulated images with a microscope's errors.
    """

    lattice: Lattice
    schedule: Schedule
    cells: np.ndarray
    starts: np.ndarray
    points: np.ndarray
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)
    truth: "AssayBatch | None" = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.points)

    def spans(self, images: np.ndarray) -> np.ndarray:
        """The (start, stop) in `cells` of the given images, for one draw after another."""
        index = (np.arange(len(self))[:, None] * self.schedule.well_images[-1] + images).ravel()
        return np.column_stack([self.starts[index], self.starts[index + 1]])

    def of_well(self, number: int) -> "AssayBatch":
        """The same draws of one well alone."""
        whole, well = self.schedule, slice(number, number + 1)
        spans = self.spans(np.arange(*whole.well_images[number : number + 2]))
        cells = np.concatenate([self.cells[start:stop] for start, stop in spans])
        first, last = whole.track_points[whole.well_tracks[number : number + 2]]
        schedule = Schedule(whole.image_times[well], whole.track_times[well])
        points = self.points[:, first:last].copy()
        return AssayBatch(self.lattice, schedule, cells, offsets(spans[:, 1] - spans[:, 0]), points)

    def replicates(self) -> Iterator[list[Well]]:
        """For each draw, its wells, with every cell at the centre of its site."""
        x, y = _read_only(*self.lattice.centres(self.cells))
        spans = zip(self.starts[:-1].tolist(), self.starts[1:].tolist(), strict=True)
        size = (self.lattice.width, self.lattice.height)
        image_times = [times.tolist() for times in self.schedule.image_times]
        for draw in range(len(self)):
            wells = []
            for times, tracks in zip(image_times, self._tracks(draw), strict=True):
                images = [Snapshot(t, x[a:b], y[a:b]) for t, (a, b) in zip(times, spans, strict=False)]
                wells.append(Well.of(tuple(images), tracks, size))
            yield wells

    def _tracks(self, draw: int) -> list[TrackPoints]:
        schedule = self.schedule
        seen = np.flatnonzero(self.points[draw, :, 0] != UNSEEN)
        first_tracks = np.repeat(schedule.well_tracks[:-1], np.diff(schedule.well_tracks))
        track = schedule.point_track[seen]
        track, time, x, y = _read_only(
            track - first_tracks[track], schedule.point_time[seen], *self.lattice.centres(self.points[draw, seen])
        )
        cuts = np.searchsorted(seen, schedule.track_points[schedule.well_tracks]).tolist()
        return [TrackPoints(track[a:b], time[a:b], x[a:b], y[a:b]) for a, b in pairwise(cuts)]


def _read_only(*arrays: np.ndarray) -> tuple[np.ndarray, ...]:
    for array in arrays:
        array.flags.writeable = False
    return arrays
