"""Make wells of points, and refuse what no model could be fitted to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..data.lattice import Lattice
from ..data.track_labels import renumber
from ..data.tracks import Tracks
from ..data.units import HOURS_IN, Duration, to_hours
from ..data.wells import Snapshot, TrackPoints, Well
from .columns import Chosen
from .points.assembly import no_steps, require_whole_frames
from .points.ordering import in_order
from .points.rows import Points, read_points
from .points.scale import Scale, counts_by_one
from .tables.sources import Source, open_table

#: A table with more times than this is a movie, whose frames are too alike to be worth fitting one by one.
_MOST_IMAGES = 12


@dataclass(frozen=True)
class WellReader:
    """The options of `read_assay`, and in `read`, every source so far."""

    lattice: Lattice
    cell_diameter: float
    chosen: Chosen
    scale: Scale
    first_frame: int | None
    read: list[Points] = field(default_factory=list)

    def images(self, name: str, images: Mapping[Duration, Source]) -> tuple[Snapshot, ...]:
        """A well's images, from a source for each."""
        sources = {round(to_hours(time, f"A time of {name}", zero=True), 12): s for time, s in images.items()}
        if len(sources) < max(2, len(images)):
            raise ValueError(f"{name} needs images at two or more times, all different, but has {list(images)}.")
        return tuple(self._image(time, sources[time], f"{name} at {time:g} h") for time in sorted(sources))

    def series(self, name: str, source: Any, hours: list[float] | None) -> Iterator[tuple[str, tuple[Snapshot, ...]]]:
        """The name and images of each well in a source that holds several times."""
        reader, points = self._open(source, name, ("time",))
        for own, well in points.movies():
            reader.scale.require(well, timed=True)
            if "track" in well.rows:
                copies = well.rows.duplicated() & well.rows["track"].notna()
                well = well.without(copies.to_numpy(), "rows repeated exactly")
            time = reader._hours(well, start=0.0, any_first_frame=True).round(12)
            taken = _take(well, own or name, np.unique(time), hours)
            if "track" in well.rows and isinstance(source, Tracks):
                _note_gaps(well, time, taken)
            yield own, tuple(reader._snapshot(at, replace(well, rows=well.rows[time == at])) for at in taken)

    def well(self, name: str, snapshots: tuple[Snapshot, ...], tracks: Any) -> Well:
        followed = TrackPoints.none()
        if tracks is not None:
            reader, points = self._open(tracks, f"The table of tracks of {name}", ("track", "time"))
            followed = reader._tracks(points, snapshots[0].time, snapshots[-1].time)
        return Well.of(snapshots, followed, (self.lattice.width, self.lattice.height))

    def _open(self, source: Any, name: str, needs: tuple[str, ...]) -> tuple["WellReader", Points]:
        """The points of a source, and the reader for them: `Tracks` have had their options already."""
        reader, chosen = self, self.chosen
        if isinstance(source, Tracks):
            reader, chosen, source = replace(self, scale=Scale.of(None, None, None)), {}, source.to_dataframe()
        elif not needs:  # the headings that were named for tracks need not be in an image's table
            chosen = {role: choice for role, choice in chosen.items() if role in ("x", "y") or choice is None}
        self.read.append(read_points(open_table(source, name, chosen, needs), chosen, needs, strict=True))
        return reader, self.read[-1]

    def _image(self, time: float, source: Source, name: str) -> Snapshot:
        _, points = self._open(source, name, ())
        self.scale.require(points, timed=False)
        for role in ("time", "frame", "movie"):
            if role in points.rows and points.rows[role].nunique() > 1:
                word = "well or image" if role == "movie" else role
                raise ValueError(
                    f"{points.table.name} holds more than one {word} (see {points.label(role)}), but it is given as "
                    f"the image at {time:g} h. Give each image a table of its own, or give this one in place of all "
                    f'the wells. If it is one image, add columns={{"{word.split()[0]}": None}}.'
                )
        return self._snapshot(time, points)

    def _snapshot(self, time: float, points: Points) -> Snapshot:
        x, y = self._positions(points)
        if len(x) > self.lattice.sites:
            raise ValueError(
                f"{points.table.name} has {len(x):,} cells, but only {self.lattice.sites:,} fit in the field at "
                f"cell_diameter={self.cell_diameter}. Give a smaller cell_diameter, or check field."
            )
        if "z" in points.rows and points.rows["z"].nunique() > 1:
            points.notes.append(f"{points.label('z')} varies and was ignored, because an assay is flat")
        order = np.lexsort((y, x))
        return Snapshot(float(time), x[order], y[order])

    def _positions(self, points: Points) -> tuple[np.ndarray, np.ndarray]:
        x, y = (points.rows[axis].to_numpy() * self.scale.microns(points, axis) for axis in "xy")
        for axis, values, side in (("x", x, self.lattice.width), ("y", y, self.lattice.height)):
            rounding = max(1.0, side / 1000, self.scale.pixel_size or 0)
            if (outside := (values < -rounding) | (values > side + rounding)).any():
                first = int(outside.argmax())
                raise ValueError(
                    f"{points.place(first)}: {axis} = {values[first]:g} µm is outside the field, which runs "
                    f"from 0 to {side:g} ({outside.sum()} such rows). Check that field is (width, height) "
                    "in µm, and give pixel_size if the table is in pixels."
                )
        return x, y

    def _tracks(self, points: Points, start: float, end: float) -> TrackPoints:
        if len(names := [name for name, _ in points.movies()]) > 1:
            raise ValueError(
                f"{points.table.name} holds the tracks of {names[:10]} (see {points.label('movie')}), but it is given "
                'for one well. Give each well a table of its own, or add columns={"well": None} if it is one.'
            )
        self.scale.require(points, timed=True)
        time = self._hours(points, start=start, any_first_frame=False)
        time = np.where(np.isclose(time, start, rtol=0, atol=1e-9), start, time)
        # A movie may outlast the last image a little. Far more than that is a wrong unit.
        if (stray := (time < start) | (time > start + 2 * (end - start))).any():
            raise ValueError(
                f"{points.place(int(stray.argmax()))}: the time is {time[stray][0]:g} h, but the well's images "
                f"run from {start:g} to {end:g} h. Check frame_interval, first_frame and time_unit."
            )
        points = in_order(replace(points, rows=points.rows.assign(hour=time)), "hour")
        ids, track = renumber(points.rows["track"].array.codes)
        if len(ids) == len(track):
            raise no_steps(points)
        return TrackPoints(track, points.rows["hour"].to_numpy(copy=True), *self._positions(points))

    def _hours(self, points: Points, *, start: float, any_first_frame: bool) -> np.ndarray:
        """Times are on the images' clock. Frames count from `start`."""
        if self.scale.frame_interval is None:
            return points.rows["time"].to_numpy() * ((self.scale.minutes(points) or 0) / 60)
        counter = "frame" if "frame" in points.rows else "time"
        frames, stated = points.rows[counter].to_numpy(), points.columns[counter].unit in HOURS_IN
        if counter == "frame":
            require_whole_frames(points)
        elif any_first_frame and (self.scale.time_unit or (stated and not points.format.default_second)):
            # Images have their times, so frame_interval is meant for the tracks.
            return replace(self, scale=replace(self.scale, frame_interval=None))._hours(
                points, start=start, any_first_frame=True
            )
        elif (stated and not (points.format.default_second and counts_by_one(frames))) or (frames % 1).any():
            raise ValueError(
                f"{points.table.name}: {points.label('time')} does not count frames. Leave out frame_interval, and "
                "give time_unit if the heading has no unit."
            )
        if self.first_frame is None and not any_first_frame and frames.min() not in (0, 1):
            raise ValueError(
                f"{points.table.name} starts at frame {frames.min():g}. Give first_frame=, the number of the "
                "frame that is the well's first image."
            )
        origin = frames.min() if self.first_frame is None else self.first_frame
        return start + (frames - origin) * (self.scale.frame_interval / 60)


def _take(points: Points, name: str, present: np.ndarray, hours: list[float] | None) -> np.ndarray:
    """The times of the images to take: for each of `hours`, the nearest that is present."""
    span = f"{len(present):,} from {present[0]:g} to {present[-1]:g} h"
    if hours is None:
        taken = present if len(present) <= _MOST_IMAGES else present[[0, -1]]
        if len(taken) < len(present):
            points.notes.append("only the first and last frames were taken; choose others with times=")
    else:
        taken = present[abs(present[:, None] - hours).argmin(axis=0)]
        if (far := abs(taken - hours) > 0.02 * np.ptp(present) + 1e-9).any():
            raise ValueError(
                f"{points.table.name}: {name} has no image near {hours[far.argmax()]:g} h. It has {span}. Choose "
                "times among those."
            )
    if len(set(taken)) < max(2, len(taken)):
        raise ValueError(
            f"{points.table.name}: {name} needs images at two or more times, all different, but has {span}, of "
            f"which {taken.tolist()} h were taken."
        )
    return np.sort(taken)


def _note_gaps(points: Points, time: np.ndarray, taken: np.ndarray) -> None:
    """Count the cells that an image lacks although they were seen before and after it."""
    spans = points.rows.assign(hour=time).groupby("track", observed=True)["hour"].agg(["min", "max"])
    alive = sum(int(((spans["min"] <= at) & (at <= spans["max"])).sum()) for at in taken)
    points.dropped["cells missing from an image, because their track has a gap there"] += (
        alive - np.isin(time, taken).sum()
    )
