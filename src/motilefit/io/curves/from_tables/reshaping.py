"""Tables of other shapes, rewritten with a row for each time and with headings that name their measures or wells."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ....data.labels.places import row_letters
from ...columns import HEADINGS, PLATE_COLUMN, PLATE_ROW, matching, split
from ...labels.headings import labelling
from ...points import cells
from ...points.unwanted import without_summaries
from ...tables.numerals import is_number, to_numbers
from ...tables.table import Table
from ..measure_names import measure_within, unit_within
from ..readings import Import
from ..times import clock_of, hours_within, wells_and_hours
from .blocks import Block
from .imagej import imagej_table, is_imagej
from .value_columns import is_numeric, measure_columns


def as_long_table(block: Block, source: Import) -> Iterator[Block]:
    load = block.table.load
    table = replace(block.table, load=lambda *columns: without_summaries(load(*columns), source.dropped))
    if table.head.empty:
        raise ValueError(f"{table.name} is empty. Expected a row for each time.")
    if is_imagej(table.headings) and not (source.chosen.keys() - {"time", "frame", "movie"}):
        table = imagej_table(table, source)
    table = _with_plate_wells(table)
    has_clock = clock_of(table, source) is not None
    if not has_clock and (times := _times_in_headings(table, source)):
        yield from _from_time_columns(block._replace(table=table), times)
    elif not has_clock and measure_columns(table, source, ()):
        yield block._replace(table=_with_times_of_images(table, source))
    elif _columns(table, "values?") and (kinds := _columns(table, "measure|metric|variable")):
        frame = _loaded(table)
        for metric, rows in frame.groupby(frame[kinds[0]].astype(str).where(frame[kinds[0]].notna()), sort=False):
            if metric and not re.search("(?i)std|err", metric):
                own = rewritten(table, rows.drop(columns=kinds[0]), _without(table, kinds[0]))
                yield Block(own, [f"Metric: {metric}"])
    else:
        yield block._replace(table=table)


def rewritten(table: Table, frame: pd.DataFrame, headings: list[str]) -> Table:
    """A table with other columns. Its index still points at the lines of the source."""
    new = Table.of(frame.set_axis(headings, axis=1).rename_axis(None), table.name, table.row_word)
    return replace(new, decimal=table.decimal)


def _with_plate_wells(table: Table) -> Table:
    """Columns for the plate's row and column become one for the well."""
    rows, columns = _columns(table, PLATE_ROW), _columns(table, PLATE_COLUMN)
    if not (rows and columns) or _columns(table, HEADINGS["movie"][0]):
        return table
    frame = _loaded(table)
    letters = frame[rows[0]].astype(str).str.removesuffix(".0").map(row_letters)
    frame[rows[0]] = letters + frame[columns[0]].astype(str).str.removesuffix(".0")
    headings = ["well" if n == rows[0] else heading for n, heading in enumerate(table.headings) if n != columns[0]]
    return rewritten(table, frame.drop(columns=columns[0]), headings)


def _times_in_headings(table: Table, source: Import) -> dict[int, tuple[float, str]]:
    """For each column that is one time, its hours and the rest of its heading."""
    texts = [heading.lstrip("Tt") for heading in table.headings]
    bare = {number: to_numbers([text], table.decimal)[0] for number, text in enumerate(texts) if is_number(text)}
    times = {n: found for n, heading in enumerate(table.headings) if (found := hours_within(heading))}
    if len(times) < 2 <= len(bare):
        if source.scale.time_unit is None:
            raise ValueError(f'{table.name}: the times in its headings have no unit. Give time_unit, such as "h".')
        return {number: (time * source.scale.time_unit / 60, "") for number, time in bare.items()}
    return times if len(times) > 1 else {}


def _from_time_columns(block: Block, times: dict[int, tuple[float, str]]) -> Iterator[Block]:
    """Each row is a well, or a position of a profile. Headings such as 'Width 0 h' may name several measures."""
    table = block.table
    frame = _loaded(table)
    others = [number for number in range(len(table.headings)) if number not in times]
    headings, wells = [table.headings[number] for number in others], frame[others].astype(object)
    if not any(re.match("x|pos|distance", split(heading, "x")[0]) for heading in headings):
        if others and not _columns(table, "|".join(HEADINGS["movie"])) and not labelling(headings):
            headings[0] = "well"
        if not others or wells.duplicated().any():
            texts = wells.astype(str).agg(" ".join, axis=1) if others else pd.Series("well", frame.index)
            named = texts + " " + (texts.groupby(texts.to_numpy()).cumcount() + 1).astype(str)
            headings = ["well", *("condition" if heading.lower() == "well" else heading for heading in headings)]
            wells = pd.concat([named, wells], axis=1)
    for rest in dict.fromkeys(rest for _, rest in times.values()):
        own = {number: hours for number, (hours, text) in times.items() if text == rest}
        parts = [wells.assign(time=hours, value=cells.numbers(table, frame[number])) for number, hours in own.items()]
        unit = f" ({unit_within(rest)})" if unit_within(rest) else ""
        long = rewritten(table, pd.concat(parts), [*headings, "Time (h)", f"value{unit}"])
        yield Block(long, [f"Metric: {rest}"] if measure_within(rest) else block.above)


def _with_times_of_images(table: Table, source: Import) -> Table:
    """Each row is an image. Its name may give its well and its time."""
    frame, headings = _loaded(table).dropna(how="all"), list(table.headings)
    if is_numeric(table, 0) and not re.sub(r"Unnamed: 0", "", headings[0]).strip():
        frame = frame.iloc[np.argsort(cells.numbers(table, frame[0]), kind="stable")]
    images = _columns(table, "label|(image|file)(name)?")
    names = frame[images[0]].astype(str).tolist() if images else [""] * len(frame)
    if not images and (named := _columns(table, HEADINGS["movie"][0])):
        names = (frame[named[0]].astype(str) + " #" + frame.groupby(named[0]).cumcount().astype(str)).tolist()
    wells, hours = wells_and_hours(names, source, table.name)
    added = {"Time (h)": hours} | ({"well": wells} if images and any(wells) else {})
    kept = [number for number in frame.columns if number not in images and number < len(headings)]
    return rewritten(table, frame[kept].assign(**added), [*(headings[number] for number in kept), *added])


def _columns(table: Table, pattern: str) -> list[int]:
    return matching(table.headings, "", pattern)


def _without(table: Table, number: int) -> list[str]:
    return [heading for own, heading in enumerate(table.headings) if own != number]


def _loaded(table: Table) -> pd.DataFrame:
    width = len(table.headings)
    labels = labelling(table.headings) + _columns(table, HEADINGS["movie"][0])
    numbers = [number for number in range(width) if is_numeric(table, number) and number not in labels]
    frame = table.load([number for number in labels if is_numeric(table, number)], numbers)
    return frame.iloc[:, :width].copy()
