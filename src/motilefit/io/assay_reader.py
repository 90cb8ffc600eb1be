"""Read wells from tables of positions, or from tracks."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._checks import positive_number, whole_number
from ..data.assay import Assay
from ..data.lattice import Lattice
from ..data.tracks import Tracks
from ..data.units import Duration, to_hours
from ..data.wells import Snapshot
from .columns import Chosen, checked_choices
from .labels.from_columns import Record
from .labels.layouts import Layout, labelled
from .points.rows import Points, tally
from .points.scale import Scale
from .tables.sources import Source, movie_names, titles
from .well_reader import WellReader

Images = Mapping[Duration, Source]


def read_assay(
    wells: Sequence[Images] | Mapping[str, Images] | Images | Source | Sequence[Source] | Tracks,
    *,
    field: tuple[float, float],
    cell_diameter: float,
    tracks: Sequence[Source | None] | Mapping[str, Source] | Source | Tracks | None = None,
    frame_interval: Duration | None = None,
    first_frame: int | None = None,
    time_unit: str | None = None,
    pixel_size: float | None = None,
    layout: Layout | None = None,
    columns: Chosen | None = None,
    times: Sequence[Duration] | None = None,
    sheet: str | int | None = None,
) -> Assay:
    """Read the cell positions of one or more wells, each imaged at two or more times.

    Parameters
    ----------
    wells : list of dict, table or Tracks
        For each well, a dict from times (such as "18 h") to files or DataFrames with a row for each cell, or to
        label masks (TIFF, PNG or arrays) that cover the field.
        A dict of such dicts also names the wells. A sheet of a workbook is given as (path, sheet).
        Or: one table with columns for well, time or frame, x and y; or `Tracks`, or anything that `read_tracks`
        reads, in which each movie is a well and every cell must be present.
    field : (float, float)
        The width (x) and height (y) of an image, in µm. Positions are measured from its corner.
    cell_diameter : float
        In µm. It sets the spacing of the lattice, so the density at which cells are confluent.
    tracks : list, optional
        For each well, None or a table with columns for track, x, y, and time or frame. The movies of `Tracks` go to
        the wells of the same names, or in order if no name is shared.
    frame_interval : time, optional
        The time between frames.
    first_frame : int, optional
        The frame of the well's first image. By default, the lowest in the table, which must be 0 or 1.
    time_unit : str, optional
        The unit of a time column, if its heading gives none. That time is on the images' clock.
    pixel_size : float, optional
        The µm in one unit of x and y. Positions with no unit need it if they stop well short of `field` on
        both axes. It overrides a unit in the headings, unless only some of the tables state one.
    layout : path, DataFrame or dict, optional
        The labels of the wells, such as `condition` and `replicate`: a table, a plate-shaped grid or a .PlateMap.
    columns : dict, optional
        The headings of "x", "y", "track", "time", "frame", "well", "condition", "replicate" or "dose", if they are
        not recognised.
    times : list of time, optional
        The images to take from one table or from tracks. By default all, or the first and last of more than 12.
    sheet : str, optional
        The sheet to read, if `wells` is a workbook.

    Examples
    --------
    >>> import pandas as pd
    >>> before = pd.DataFrame({"x": [10, 50], "y": [20, 30]})
    >>> after = pd.DataFrame({"x": [15, 55, 70], "y": [45, 30, 90]})
    >>> read_assay([{"0 h": before, "18 h": after}], field=(100, 100), cell_diameter=20)
    Assay of 1 well: 100 × 100 µm, 5 × 5 sites of 20 µm
      well 1: 2 cells at 0 h, 3 cells at 18 h
    """
    if np.shape(field) != (2,):
        raise ValueError(f"field is {field!r}, but it must be the (width, height) of an image in µm.")
    size = (positive_number(field[0], "The field's width"), positive_number(field[1], "The field's height"))
    reader = WellReader(
        lattice=Lattice.over(size, positive_number(cell_diameter, "cell_diameter")),
        cell_diameter=cell_diameter,
        chosen=checked_choices(columns),
        scale=Scale.of(frame_interval, time_unit, pixel_size),
        first_frame=None if first_frame is None else whole_number(first_frame, "first_frame", least=0),
        has_layout=layout is not None,
    )
    listed: list[Any] = list(wells) if isinstance(wells, list | tuple) else [wells]
    if listed and not any(isinstance(one, Mapping) for one in listed):
        images = _open_series(reader, listed if sheet is None else [(one, sheet) for one in listed], times)
    elif times is not None or sheet is not None:
        raise ValueError("times and sheet apply to one table of all images. In a dict, give (path, sheet) for each.")
    else:
        images = {name: _open_images(reader, name, own) for name, own in _name_wells(wells).items()}
    tracked = {
        name: reader.open(source, f"The table of tracks of {name}", ("track", "time"))
        for name, source in _tracks_by_well(tracks, list(images)).items()
        if source is not None
    }
    read = tuple(reader.well(own.snapshots(), tracked.get(name), own.tables) for name, own in images.items())
    dropped, notes = tally(reader.read)
    if isinstance(wells, Tracks):
        empty = Counter({"movies with no tracks": len(wells.movies) - len(images)})
        dropped, notes = dict(Counter(wells.dropped) + empty + Counter(dropped)), wells.notes + notes
    assay = Assay(read, reader.lattice, tuple(images), dropped, notes)
    records, aliases = zip(*((own.labels, own.aliases) for own in images.values()), strict=True)
    return labelled(assay, records, layout, reader.chosen, aliases)


class _OpenWell(NamedTuple):
    """The tables that hold a well's images, and the call that makes the images once every table is open."""

    tables: list[Points]
    snapshots: Callable[[], tuple[Snapshot, ...]]
    labels: Record
    aliases: tuple[str, ...] = ()


def _open_images(reader: WellReader, name: str, images: Images) -> _OpenWell:
    opened = reader.open_images(name, images)
    first, *later = (next(iter(points.labels.values()), {}) for points in opened.values())
    labels = {label: value for label, value in first.items() if all(own.get(label) == value for own in later)}
    return _OpenWell(list(opened.values()), partial(reader.images, opened), labels)


def _open_series(reader: WellReader, sources: list[Any], times: Any) -> dict[str, _OpenWell]:
    if times is not None and not isinstance(times, list | tuple):
        raise ValueError(f'times is {times!r}, but it must be a list such as ["0 h", "18 h"].')
    hours = None if times is None else [to_hours(time, "One of times", zero=True) for time in times]
    titled, wells = [], []
    for title, source in zip(titles(sources, "well"), sources, strict=True):
        table = reader.open(source, title, ("time",))
        for own, well in table.movies():
            titled.append((title, own))
            snapshots = partial(reader.series, own or title, well, table, hours)
            wells.append(_OpenWell([table], snapshots, table.labels.get(own, {}), (own, title)))
    return dict(zip(movie_names(titled), wells, strict=True))


def _name_wells(wells: Any) -> dict[str, Images]:
    if isinstance(wells, Mapping) and all(isinstance(images, Mapping) for images in wells.values()):
        named = {str(name): images for name, images in wells.items()}
    else:
        listed = wells if isinstance(wells, list | tuple) else [wells]
        named = {f"well {number}": images for number, images in enumerate(listed, 1)}
    if not named or not all(isinstance(images, Mapping) for images in named.values()):
        raise ValueError('wells must be a list with a dict for each well: [{"0 h": "a.csv", "18 h": "b.csv"}].')
    return named


def _tracks_by_well(tracks: Any, names: list[str]) -> dict[str, Source | Tracks | None]:
    if tracks is None:
        return {}
    if isinstance(tracks, Mapping):
        if unknown := set(map(str, tracks)) - set(names):
            raise ValueError(f"tracks names {sorted(unknown)}, but the wells are {names}.")
        return {str(name): source for name, source in tracks.items()}
    listed = tracks if isinstance(tracks, list | tuple) else [tracks]
    if isinstance(tracks, Tracks):
        movies = zip(tracks.names, tracks.movies, strict=True)
        listed = [tracks.select(movies=name) if len(movie.track) else None for name, movie in movies]
        # Movies that share their names with wells go by those names, whatever their order.
        if set(tracks.names) & set(names):
            return _tracks_by_well(dict(zip(tracks.names, listed, strict=True)), names)
    if len(listed) != len(names):
        raise ValueError(f"tracks has {len(listed)} entries for {len(names)} wells. Use None for a well without.")
    return dict(zip(names, listed, strict=True))
