"""Read tracks from tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from .clock import frames_from_times, usual_interval
from .columns import _microns, find, positions, require
from .movie import Movie
from .tables import Source, Table, read_table
from .track_labels import Labels
from .tracks import Tracks
from .units import HOURS_IN, Duration, to_hours


def read_tracks(
    source: Source | Sequence[Source],
    *,
    frame_interval: Duration | None = None,
    time_unit: str | None = None,
    pixel_size: float | None = None,
    columns: Mapping[str, object] | None = None,
) -> Tracks:
    """Read a table of tracks, or a list of them, each of which is a movie."""
    sources = list(source) if isinstance(source, list | tuple) else [source]
    tables = [read_table(one, f"movie {number}") for number, one in enumerate(sources, 1)]
    minutes = None if frame_interval is None else 60 * to_hours(frame_interval, "frame_interval")
    movies, labels = zip(*(_movie(t, columns or {}, minutes, time_unit, pixel_size) for t in tables), strict=True)
    return Tracks(movies, tuple(Path(table.name).stem for table in tables), labels=labels)


def _movie(
    table: Table, chosen: Mapping[str, object], interval: float | None, unit: str | None, pixel_size: float | None
) -> tuple[Movie, Labels]:
    axes = list(positions(table, chosen, pixel_size))
    if (z := find(table, "z", chosen)) is not None and np.ptp(depth := table.numbers(z.heading)):
        axes.append(depth * _microns(table, z, pixel_size))
    track, ids = pd.factorize(table.numbers(require(table, "track", chosen).heading).astype(int), sort=True)
    counter = require(table, "time" if interval is None else "frame", chosen)
    scale = interval or 60 * HOURS_IN.get(unit or counter.unit, 0)
    if not scale:
        raise ValueError(f"{table.name}: '{counter.heading}' has no unit. Give time_unit or frame_interval.")
    time = table.numbers(counter.heading) * scale
    order = np.lexsort((time, track))
    track, time = track[order].astype(np.int64), time[order] - time.min()
    linked = np.diff(track) == 0
    if not linked.any() or not np.diff(time)[linked].all():
        raise ValueError(f"{table.name}: expected tracks of several points, each at a time of its own.")
    interval = interval or usual_interval(np.diff(time)[linked])
    frame = frames_from_times(time, linked, interval)
    return Movie(track, frame, time, np.column_stack(axes)[order], interval), Labels(ids)
