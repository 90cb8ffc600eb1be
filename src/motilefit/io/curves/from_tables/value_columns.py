"""Which columns of a table hold values, and of which measure, well or time."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from ....data.curves.measures import MEASURES
from ....data.labels.names import unescaped
from ....data.labels.places import place_of
from ...labels.well_names import plain_name
from ...tables.numerals import is_missing, is_number
from ...tables.table import Table
from ..measure_names import FLUORESCENCE, Stated, is_spread, measure_named, measure_within, unit_within
from ..readings import Import, NoCurves
from .blocks import Block

#: The Incucyte writes a well as B2, or after what its plate map says of it, and may add the number of an image.
_IMAGE = re.compile(r"(?i)(.*?)[,\s]+image\s*(\d+)")
_DESCRIBED = re.compile(r"(.*?)\s*(?::\s*(\w+)|\((\w+)\))")
_NO_WELL = re.compile(r"(?i)|unnamed: \d+|index|#|no?\.?|mean|average|avg|median|date|date[ ._]?time|time")


class ValueColumn(NamedTuple):
    """A column of values. `well` is empty if the rows name the wells, and `condition` is what a heading says of it."""

    number: int
    stated: Stated
    well: str = ""
    image: str = ""
    condition: str = ""


def measure_columns(table: Table, source: Import, taken: Collection[int]) -> list[ValueColumn]:
    """The columns whose headings name measures, as in a long table. Count1, Count2 and so on are several wells."""
    chosen = {role: choice for role, choice in source.chosen.items() if measure_named(role)}
    picked = [_picked(table, role, choice) for role, choice in chosen.items() if choice is not None]
    taken = {*taken, *(column.number for column in picked)}
    named = {_stated(role).measure for role in chosen}
    free = {n: _with_unit(table, n) for n in range(len(table.headings)) if n not in taken and is_numeric(table, n)}
    plain = [ValueColumn(n, stated) for n, heading in free.items() if (stated := measure_named(heading))]
    of_wells = [ValueColumn(n, *found) for n, heading in free.items() if (found := _measure_and_well(heading))]
    if len({column.well for column in of_wells}) > 1 and not any(map(_is_named_as_we_do, free.values())):
        plain = of_wells  # any others are their mean
    elif not plain and len(of_wells) == 1 and of_wells[0].well.isdecimal():
        plain = [of_wells[0]._replace(well="")]
    columns = [column for column in plain if column.stated.measure not in named]
    if source.measure is not None and not picked:
        same = [column for column in columns if column.stated.measure == source.measure.measure]
        columns = columns if len({column.stated for column in columns}) == 1 else same
        columns = [column._replace(stated=_overridden(column.stated, source.measure)) for column in columns]
    clear = [column for column in columns if column.stated.measure != FLUORESCENCE]
    if columns and not (clear or picked):
        raise _unclear_channel(table.name, table.label(columns[0].number))
    return picked + _without_rivals(table, clear)


def well_columns(block: Block, source: Import, numbers: list[int]) -> list[ValueColumn]:
    """A wide table has a column for each well, and says elsewhere what they all measure."""
    table = block.table
    wanted = [n for n in numbers if not is_spread(table.headings[n])]
    headings, previous = {}, ""
    for number in wanted:
        # Prism leaves the headings of a group's further columns blank.
        heading = table.headings[number] or (previous if table.head[number].any() and number - 1 in headings else "")
        if not _NO_WELL.fullmatch(heading):
            headings[number] = previous = unescaped(heading)
    if not headings:
        raise NoCurves(
            f"{table.name} holds no curves: it has no column of values beside the time. It has "
            f'{list(table.headings)[:30]}. Name a measure\'s column with columns={{"wound_width_um": ...}}.'
        )
    source.dropped["columns of standard errors or means"] += sum(
        bool(re.match(r"(?i)mean|av|median", table.headings[n])) or n not in wanted
        for n in numbers
        if n not in headings
    )
    stated = measure_of(block, source)
    parts = {number: _parts(heading) for number, heading in headings.items()}
    on_plate = all(place_of(well) for well, _, _ in parts.values())
    copies, seen = Counter(headings.values()), Counter[str]()
    columns = []
    for number, heading in headings.items():
        well, image, condition = parts[number]
        if not on_plate:
            well = condition = found[1] if (found := _IMAGE.fullmatch(heading)) else heading
        seen[heading] += 1
        repeat = seen[heading] if copies[heading] > 1 else 0
        if repeat and on_plate:
            raise ValueError(f"{table.name} has two columns called '{heading}'. Delete one, or rename it.")
        columns.append(ValueColumn(number, stated, f"{well} ({repeat})" if repeat else well, image, condition))
    return columns


def measure_of(block: Block, source: Import) -> Stated:
    """What a table measures, if its headings do not say: by `measure`, by the lines above it, or by its name."""
    metric = block.stated("metric|measure")
    if source.measure is not None:
        found = measure_within(metric)
        return _overridden(found[0] if found else Stated("", unit_within(metric)), source.measure)
    titles = [metric] if metric else [*(line for line in block.above if ":" not in line), source.title.split("/")[-1]]
    for title in titles:
        if found := measure_within(title):
            if found[0].measure == FLUORESCENCE:
                raise _unclear_channel(block.table.name, repr(title))
            if not metric:
                source.notes.append(f"{title!r} was taken to mean {found[0].measure}; if it does not, give measure=")
            return found[0]
    cause = f"has the metric {metric!r}, which is not known" if metric else "does not say what it measures"
    raise NoCurves(
        f"{block.table.name} {cause}. Give measure=, which is one of {list(MEASURES)}. It has the columns "
        f"{list(block.table.headings)[:12]}."
    )


def checked_measure(text: object, option: str) -> Stated:
    found = measure_named(text) if isinstance(text, str) else None
    if found is None or found.measure == FLUORESCENCE:
        raise ValueError(
            f"{option} is {text!r}, but it must be one of {list(MEASURES)}, or a measure and its unit in words, such "
            'as "wound width (px)".'
        )
    return found


def is_numeric(table: Table, number: int) -> bool:
    """Whether a column is mostly numbers, or empty. A stray word among them gets an error later."""
    written = [cell for cell in table.head[number].to_numpy()[:12] if not is_missing(cell)]
    return 2 * sum(map(is_number, written)) >= len(written)


def _stated(role: str) -> Stated:
    return checked_measure(role, "A key of columns")


def _picked(table: Table, role: str, choice: object) -> ValueColumn:
    number = table.column_for(role, choice)
    return ValueColumn(number, _overridden(Stated("", unit_within(_with_unit(table, number))), _stated(role)))


def _overridden(own: Stated, given: Stated) -> Stated:
    """The user's measure in the file's unit, so that wound_width_um does not pass pixels off as µm."""
    return given.in_unit(own.unit or given.unit)


def _with_unit(table: Table, number: int) -> str:
    unit = table.unit_under(number)
    return f"{table.headings[number]} ({unit})" if unit_within(unit) else table.headings[number]


def _is_named_as_we_do(heading: str) -> bool:
    return heading in MEASURES and "_" in heading


def _measure_and_well(heading: str) -> tuple[Stated, str] | None:
    found = None if measure_named(heading) else measure_within(re.sub(r"(?<=[a-z]{3})(?=\d+\b)", " ", heading))
    return (found[0], plain_name(found[1])) if found and found[1] else None


def _parts(heading: str) -> tuple[str, str, str]:
    """'DMSO: B2, Image 1' gives ('B2', '1', 'DMSO')."""
    text, image = found.groups() if (found := _IMAGE.fullmatch(heading)) else (heading, "")
    if described := _DESCRIBED.fullmatch(text):
        return plain_name(described[2] or described[3]), image, described[1]
    return plain_name(text), image, ""


def _without_rivals(table: Table, columns: list[ValueColumn]) -> list[ValueColumn]:
    """Of two columns for one measure, that in the better unit wins, as µm does over pixels."""
    best: dict[tuple[str, str], list[ValueColumn]] = {}
    for column in columns:
        best.setdefault((column.well, column.stated.measure), []).append(column)
    for key, rivals in best.items():
        best[key] = [column for column in rivals if column.stated.unit[:1] not in ("", "p")] or rivals
        if len(best[key]) > 1:
            raise ValueError(
                f"{table.name} has more than one column that could be {key[1]}: "
                f"{', '.join(table.label(column.number) for column in best[key])}. Choose with "
                f'columns={{"{key[1]}": ...}}.'
            )
    return [rivals[0] for rivals in best.values()]


def _unclear_channel(name: str, what: str) -> ValueError:
    return ValueError(
        f"{name}: {what} is a fluorescent channel, which may show every cell or only dead ones. Say which with "
        'measure=, such as "cell_count", "confluence", "dead_count" or "dead_confluence".'
    )
