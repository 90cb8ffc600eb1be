"""Read wound curves, growth curves and profiles."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from ..._checks import positive_number
from ...data.curves.curves import Curves
from ...data.curves.measures import MEASURES
from ...data.units import Duration
from ..columns import LABELS, Chosen, with_usual_roles
from ..labels.layouts import Layout
from ..points.scale import Scale
from ..tables.sources import Each, Source, by_name, titled, titles
from .assembly import Field, assemble
from .from_tables.value_columns import checked_measure
from .measure_names import measure_named
from .readings import Import
from .sources import are_masks, read_source


def read_curves(
    source: Source | Sequence[Source] | Mapping[Any, Any],
    *,
    layout: Layout | None = None,
    measure: Each[str] = None,
    cell_diameter: float | None = None,
    field: Field | None = None,
    pixel_size: Each[float] = None,
    frame_interval: Each[Duration] = None,
    time_unit: Each[str] = None,
    columns: Chosen | None = None,
    sheet: str | int | Sequence[str | int] | None = None,
    wound: Literal["black", "white"] | None = None,
) -> Curves:
    """Read measures of wells over time, recognising the format from the content.

    Incucyte exports, long and wide tables, a file for each well, ImageJ's results and wound tools, PyScratch, profiles
    and binary masks of a wound are read. No unit is guessed. `measure` and the options for scale each take one value,
    a list with one for each source, or a dict by the sources' names. Print the result to see what was found.

    Parameters
    ----------
    source : path, folder, DataFrame, or a list or dict of them
        Sources with different measures of the same wells are joined. A dict's keys are measures, or else they name
        wells or plates, and each may have a list of sources. Masks are a folder, a list, a stack or a dict by time.
    layout : path, DataFrame or dict, optional
        The labels of the wells, such as `condition` and `dose`: a table, a plate-shaped grid or a .PlateMap.
    measure : str, optional
        What a file holds, if it does not say: one of those that `Curves` lists, or words such as "wound width (px)".
    cell_diameter : float, optional
        In µm. It sets the density at which cells are confluent.
    field : (float or None, float or None), optional
        The size of an image in µm, across the wound and along it. The second turns a wound's area into its width, and
        both turn a count into a density.
    pixel_size : float, optional
        The µm in one unit of length. Lengths and areas that state no unit need it: give 1 if they are in µm.
    frame_interval : time, optional
        The time between rows or images that have no time, such as "1 h".
    time_unit : str, optional
        The unit of the time column: "s", "min", "h" or "d".
    columns : dict, optional
        The headings of "well", "time", "frame", "position", a label or a measure. None leaves one out.
    sheet : str or list of str, optional
        The sheets of a workbook to read. By default, all that hold curves.
    wound : "black" or "white", optional
        The wound's colour in masks. By default, it is the colour that has the other on both sides.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"time_h": [0, 6, 12], "A1": [700, 520, 330], "A2": [690, 610, 515]})
    >>> read_curves(table, measure="wound_width_um", layout={"A1": "control", "A2": "drug"})
    Curves of 2 wells: 3 times from 0 to 12 h
      wound_width_um: from a median of 695 to 422.5 µm
      Label condition: control, drug
    """
    if wound not in (None, "black", "white"):
        raise ValueError(f'wound is {wound!r}, but it must be "black" or "white".')
    diameter = None if cell_diameter is None else positive_number(cell_diameter, "cell_diameter")
    size, chosen = _checked_field(field), _checked_columns(columns)
    groups = _groups(source, sheet)
    names = [title for own in groups.values() for title in own]
    options = {"frame_interval": frame_interval, "time_unit": time_unit, "pixel_size": pixel_size, "measure": measure}
    each = [by_name(value, option, names, [key for key in groups if key]) for option, value in options.items()]
    read: list[Import] = []
    for key, own in groups.items():
        is_measure = _is_measure(key)
        for title, one in own.items():
            *scale, named = (option.get(title, option.get(key)) for option in each)
            named = key if is_measure else named
            stated = None if named is None else checked_measure(named, "measure")
            empty = Import(title, Scale.of(*scale), chosen, layout is not None, stated, "" if is_measure else key)
            read += read_source(one, empty, wound)
    return assemble(read, size, diameter, layout, chosen)


def _groups(source: Any, sheet: Any) -> dict[str, dict[str, Any]]:
    """The sources by their titles, under each key of a dict, or else under an empty key."""
    if isinstance(source, Iterator):
        source = list(source)
    if are_masks(source):
        return {"": {titles([source], "well")[0]: source}}
    if not isinstance(source, Mapping) or not source:
        return {"": titled(source, sheet, "table")}
    groups = {}
    for key, own in source.items():
        listed = list(own) if isinstance(own, Iterator) else own
        if isinstance(listed, list) and not are_masks(listed):
            groups[str(key)] = {f"{key}/{title}": one for title, one in titled(listed, sheet, "table").items()}
        elif isinstance(listed, Mapping) and not are_masks(listed):
            raise ValueError(f"source[{key!r}] is a dict, but only masks go in one, by time. Give a list of files.")
        else:
            groups[str(key)] = {str(key): listed if sheet is None else (listed, sheet)}
    return groups


def _is_measure(key: str) -> bool:
    return (found := measure_named(key)) is not None and found.measure in MEASURES


def _checked_field(field: Any) -> Field:
    if field is None:
        return None, None
    if not isinstance(field, Sequence) or len(field) != 2:
        raise ValueError(
            f"field is {field!r}, but it must be the size of an image in µm, as (across the wound, along it). Either "
            "may be None."
        )
    across, along = (None if side is None else positive_number(side, "A side of field") for side in field)
    return across, along


def _checked_columns(columns: Chosen | None) -> Chosen:
    chosen = with_usual_roles(columns, {"time_h": "time", "position_um": "position"})
    roles = ("time", "frame", "position", *LABELS)
    if unknown := [role for role in chosen if role not in ("movie", *roles) and not _is_measure(str(role))]:
        raise ValueError(f"columns has {unknown}, but its keys must be among {['well', *roles, *MEASURES]}.")
    return chosen
