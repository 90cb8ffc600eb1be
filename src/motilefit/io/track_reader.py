"""Read tracks from the files that trackers write."""

import os
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from ..data.tracks import Tracks
from ..data.units import Duration
from .columns import Chosen, checked_choices
from .points.assembly import assemble
from .points.depth import has_depth
from .points.rows import Points, read_points, tally
from .points.scale import Scale
from .tables.sources import Source, movie_names, open_table, titles

T = TypeVar("T")
#: One value for all movies, a list with one for each source, or a dict by the name of the movie or source.
Each: TypeAlias = T | Sequence[T | None] | Mapping[str, T] | None
_NEEDS = ("track", "time")


def read_tracks(
    source: Source | Sequence[Source] | Mapping[str, Source],
    *,
    frame_interval: Each[Duration] = None,
    time_unit: Each[str] = None,
    pixel_size: Each[float] = None,
    z_step: Each[float] = None,
    columns: Chosen | None = None,
    sheet: str | int | Sequence[str | int] | None = None,
) -> Tracks:
    """Read cell tracks, recognising the format from the content.

    Imaris, TrackMate, Manual Tracking, ibidi, MTrackJ, trackpy, btrack, napari, CellProfiler, celltrackR, GEFF and
    plain tables are read. No unit is guessed: the four options for scale override the file, and are required where
    it has none. Each takes one value, a list with one for each source, or a dict by movie name. Print the result to
    see what was dropped.

    Parameters
    ----------
    source : path, DataFrame, or a list or dict of them
        Each is one movie, or several if it has a column that names them. A dict's keys name the movies.
    frame_interval : time, optional
        The time between frames, such as "24 s".
    time_unit : str, optional
        The unit of the time column: "ms", "s", "min", "h" or "d".
    pixel_size : float, optional
        The µm in one unit of x and y. Positions that state no unit need it: give 1 if they are in µm.
    z_step : float, optional
        The µm in one unit of z. By default it is `pixel_size`, unless z is known to count slices.
    columns : dict, optional
        The headings or numbers of "x", "y", "z", "track", "time", "frame" or "movie". None leaves one out.
    sheet : str or list of str, optional
        The sheets of a workbook, each a movie. It is needed only if several hold tracks.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"track": [7, 7, 7], "frame": [1, 2, 4], "x": [0, 3, 9], "y": [0, 4, 12]})
    >>> read_tracks(table, frame_interval="30 s", pixel_size=1)
    Tracks in 2D: 1 movie, 1 track, 3 points
      movie 1: 1 track, 3 points in 9 × 12 µm; 4 frames 30 s apart; median speed 10 µm/min; 1 gap
    """
    chosen, sources = checked_choices(columns), _titled(source, sheet)
    read = {
        title: read_points(open_table(one, title, chosen, _NEEDS), chosen, _NEEDS) for title, one in sources.items()
    }
    parts = [(title, own, part) for title, points in read.items() for own, part in points.movies()]
    keyed = isinstance(source, Mapping)
    alone = Counter(title for title, _, _ in parts)
    names = movie_names([(title, "" if keyed and alone[title] == 1 else own) for title, own, _ in parts])
    options = {"frame_interval": frame_interval, "time_unit": time_unit, "pixel_size": pixel_size, "z_step": z_step}
    by_name = [_by_name(value, option, list(sources), names) for option, value in options.items()]
    axes = _axes(read)
    assembled = []
    for name, (title, _, part) in zip(names, parts, strict=True):
        scale = Scale.of(*(each.get(name, each.get(title)) for each in by_name))
        hint = f'One value applies to every source. To give this one its own, write it as {{"{title}": ...}}.'
        scale.require(part, timed=True, deep="z" in axes, hint=hint if len(sources) > 1 else "")
        assembled.append(assemble(part, scale, axes))
    movies, labels = zip(*assembled, strict=True)
    dropped, notes = tally(read.values())
    return Tracks(movies, tuple(names), labels=labels, dropped=dropped, notes=notes)


def _titled(source: Any, sheet: Any) -> dict[str, Any]:
    if isinstance(source, Mapping):
        listed = list(source.values())
    else:
        listed = list(source) if isinstance(source, Generator | map | filter | list | tuple) else [source]
    if not listed:
        raise ValueError("source is empty, but it must hold a file or a DataFrame. If it came from a glob, check that.")
    sheets = [] if sheet is None else list(sheet) if isinstance(sheet, list | tuple) else [sheet]
    if len(sheets) > 1 and isinstance(source, Mapping):
        raise ValueError("With a dict of sources, give each sheet a key of its own, as the pair (path, sheet).")
    if sheets and not all(isinstance(one, str | os.PathLike) for one in listed):
        raise ValueError(f"sheet is {sheet!r}, but only a workbook's path can have sheets. Leave it out.")
    listed = [(one, name) for one in listed for name in sheets] or listed
    names = list(map(str, source)) if isinstance(source, Mapping) else titles(listed, "movie")
    return dict(zip(names, listed, strict=True))


def _by_name(value: Any, option: str, sources: list[str], movies: list[str]) -> dict[str, Any]:
    if isinstance(value, Mapping):
        if unknown := set(map(str, value)) - {*sources, *movies}:
            raise ValueError(f"{option} names {sorted(unknown)}, but the movies are {movies}.")
        return {str(name): own for name, own in value.items()}
    if not isinstance(value, list | tuple):
        return dict.fromkeys(sources, value)
    if len(value) != len(sources):
        raise ValueError(
            f"{option} has {len(value)} values, but there are {len(sources)} sources. Give one value, one for each "
            f"source, or a dict by the movies' names: {movies}."
        )
    return dict(zip(sources, value, strict=True))


def _axes(read: dict[str, Points]) -> str:
    deep = {
        title: any(has_depth(part.rows, part.columns) for _, part in points.movies()) if "z" in points.rows else False
        for title, points in read.items()
    }
    if len(set(deep.values())) > 1:
        one, other = (read[next(title for title in deep if deep[title] == kind)].table.name for kind in (True, False))
        raise ValueError(
            f'{one} is in 3D, but {other} is in 2D. Read them apart, or project with columns={{"z": None}}.'
        )
    return "xyz" if any(deep.values()) else "xy"
