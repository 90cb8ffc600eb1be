"""One well of an assay. These are named tuples of arrays, so numba functions can take them too."""

from typing import NamedTuple

import numpy as np


class Snapshot(NamedTuple):
    """The cells of one image: `time` in hours, and arrays `x` and `y` in µm."""

    time: float
    x: np.ndarray
    y: np.ndarray


class TrackPoints(NamedTuple):
    """A well's tracked positions, sorted by `track` (0, 1, ...) and then by `time`, in hours and µm."""

    track: np.ndarray
    time: np.ndarray
    x: np.ndarray
    y: np.ndarray

    @classmethod
    def none(cls) -> "TrackPoints":
        return cls(np.empty(0, np.int64), np.empty(0), np.empty(0), np.empty(0))


class Well(NamedTuple):
    """One replicate of an assay: what a user's statistic receives.

    Attributes
    ----------
    initial, final : Snapshot
        The first and last images.
    snapshots : tuple of Snapshot
        Every image, in order of time.
    tracks : TrackPoints
        Empty if no cell was tracked.
    field : tuple of float
        Width and height in µm.
    """

    initial: Snapshot
    final: Snapshot
    snapshots: tuple[Snapshot, ...]
    tracks: TrackPoints
    field: tuple[float, float]

    @classmethod
    def of(cls, snapshots: tuple[Snapshot, ...], tracks: TrackPoints, field: tuple[float, float]) -> "Well":
        return cls(snapshots[0], snapshots[-1], snapshots, tracks, field)
