"""Read tracks from the files that trackers write."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ..data.tracks import Tracks
from ..data.units import Duration
from .columns import Chosen, checked_choices
from .labels.layouts import Layout, for_data, labelled
from .points.assembly import assemble
from .points.depth import has_depth
from .points.rows import Points, read_points, tally
from .points.scale import Scale
from .tables.sources import Each, Source, by_name, movie_names, open_table, titled

_NEEDS = ("track", "time")


def read_tracks(
    source: Source | Sequence[Source] | Mapping[str, Source],
    *,
    frame_interval: Each[Duration] = None,
    time_unit: Each[str] = None,
    pixel_size: Each[float] = None,
    z_step: Each[float] = None,
    layout: Layout | None = None,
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
    layout : path, DataFrame or dict, optional
        The labels of the movies, such as `condition` and `replicate`, by their names.
    columns : dict, optional
        The headings or numbers of "x", "y", "z", "track", "time", "frame", "movie", "condition", "replicate" or
        "dose". None leaves one out.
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
    chosen, sources = checked_choices(columns), titled(source, sheet, "movie")
    tables = ((title, open_table(one, title, chosen, _NEEDS)) for title, one in sources.items())
    read = {
        title: read_points(table, for_data(chosen, table.headings, has_layout=layout is not None), _NEEDS)
        for title, table in tables
    }
    parts = [(title, own, part) for title, points in read.items() for own, part in points.movies()]
    keyed = isinstance(source, Mapping)
    alone = Counter(title for title, _, _ in parts)
    names = movie_names([(title, "" if keyed and alone[title] == 1 else own) for title, own, _ in parts])
    options = {"frame_interval": frame_interval, "time_unit": time_unit, "pixel_size": pixel_size, "z_step": z_step}
    by_movie = [by_name(value, option, list(sources), names) for option, value in options.items()]
    axes = _axes(read)
    assembled = []
    for name, (title, _, part) in zip(names, parts, strict=True):
        scale = Scale.of(*(each.get(name, each.get(title)) for each in by_movie))
        hint = f'One value applies to every source. To give this one its own, write it as {{"{title}": ...}}.'
        scale.require(part, timed=True, deep="z" in axes, hint=hint if len(sources) > 1 else "")
        assembled.append(assemble(part, scale, axes))
    movies, numbering = zip(*assembled, strict=True)
    dropped, notes = tally(read.values())
    tracks = Tracks(movies, tuple(names), numbering=numbering, dropped=dropped, notes=notes)
    records = [part.labels.get(own, {}) for _, own, part in parts]
    return labelled(tracks, records, layout, chosen, [(own, title) for title, own, _ in parts])


def _axes(read: dict[str, Points]) -> str:
    deep = {
        title: any(has_depth(part.rows, part.columns) for _, part in points.movies()) for title, points in read.items()
    }
    if len(set(deep.values())) > 1:
        one, other = (read[next(title for title in deep if deep[title] == kind)].table.name for kind in (True, False))
        raise ValueError(
            f'{one} is in 3D, but {other} is in 2D. Read them apart, or project with columns={{"z": None}}.'
        )
    return "xyz" if any(deep.values()) else "xy"
