"""Read wells from tables of positions, and refuse what no model could be fitted to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._checks import positive_number, whole_number
from .assay import Assay
from .columns import FRAMES, HEADINGS, find, positions, require
from .lattice import Lattice
from .tables import Source, Table, read_table
from .units import HOURS_IN, Duration, to_hours
from .wells import Snapshot, TrackPoints, Well

Images = Mapping[Duration, Source]


def read_assay(
    wells: Sequence[Images] | Mapping[str, Images] | Images,
    *,
    field: tuple[float, float],
    cell_diameter: float,
    tracks: Sequence[Source | None] | Mapping[str, Source] | Source | None = None,
    frame_interval: Duration | None = None,
    first_frame: int | None = None,
    time_unit: str | None = None,
    pixel_size: float | None = None,
    columns: Mapping[str, object] | None = None,
) -> Assay:
    """Read the cell positions of one or more wells, each imaged at two or more times.

    Parameters
    ----------
    wells : list of dict
        For each well, a dict from times (such as "18 h") to files or DataFrames with a row for each cell.
        A dict of such dicts also names the wells.
    field : (float, float)
        The width (x) and height (y) of an image, in µm. Positions are measured from its corner.
    cell_diameter : float
        In µm. It sets the spacing of the lattice, so the density at which cells are confluent.
    tracks : list, optional
        For each well, None or a table with columns for track, x, y, and time or frame.
    frame_interval : time, optional
        The time between the tracks' frames.
    first_frame : int, optional
        The frame of the well's first image. By default, the lowest in the table, which must be 0 or 1.
    time_unit : str, optional
        The unit of the tracks' time column, if its heading gives none. That time is on the images' clock.
    pixel_size : float, optional
        The µm in one unit of x and y. It overrides any unit in the headings.
    columns : dict, optional
        The headings of "x", "y", "track", "time" or "frame", if they are not recognised.

    Examples
    --------
    >>> before = pd.DataFrame({"x": [10, 50], "y": [20, 30]})
    >>> after = pd.DataFrame({"x": [15, 55, 70], "y": [45, 30, 90]})
    >>> read_assay([{"0 h": before, "18 h": after}], field=(100, 100), cell_diameter=20)
    Assay of 1 well: 100 × 100 µm, 5 × 5 sites of 20 µm
      well 1: 2 cells at 0 h, 3 cells at 18 h
    """
    if np.shape(field) != (2,):
        raise ValueError(f"field is {field!r}, but it must be the (width, height) of an image in µm.")
    size = (positive_number(field[0], "The field's width"), positive_number(field[1], "The field's height"))
    if unknown := set(columns or {}) - set(HEADINGS):
        raise ValueError(f"columns has {sorted(unknown)}, but its keys must be among {list(HEADINGS)}.")
    if time_unit is not None and str(time_unit).strip().lower() not in HOURS_IN:
        raise ValueError(f'time_unit is {time_unit!r}, but it must be "ms", "s", "min", "h" or "d".')
    reader = _WellReader(
        lattice=Lattice.over(size, positive_number(cell_diameter, "cell_diameter")),
        cell_diameter=cell_diameter,
        chosen=columns or {},
        pixel_size=None if pixel_size is None else positive_number(pixel_size, "pixel_size"),
        frame_hours=None if frame_interval is None else to_hours(frame_interval, "frame_interval"),
        first_frame=None if first_frame is None else whole_number(first_frame, "first_frame", least=0),
        time_unit=None if time_unit is None else time_unit.strip().lower(),
    )
    named = _name_wells(wells)
    tracked = _tracks_by_well(tracks, list(named))
    read = tuple(reader.well(name, images, tracked.get(name)) for name, images in named.items())
    return Assay(read, reader.lattice, tuple(named))


def _name_wells(wells: Any) -> dict[str, Images]:
    if isinstance(wells, Mapping) and all(isinstance(images, Mapping) for images in wells.values()):
        named = {str(name): images for name, images in wells.items()}
    else:
        listed = wells if isinstance(wells, list | tuple) else [wells]
        named = {f"well {number}": images for number, images in enumerate(listed, 1)}
    if not named or not all(isinstance(images, Mapping) for images in named.values()):
        raise ValueError('wells must be a list with a dict for each well: [{"0 h": "a.csv", "18 h": "b.csv"}].')
    return named


def _tracks_by_well(tracks: Any, names: list[str]) -> dict[str, Source | None]:
    if tracks is None:
        return {}
    if isinstance(tracks, Mapping):
        if unknown := set(map(str, tracks)) - set(names):
            raise ValueError(f"tracks names {sorted(unknown)}, but the wells are {names}.")
        return {str(name): source for name, source in tracks.items()}
    listed = tracks if isinstance(tracks, list | tuple) else [tracks]
    if len(listed) != len(names):
        raise ValueError(f"tracks has {len(listed)} entries for {len(names)} wells. Use None for a well without.")
    return dict(zip(names, listed, strict=True))


@dataclass(frozen=True)
class _WellReader:
    lattice: Lattice
    cell_diameter: float
    chosen: Mapping[str, object]
    pixel_size: float | None
    frame_hours: float | None
    first_frame: int | None
    time_unit: str | None

    def well(self, name: str, images: Images, tracks: Source | None) -> Well:
        sources = {round(to_hours(time, f"A time of {name}", zero=True), 12): s for time, s in images.items()}
        if len(sources) < max(2, len(images)):
            raise ValueError(f"{name} needs images at two or more times, all different, but has {list(images)}.")
        snapshots = tuple(
            self._snapshot(time, read_table(sources[time], f"{name} at {time:g} h")) for time in sorted(sources)
        )
        points = TrackPoints.none()
        if tracks is not None:
            points = self._tracks(read_table(tracks, f"The table of tracks of {name}"), snapshots)
        return Well.of(snapshots, points, (self.lattice.width, self.lattice.height))

    def _snapshot(self, time: float, table: Table) -> Snapshot:
        x, y = self._positions(table)
        for role in ("time", "frame"):
            column = find(table, role, {})
            if column is not None and table.frame[column.heading].nunique() > 1:
                raise ValueError(
                    f"{table.name} holds more than one {role} (see '{column.heading}'), but it is given as "
                    f"the image at {time:g} h. Give each image a table of its own."
                )
        if len(x) > self.lattice.sites:
            raise ValueError(
                f"{table.name} has {len(x):,} cells, but only {self.lattice.sites:,} fit in the field at "
                f"cell_diameter={self.cell_diameter}. Give a smaller cell_diameter, or check field."
            )
        order = np.lexsort((y, x))
        return Snapshot(time, x[order], y[order])

    def _positions(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        if table.frame.empty:
            raise ValueError(f"{table.name} is empty. Every image needs at least one cell.")
        x, y = positions(table, self.chosen, self.pixel_size)
        for axis, values, side in (("x", x, self.lattice.width), ("y", y, self.lattice.height)):
            rounding = max(1.0, side / 1000, self.pixel_size or 0)
            if (outside := (values < -rounding) | (values > side + rounding)).any():
                first = int(outside.argmax())
                raise ValueError(
                    f"{table.place(first)}: {axis} = {values[first]:g} µm is outside the field, which runs "
                    f"from 0 to {side:g} ({outside.sum()} such rows). Check that field is (width, height) "
                    "in µm, and give pixel_size if the table is in pixels."
                )
        return x, y

    def _tracks(self, table: Table, snapshots: tuple[Snapshot, ...]) -> TrackPoints:
        x, y = self._positions(table)
        labels = table.filled(require(table, "track", self.chosen).heading).astype(str).str.strip()
        numbered = pd.to_numeric(labels, errors="coerce")
        track, _ = pd.factorize(labels if numbered.isna().any() else numbered, sort=True)
        start, end = snapshots[0].time, snapshots[-1].time
        time = self._track_times(table, start)
        time = np.where(np.isclose(time, start, rtol=0, atol=1e-9), start, time)
        # A movie may outlast the last image a little. Far more than that is a wrong unit.
        if (stray := (time < start) | (time > start + 2 * (end - start))).any():
            raise ValueError(
                f"{table.place(int(stray.argmax()))}: the time is {time[stray][0]:g} h, but the well's images "
                f"run from {start:g} to {end:g} h. Check frame_interval, first_frame and time_unit."
            )
        points = pd.DataFrame({"track": track, "time": time, "x": x, "y": y}).drop_duplicates()
        if (repeated := points.duplicated(["track", "time"])).any():
            row = repeated.idxmax()
            raise ValueError(
                f"{table.place(row)}: track {labels.iloc[row]} is in two places at {time[row]:g} h. Give each "
                "cell, and each daughter, a track of its own."
            )
        if not points.duplicated("track").any():
            raise ValueError(f"{table.name}: no track has two points. Check which column holds the track.")
        points = points.sort_values(["track", "time"])
        return TrackPoints(*(points[name].to_numpy(copy=True) for name in TrackPoints._fields))

    def _track_times(self, table: Table, start: float) -> np.ndarray:
        time, frame = find(table, "time", self.chosen), find(table, "frame", self.chosen)
        if self.frame_hours is not None:
            counter = frame or require(table, "time", self.chosen)
            frames = table.numbers(counter.heading)
            if counter.unit in HOURS_IN or (frames % 1).any():
                raise ValueError(
                    f"{table.name}: '{counter.heading}' does not count frames. Leave out frame_interval, and "
                    "give time_unit if the heading has no unit."
                )
            if self.first_frame is None and frames.min() not in (0, 1):
                raise ValueError(
                    f"{table.name} starts at frame {frames.min():g}. Give first_frame=, the number of the "
                    "frame that is the well's first image."
                )
            origin = frames.min() if self.first_frame is None else self.first_frame
            return start + (frames - origin) * self.frame_hours
        if time is not None and (unit := self.time_unit or time.unit) in HOURS_IN:
            return table.numbers(time.heading) * HOURS_IN[unit]
        counter = frame or require(table, "time", self.chosen)
        if counter is frame or counter.unit in FRAMES:
            raise ValueError(f'{table.name} counts frames. Give their spacing, as in frame_interval="20 min".')
        raise ValueError(
            f"{table.name}: '{counter.heading}' has no unit. Give time_unit, or frame_interval if it counts frames."
        )
