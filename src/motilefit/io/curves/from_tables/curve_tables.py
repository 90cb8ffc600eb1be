"""Readings from a table, whether it is long, wide, or has a row for each well and a column for each time."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ....data.curves.measures import OF_PROFILES
from ....data.labels.places import place_of
from ...columns import HEADINGS, LABELS, Column, matching, split
from ...formats import Format
from ...labels.from_columns import Record, label_columns, possible_label_columns, read_labels, text_columns
from ...labels.layouts import for_data
from ...labels.well_names import plain_name
from ...points import cells
from ...points.identities import movie_of
from ...points.roles import Roles
from ...tables.table import Table
from ..measure_names import Stated, unit_within
from ..readings import Import, NoCurves, Reading
from ..times import clock_of, hours_in_one
from ..units import factor_for, impossible, microns_in_one
from .blocks import Block
from .repeats import runs_of
from .reshaping import as_long_table
from .value_columns import ValueColumn, is_numeric, measure_columns, measure_of, well_columns

_POSITION = "(position|pos|distance|location)x?|x(position|pos)?"
_WELLS = Format("curves", headings={"movie": (*HEADINGS["movie"], "(well|sample)(position|location|name)|name|id")})


def read_table(block: Block, source: Import) -> None:
    """Add a table's readings to those of its source."""
    for long in as_long_table(block, source):
        source.readings += _CurveTable(long, source).readings()
    source.plate = block.stated("vessel name|label") or source.plate


@dataclass
class _CurveTable:
    block: Block
    source: Import

    def readings(self) -> list[Reading]:
        table, source = self.block.table, self.source
        clock, values = self._scaled()
        timed = ~np.isnan(clock[:, 0]) & (clock[:, 0] >= 0)
        filled = ~np.isnan(values).all(axis=1)
        source.dropped["rows with no time"] += int((filled & np.isnan(clock[:, 0])).sum())
        source.dropped["rows before time 0"] += int((filled & (clock[:, 0] < 0)).sum())
        # A table may give a well's whole image in some rows and its profile in others, or each measure in its own.
        by_position = ~np.isnan(clock[:, 1])
        clock[~by_position, 1] = 0
        groups = self._column_groups(values)
        kinds = np.column_stack([by_position, *(np.isnan(values[:, group]).all(axis=1) for group in groups)])
        names, units, labels = self._wells(np.column_stack([clock, kinds]), timed & filled)
        readings = []
        for group, empty in zip(groups, kinds.T[1:], strict=True):
            own_units, own_values = np.where(empty, -1, units), values[:, group]
            for (unit, is_profile), rows in pd.Series(units).groupby([own_units, by_position]).indices.items():
                if unit < 0:
                    continue
                runs = runs_of(rows, clock, own_values, lambda row: table.place(self._frame.index[row]), source)
                for repeat, run in enumerate(runs, 1 if len(runs) > 1 else 0):
                    rest = Reading(names[unit], "", clock[run, 0], own_values[run], None, labels[unit], repeat)
                    rest = rest._replace(position=clock[run, 1]) if is_profile else rest
                    readings += [_of_column(rest, self._columns[n], index) for index, n in enumerate(group)]
        self._require_profile_measures(readings)
        return readings

    @cached_property
    def _clock(self) -> tuple[str, Column]:
        table = self.block.table
        if (clock := clock_of(table, self.source)) is None:
            raise NoCurves(
                f"{table.name} holds no curves: it has no column for the time. It has {list(table.headings)[:30]}. "
                'Name it with columns={"time": ...}, and give time_unit if its heading has no unit.'
            )
        number = clock[1].number
        if not clock[1].spelled and not is_numeric(table, number):
            raise ValueError(
                f"{table.name}: {table.label(number)} has values such as {table.head[number].iloc[0]!r}, which cannot "
                "be read safely as times. Add a column of hours called time_h, or write dates as 2024-01-31 13:00."
            )
        return clock

    @cached_property
    def _position(self) -> int | None:
        """A numbered stage position is a well, and is told from a profile's by its small whole numbers."""
        table, chosen = self.block.table, self.source.chosen
        if "position" in chosen:
            return None if chosen["position"] is None else table.column_for("position", chosen["position"])
        for number in matching(table.headings, "x", _POSITION):
            counts = table.head[number].str.fullmatch(r"\d\d?").all() and (table.head[number] == "1").any()
            if is_numeric(table, number) and (split(table.headings[number], "x")[1] or not counts):
                return number
        return None

    @cached_property
    def _roles(self) -> Roles:
        table, chosen = self.block.table, self.source.chosen
        stages = [n for n in matching(table.headings, "x", "position|pos|location") if n != self._position]
        headings = ["site" if n in stages else heading for n, heading in enumerate(table.headings)]
        chosen = for_data(chosen, table.headings, has_layout=self.source.has_layout)
        own = {role: choice for role, choice in chosen.items() if role in ("movie", *LABELS)}
        return Roles(replace(table, headings=headings) if "movie" not in own else table, _WELLS, own)

    @cached_property
    def _naming(self) -> list[int]:
        """The columns whose headings say that they name or label wells."""
        numbers = [column.number for column in self._roles.all("movie")]
        numbers += label_columns(self.block.table, self._roles.chosen)
        return [number for number in dict.fromkeys(numbers) if number != self._clock[1].number]

    @cached_property
    def _frame(self) -> pd.DataFrame:
        table, clock = self.block.table, self._clock[1]
        numbers = [n for n in range(len(table.headings)) if is_numeric(table, n) and n not in self._naming]
        texts = [n for n in text_columns(table, self._roles.chosen) if n not in numbers]
        if clock.spelled:
            texts.append(clock.number)
        return table.load([*self._naming, *texts], numbers)

    @cached_property
    def _time(self) -> np.ndarray:
        """In the table's own unit."""
        role, column = self._clock
        time = (cells.minutes if column.spelled else cells.numbers)(self.block.table, self._frame[column.number])
        if np.isnan(time).all():
            raise ValueError(f"{self.block.table.name}: {self.block.table.label(column.number)} is empty.")
        counted = role == "frame" or (self.source.scale.frame_interval and not column.unit)
        return time - np.nanmin(time) if counted else time

    @cached_property
    def _columns(self) -> list[ValueColumn]:
        table, source = self.block.table, self.source
        taken = {self._clock[1].number, self._position}
        if columns := measure_columns(table, source, {n for n in (*taken, *self._naming) if n is not None}):
            return columns
        # In a wide table, a column called Drug or Treatment may be a well.
        most_wells = pd.Series(self._time).value_counts().max()
        naming = [n for n in self._naming if self._frame[n].nunique() <= most_wells or not is_numeric(table, n)]
        taken |= {*naming, *(n for pattern in HEADINGS["frame"] for n in matching(table.headings, "frame", pattern))}
        numbers = [n for n in range(len(table.headings)) if n not in taken and is_numeric(table, n)]
        values = [n for n in numbers if re.fullmatch(r"values?|y|result|measurement", split(table.headings[n])[0])]
        if len(values) != 1:
            return well_columns(self.block, source, numbers)
        stated = measure_of(self.block, source)
        return [ValueColumn(values[0], stated.in_unit(unit_within(table.headings[values[0]]) or stated.unit))]

    def _column_groups(self, values: np.ndarray) -> list[list[int]]:
        """The columns of values, with those of measures that fill the same rows together."""
        groups: dict[bytes, list[int]] = {}
        for own in self._by_measure.values():
            groups.setdefault(np.isnan(values[:, own]).all(axis=1).tobytes(), []).extend(own)
        return list(groups.values())

    @cached_property
    def _by_measure(self) -> dict[Stated, list[int]]:
        """The places of each measure's columns among those of values."""
        places: dict[Stated, list[int]] = {}
        for index, column in enumerate(self._columns):
            places.setdefault(column.stated, []).append(index)
        return places

    def _scaled(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's hours and µm of position, and its values. The error names every option that is missing."""
        table, source, frame = self.block.table, self.source, self._frame
        values = np.column_stack([cells.numbers(table, frame[column.number]) for column in self._columns])
        hours = hours_in_one(*self._clock, table, self._time, source)
        keys = [split(heading, "time")[0] for heading in table.headings]
        incucyte = "elapsed" in keys
        ours = "time_h" in table.headings
        position: np.ndarray = np.full(len(frame), np.nan)
        microns: float | str = 1.0
        if self._position is not None:
            position = cells.numbers(table, frame[self._position])
            unit = split(table.headings[self._position], "x")[1]
            microns = microns_in_one(unit, table.label(self._position), source, calibrated=ours)
        factors: dict[Stated, float | str] = {}
        for stated, own in self._by_measure.items():
            what = table.label(self._columns[own[0]].number) if len(own) == 1 else f"the {stated.measure}"
            assumed = stated._replace(unit=stated.unit or ("%" if stated.is_share else "µm"))
            given = assumed if incucyte and not stated.measure.endswith(("count", "density")) else stated
            factors[stated] = factor_for(given, values[:, own], what, source, calibrated=incucyte or ours)
        faults = [fault for fault in (hours, microns) if isinstance(fault, str)]
        unscaled = {stated: fault for stated, fault in factors.items() if isinstance(fault, str)}
        if faults or len(unscaled) == len(factors) or any(stated.is_share for stated in unscaled):
            raise ValueError(f"{table.name}: {' Also, '.join([*faults, *list(unscaled.values())[:1]])}")
        for stated, fault in unscaled.items():
            source.notes.append(f"{stated.measure} was left out, because {fault.removesuffix('.')}")
        values *= [np.nan if column.stated in unscaled else factors[column.stated] for column in self._columns]
        self._require_possible(values)
        return np.column_stack([(self._time * float(hours)).round(9), position * float(microns)]), values

    def _wells(self, keys: np.ndarray, usable: np.ndarray) -> tuple[list[str], np.ndarray, list[Record]]:
        """The wells that the rows name, each row's number among them or -1, and their labels.

        One well has no two rows with the same `keys`, of which the first is the time.
        """
        table, frame, roles = self.block.table, self._frame, self._roles
        used: Collection[int | None] = {self._clock[1].number, self._position, *(c.number for c in self._columns)}
        roles = replace(roles, table=replace(roles.table, headings=_blanked(roles.table, used)))
        wells = _wells_of(roles, frame, keys, usable)
        names, units = [""], np.zeros(len(frame), int)
        if wells is not None:
            names, units = list(map(str, wells.categories)), wells.codes
            if (unnamed := usable & (units < 0)).any():
                raise ValueError(
                    f"{table.place(frame.index[unnamed.argmax()])}: the well is missing ({unnamed.sum():,} in all). "
                    "Fill it in, or delete the row."
                )
        plain = [plain_name(name) for name in names]
        names = plain if all(map(place_of, plain)) and len(set(plain)) == len(names) else names
        if len(names) == 1 and self._columns[0].well:
            names = [""]
        units = np.where(usable, units, -1)
        columns = [number for number in possible_label_columns(table) if number not in used]
        if self._columns[0].well or wells is None:  # only a column that is headed as a label can then be one
            columns = [number for number in self._naming if number in columns]
        labels = read_labels(table, frame, units, roles.chosen, self.source.notes, columns=columns)
        return names, units, labels + [{}] * (len(names) - len(labels))

    def _require_possible(self, values: np.ndarray) -> None:
        for (measure, _), own in self._by_measure.items():
            wrong, expected = impossible(measure, values[:, own])
            if wrong.any():
                row, index = np.argwhere(wrong)[0]
                table, number = self.block.table, self._columns[own[index]].number
                raise ValueError(
                    f"{table.place(self._frame.index[row])}: {table.label(number)} is {self._frame[number].iloc[row]}, "
                    f"but {measure} must be {expected} ({wrong.sum():,} such values). Leave a missing value empty, or "
                    "say what the table measures with measure=."
                )

    def _require_profile_measures(self, readings: list[Reading]) -> None:
        for reading in readings:
            if reading.position is not None and reading.measure not in OF_PROFILES and np.isfinite(reading.value).any():
                raise ValueError(
                    f"{self.block.table.name} gives {reading.measure} by position, but a profile holds one of "
                    f'{list(OF_PROFILES)}. If the positions name wells, add columns={{"position": None}}.'
                )


def _wells_of(roles: Roles, frame: pd.DataFrame, keys: np.ndarray, usable: np.ndarray) -> pd.Categorical | None:
    """A column of wells is enough if it tells the rows apart. Then a slip in a label cannot cut a well in two."""
    if "movie" not in roles.chosen and (named := matching(roles.table.headings, "movie", HEADINGS["movie"][0])):
        wells = cells.labels(roles.table, frame[named[0]], ids=False)
        if not pd.DataFrame(np.column_stack([wells.codes, keys])[usable]).duplicated().any():
            return wells
    one_track = pd.Categorical(np.zeros(len(frame)))  # like a track, a well has one row for each time
    return movie_of(roles, frame, pd.DataFrame({"time": keys[:, 0], "track": one_track}, index=frame.index))


def _of_column(rows: Reading, column: ValueColumn, index: int) -> Reading:
    """The reading of one column, from that of some rows, whose values are those of several columns."""
    return rows._replace(
        well=" ".join(filter(None, (column.well, rows.well))),
        measure=column.stated.measure,
        value=rows.value[:, index],
        labels={"heading": column.condition} | rows.labels,
        image=column.image,
    )


def _blanked(table: Table, numbers: Collection[int | None]) -> list[str]:
    return ["" if number in numbers else heading for number, heading in enumerate(table.headings)]
