"""Make wells of points, and refuse what no model could be fitted to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..data.labels.numbering import renumber
from ..data.lattice import Lattice
from ..data.tracks import Tracks
from ..data.units import HOURS_IN, MICRONS_IN, Duration, to_hours
from ..data.wells import Snapshot, TrackPoints, Well
from .columns import AXES, LABELS, Chosen
from .formats import Format
from .labels.layouts import for_data
from .points.assembly import no_steps, require_clocks_agree, require_whole_frames
from .points.depth import has_depth
from .points.label_masks import LABEL_MASK, is_label_mask, mask_table
from .points.ordering import in_order
from .points.rows import Points, read_points
from .points.scale import Scale, counts_by_one
from .tables.sources import Source, open_table
from .tables.table import Table

#: A table with more times than this is a movie, whose frames are too alike to be worth fitting one by one.
_MOST_IMAGES = 12
#: The share of the field's side that positions in µm must reach: with ten cells or fewer, and with very many.
_LEAST_REACH, _LEAST_REACH_OF_MANY = 0.5, 0.85
_TRACKS = Format("Tracks", units=dict.fromkeys(AXES, "µm"))


@dataclass(frozen=True)
class WellReader:
    """The options of `read_assay`, and in `read`, every source so far.

    Open all the sources before making wells of any, because `pixel_size` goes to those that need it.
    """

    lattice: Lattice
    cell_diameter: float
    chosen: Chosen
    scale: Scale
    first_frame: int | None
    has_layout: bool
    read: list[Points] = field(default_factory=list)

    def open(self, source: Any, name: str, needs: tuple[str, ...]) -> Points:
        chosen = self.chosen
        if isinstance(source, Tracks):
            points = read_points(replace(Table.of(source.to_dataframe(), name), format=_TRACKS), {}, needs)
        elif is_label_mask(source):
            size = (self.lattice.width, self.lattice.height)
            points = read_points(mask_table(source, name, size, self.scale.pixel_size), {}, needs)
        else:
            if not needs:  # the headings that were named for tracks need not be in an image's table
                kept = ("x", "y", *LABELS)
                chosen = {role: choice for role, choice in chosen.items() if role in kept or choice is None}
            table = open_table(source, name, chosen, needs)
            chosen = for_data(chosen, table.headings, has_layout=self.has_layout)
            points = read_points(table, chosen, needs, strict=True)
        self.read.append(points)
        return points

    def open_images(self, name: str, images: Mapping[Duration, Source]) -> dict[float, Points]:
        """A well's images by their hours, from a source for each."""
        sources = {round(to_hours(time, f"A time of {name}", zero=True), 12): s for time, s in images.items()}
        if len(sources) < max(2, len(images)):
            raise ValueError(f"{name} needs images at two or more times, all different, but has {list(images)}.")
        return {time: self.open(sources[time], f"{name} at {time:g} h", ()) for time in sorted(sources)}

    def images(self, images: Mapping[float, Points]) -> tuple[Snapshot, ...]:
        unitless = [points for points in images.values() if _is_unitless(points)]
        return tuple(self._scaled_for(points, unitless)._image(time, points) for time, points in images.items())

    def series(self, name: str, well: Points, table: Points, hours: list[float] | None) -> tuple[Snapshot, ...]:
        """The images of one well of a table that holds several times."""
        reader = self._scaled_for(well, [table], timed=True)
        if "track" in well.rows:
            copies = well.rows.duplicated() & well.rows["track"].notna()
            well = well.without(copies.to_numpy(), "rows repeated exactly")
        time = reader._hours(well, start=0.0, any_first_frame=True).round(12)
        if reader._has_two_clocks(well):
            _require_one_time_a_frame(well)
        taken = _take(well, name, np.unique(time), hours)
        if well.format is _TRACKS:
            _note_gaps(well, time, taken)
        return tuple(reader._snapshot(at, replace(well, rows=well.rows[time == at])) for at in taken)

    def well(self, snapshots: tuple[Snapshot, ...], tracks: Points | None, images: list[Points]) -> Well:
        """`images` are the tables of the snapshots. A few tracks need not span the field if those show the unit."""
        followed = TrackPoints.none()
        if tracks is not None:
            hint = "pixel_size also applies to the images, unless their headings state a unit, as x_um does."
            reader = self._scaled_for(tracks, [tracks, *filter(_is_unitless, images)], timed=True, hint=hint)
            followed = reader._tracks(tracks, snapshots[0].time, snapshots[-1].time)
        return Well.of(snapshots, followed, (self.lattice.width, self.lattice.height))

    def _scaled_for(
        self, points: Points, same_unit: list[Points], *, timed: bool = False, hint: str = ""
    ) -> "WellReader":
        """The reader with the options that apply to one source. Raises if it needs others."""
        scale = self.scale
        if points.format is _TRACKS:  # they have had their options already
            scale = Scale.of(None, None, None)
        elif points.format is LABEL_MASK:
            scale = replace(scale, pixel_size=None)
        elif scale.pixel_size is not None:
            if _states_length(points) and not all(map(_states_length, self.read)):
                points.notes.append("pixel_size was applied only to the tables that state no unit of length")
                scale = replace(scale, pixel_size=None)
        elif _is_unitless(points):
            shortfall = self._shortfall(same_unit)
            scale = replace(scale, unitless_is_microns=not shortfall)
            hint = f"{shortfall} {hint}" if shortfall else ""
        needs_size = scale.pixel_size is None and not _states_length(points)
        scale.require(points, timed=timed, hint=hint if needs_size else "")
        return replace(self, scale=scale)

    def _shortfall(self, tables: list[Points]) -> str:
        """Why positions with no unit do not look like µm, or nothing if they reach across the field."""
        x, y = (max(points.rows[axis].to_numpy().max() for points in tables) for axis in "xy")
        reach = max(x / self.lattice.width, y / self.lattice.height)
        # Of n cells spread along a side, all stop short of a share s with probability s ** n.
        by_chance = 0.001 ** (1 / max(_cells_an_image(points) for points in tables)) if reach < 1 else 0
        if reach >= min(max(by_chance, _LEAST_REACH), _LEAST_REACH_OF_MANY):
            return ""
        return (
            f"The positions reach only x = {x:.4g} and y = {y:.4g} in a field of {self.lattice.width:g} × "
            f"{self.lattice.height:g} µm, so they may be in pixels, or in mm (pixel_size=1000)."
        )

    def _has_two_clocks(self, points: Points) -> bool:
        """Whether times are being used in a table that also counts its frames."""
        return self.scale.frame_interval is None and "frame" in points.rows and points.rows["frame"].nunique() > 1

    def _image(self, time: float, points: Points) -> Snapshot:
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
        if has_depth(points.rows, points.columns):
            points.notes.append(f"{points.label('z')} varies and was ignored, because an assay is flat")
        order = np.lexsort((y, x))
        return Snapshot(float(time), x[order], y[order])

    def _positions(self, points: Points) -> tuple[np.ndarray, np.ndarray]:
        x, y = (points.rows[axis].to_numpy() * self.scale.microns(points, axis) for axis in "xy")
        for axis, values, side in (("x", x, self.lattice.width), ("y", y, self.lattice.height)):
            rounding = max(1.0, side / 1000, min(self.scale.pixel_size or 0, self.cell_diameter))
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
        if self._has_two_clocks(points):
            minutes = 60 * points.rows["hour"].to_numpy()
            require_clocks_agree(points, points.rows["frame"].to_numpy(), minutes, track[1:] == track[:-1])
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
            by_times = replace(self, scale=replace(self.scale, frame_interval=None))
            return by_times._hours(points, start=start, any_first_frame=True)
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


def _states_length(points: Points) -> bool:
    return points.columns["x"].unit in MICRONS_IN and points.format.pixel_width != 1


def _is_unitless(points: Points) -> bool:
    """Whether neither the table nor the program that wrote it says anything about the unit of its positions."""
    return not (points.columns["x"].unit or points.format.pixels)


def _cells_an_image(points: Points) -> float:
    clock = next((role for role in ("frame", "time") if role in points.rows), None)
    return len(points.rows) / (max(points.rows[clock].nunique(), 1) if clock else 1)


def _require_one_time_a_frame(points: Points) -> None:
    """In images, frames and times must pair off in order. Frames that start again with each track are let be."""
    if "track" in points.rows and points.rows.groupby("track", observed=True)["frame"].min().nunique() == 1:
        return
    images = points.rows[["time", "frame"]].drop_duplicates().sort_values(["time", "frame"])
    if (odd := (images.diff() <= 0).any(axis=1)).any():
        raise ValueError(
            f"{points.table.place(odd.idxmax())}: {points.label('time')} contradicts {points.label('frame')}, since "
            'they do not rise together. Correct it, or give columns={"frame": None} to go by the times. If the table '
            'pools wells, name their column with columns={"well": ...}.'
        )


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
    missing = alive - np.isin(time, taken).sum()
    points.dropped["cells missing from an image, because their track has a gap there"] += missing
