"""An assay: wells that were imaged at two or more times, real or simulated."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .account import counted, remarks
from .assay_batch import AssayBatch, Schedule, offsets
from .labels.labelled import Labelled
from .labels.values import LabelValues
from .lattice import Lattice
from .wells import TrackPoints, Well


@dataclass(frozen=True, eq=False, repr=False)
class Assay(Labelled):
    """Cell positions in wells, from `read_assay` or from a model's `simulate`.

    Attributes
    ----------
    wells : tuple of Well
        The positions as they were measured, in µm and hours.
    lattice : Lattice
        The sites that statistics and models put the cells on.
    names : tuple of str
        One for each well.
    dropped : dict
        How many rows were left out, for each reason.
    notes : tuple of str
        Whatever else was done to the data.
    label_values : dict
        What `labels` shows.
    """

    wells: tuple[Well, ...]
    lattice: Lattice
    names: tuple[str, ...]
    dropped: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    label_values: LabelValues = field(default_factory=dict)

    unit = "well"
    own_columns = ("well", "time_h", "x", "y")

    @classmethod
    def from_batch(cls, batch: AssayBatch, names: tuple[str, ...]) -> "Assay":
        """The only draw of a batch."""
        (wells,) = batch.replicates()
        assay = cls(tuple(wells), batch.lattice, names)
        # Snapping again would change nothing, except to forget when a tracked cell was out of view.
        assay.__dict__["batch"] = batch
        return assay

    @cached_property
    def batch(self) -> AssayBatch:
        """The assay on its lattice, as a batch of one draw."""
        images = [image for well in self.wells for image in self._snap(well)]
        track_times = tuple(_times_by_track(well.tracks) for well in self.wells)
        schedule = Schedule(tuple(np.array([s.time for s in w.snapshots]) for w in self.wells), track_times)
        points = np.concatenate([self.lattice.site_of(w.tracks.x, w.tracks.y) for w in self.wells])
        starts = offsets([len(image) for image in images])
        return AssayBatch(self.lattice, schedule, np.concatenate(images), starts, points[None])

    def _snap(self, well: Well) -> list[np.ndarray]:
        """Sites for each image. In the first, a tracked cell stands where its track starts."""
        x, y, tracks = well.initial.x.copy(), well.initial.y.copy(), well.tracks
        untracked = np.ones(len(x), bool)
        for point in np.flatnonzero(tracks.time == well.initial.time)[: len(x)]:
            squares = (x - tracks.x[point]) ** 2 + (y - tracks.y[point]) ** 2
            cell = np.where(untracked, squares, np.inf).argmin()
            # Moving a distant cell would falsify the image. The model follows the nearest one instead.
            if squares[cell] <= self.lattice.spacing**2:
                x[cell], y[cell], untracked[cell] = tracks.x[point], tracks.y[point], False
        images = [self.lattice.snap(x, y), *(self.lattice.snap(s.x, s.y) for s in well.snapshots[1:])]
        return [sites[np.lexsort(sites.T)] for sites in images]

    def design(self) -> dict[str, Any]:
        """How the assay was set up. A model that is fitted to it must agree on whatever it fixes."""
        batch, schedule = self.batch, self.batch.schedule
        first = [batch.cells[a:b] for a, b in batch.spans(schedule.well_images[:-1])]
        return {
            **design_of(self.lattice, schedule),
            "initial cell counts": [len(sites) for sites in first],
            "first images": fingerprint([sites[np.lexsort(sites.T)] for sites in first]),
        }

    def take(self, indices: Sequence[int]) -> "Assay":
        """The wells at these places, counted from 0, with their labels."""
        return self._taken(indices, wells=self.wells)

    def select(self, *, wells: str | int | Iterable[str | int] | None = None, **labels: Any) -> "Assay":
        """The wells with these names or indices, and these labels, as in `condition=["control", "treated"]`."""
        return self._chosen(wells, labels)

    def first_images(self) -> list[str]:
        """For each well, a short text that tells it from others, whatever its name and its later images."""
        return [fingerprint([np.sort(w.initial.x).round(3), np.sort(w.initial.y).round(3)]) for w in self.wells]

    def fingerprints(self) -> list[str]:
        """For each well, a short text that changes with its cells and not with its name."""
        return [fingerprint([np.sort(image.x).round(3) for image in well.snapshots]) for well in self.wells]

    def unusable(self) -> dict[str, str]:
        """The wells that a fit must leave out. The reader has refused any such."""
        return {}

    def to_dataframe(self) -> pd.DataFrame:
        """One row for each cell in each image: `well`, its labels, `time_h`, `x` and `y`."""
        images = [
            pd.DataFrame({"well": name, "time_h": image.time, "x": image.x, "y": image.y})
            for name, well in zip(self.names, self.wells, strict=True)
            for image in well.snapshots
        ]
        return self._labels_joined(pd.concat(images, ignore_index=True), after="well")

    def __repr__(self) -> str:
        lattice = self.lattice
        lines = [
            f"Assay of {counted(len(self.wells), 'wells')}: {lattice.width:g} × "
            f"{lattice.height:g} µm, {lattice.columns} × {lattice.rows} sites of {lattice.spacing:.3g} µm"
        ]
        for name, well in zip(self.names, self.wells, strict=True):
            counts = ", ".join(f"{len(image.x)} cells at {image.time:g} h" for image in well.snapshots)
            tracks = len(np.unique(well.tracks.track))
            lines.append(f"  {name}: {counts}" + (f"; {tracks} tracked" if tracks else ""))
        return "\n".join(lines + self._described_labels() + remarks(self.dropped, self.notes))

    def _repr_html_(self) -> str:
        facts = [
            {
                "images (h)": ", ".join(f"{image.time:g}" for image in well.snapshots),
                "cells": ", ".join(str(len(image.x)) for image in well.snapshots),
                "tracked cells": len(np.unique(well.tracks.track)),
            }
            for well in self.wells
        ]
        return self._html(facts, remarks(self.dropped, self.notes))


def _times_by_track(tracks: TrackPoints) -> tuple[np.ndarray, ...]:
    starts = np.flatnonzero(np.diff(tracks.track, prepend=-1))
    return tuple(np.split(tracks.time, starts)[1:])


def design_of(lattice: Lattice, schedule: Schedule) -> dict[str, Any]:
    """The part of `Assay.design` that does not depend on the cells."""
    return {
        "number of wells": schedule.wells,
        "lattice (rows, columns)": [lattice.rows, lattice.columns],
        "lattice spacing (µm)": round(lattice.spacing, 6),
        "image times (h)": [times.round(6).tolist() for times in schedule.image_times],
        "tracked cells": np.diff(schedule.well_tracks).tolist(),
        "track times": fingerprint([schedule.point_time.round(6)]),
    }


def fingerprint(arrays: list[np.ndarray]) -> str:
    """A short text that changes when the numbers do."""
    numbers = np.concatenate([np.append(array, len(array)) for array in arrays]).astype("<f8")
    return hashlib.sha256(numbers.tobytes()).hexdigest()[:12]
