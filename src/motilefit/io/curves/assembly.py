"""Make `Curves` of the readings of all the sources."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from ...data.curves.curve import Curve
from ...data.curves.curves import Curves
from ...data.curves.measures import MEASURES
from ...data.labels.names import natural_order
from ..columns import Chosen
from ..labels.from_columns import Record
from ..labels.layouts import Layout, labelled
from .plates import Identity, wells_of
from .readings import Import, Reading

Field: TypeAlias = tuple[float | None, float | None]


def assemble(
    sources: Sequence[Import], field: Field, cell_diameter: float | None, layout: Layout | None, chosen: Chosen
) -> Curves:
    dropped = sum((source.dropped for source in sources), Counter[str]())
    notes = [note for source in sources for note in source.notes]
    readings = dict(sorted(wells_of(sources).items(), key=lambda well: natural_order(well[0].name)))
    wells = {identity: _curve(identity.name, own) for identity, own in readings.items()}
    dropped["wells with no values"] += sum(len(well.time) == 0 for well in wells.values())
    dropped["wells with only one time"] += sum(len(well.time) == 1 for well in wells.values())
    if not (wells := {identity: well for identity, well in wells.items() if len(well.time) > 1}):
        raise ValueError(
            f"{sources[0].title}: no well has values at two or more times. If a column other than the wells' names was "
            'taken for them, name the right one with columns={"well": ...}.'
        )
    if images := {reading.image for own in readings.values() for reading in own if reading.image}:
        notes.append(f"each well is the mean of its images, of which there are up to {len(images)}")
    field = _field(field, sources, list(wells.values()))
    complete = tuple(_with_derived(well, field) for well in wells.values())
    names = tuple(identity.name for identity in wells)
    losses = {reason: int(count) for reason, count in dropped.items() if count}
    records = _records({identity: readings[identity] for identity in wells}, notes, has_layout=layout is not None)
    curves = Curves(complete, names, cell_diameter, field, dropped=losses, notes=tuple(dict.fromkeys(notes)))
    titles = {id(reading): source.title for source in sources for reading in source.readings if not reading.well}
    aliases = [[f"{identity.plate}/{identity.well}", identity.well] for identity in wells]
    for own, identity in zip(aliases, wells, strict=True):
        if title := titles.get(id(readings[identity][0])):  # a layout may name a well by its file
            own.append(title)
    return _with_plates_as_replicates(labelled(curves, records, layout, chosen, aliases))


def _curve(name: str, readings: list[Reading]) -> Curve:
    """A well's measures on all of its times. Its images are averaged."""
    readings = [reading for reading in readings if not np.isnan(reading.value).all()]
    time = np.unique(np.concatenate([np.empty(0), *(one.time[~np.isnan(one.value)] for one in readings)]))
    positions = np.unique(np.concatenate([np.empty(0), *(r.position for r in readings if r.position is not None)]))
    measures, profiles = {}, {}
    for measure in MEASURES:
        if own := [one for one in readings if one.measure == measure and one.position is None]:
            measures[measure] = _mean(name, own, time, None)[:, 0]
        if own := [one for one in readings if one.measure == measure and one.position is not None]:
            profiles[measure] = _mean(name, own, time, positions)
    return Curve(time, measures, positions, profiles)


def _mean(name: str, readings: list[Reading], time: np.ndarray, positions: np.ndarray | None) -> np.ndarray:
    images = {image: index for index, image in enumerate(dict.fromkeys(reading.image for reading in readings))}
    values = np.full((len(images), len(time), 1 if positions is None else len(positions)), np.nan)
    for one in readings:
        known = ~np.isnan(one.value)
        column = 0 if positions is None or one.position is None else np.searchsorted(positions, one.position[known])
        cells = (images[one.image], np.searchsorted(time, one.time[known]), column)
        if not np.isnan(values[cells]).all():
            raise ValueError(f"{name} is given {one.measure} twice for one time. Give each plate its own file.")
        values[cells] = one.value[known]
    counts = (~np.isnan(values)).sum(axis=0)
    return np.where(counts, np.nansum(values, axis=0) / np.maximum(counts, 1), np.nan)


def _field(given: Field, sources: Sequence[Import], wells: list[Curve]) -> Field:
    """What the user gave, or else what all the masks or profiles agree on."""
    shown = [source.field for source in sources] + [_field_of_profile(well) for well in wells]

    def agreed(axis: int) -> float | None:
        sides = [side for field in shown if (side := field[axis]) is not None]
        return float(np.median(sides)) if sides and np.ptp(sides) < 0.02 * min(sides) else None

    return given[0] or agreed(0), given[1] or agreed(1)


def _field_of_profile(well: Curve) -> Field:
    """Counts beside densities show the area of a strip, and so its length."""
    if len(well.position_um) < 2:
        return None, None
    strip = float(np.median(np.diff(well.position_um)))
    across = float(np.ptp(well.position_um)) + strip
    if not {"cell_count", "cell_density"} <= set(well.profiles):
        return across, None
    count, density = well.profiles["cell_count"], well.profiles["cell_density"]
    known = (count > 0) & (density > 0)
    return across, float(f"{count[known].sum() / density[known].sum() / strip:.3g}") if known.any() else None


def _with_derived(well: Curve, field: Field) -> Curve:
    """The size of the field turns an area into a width, and a count into a density."""
    across, along = field
    measures, profiles = dict(well.measures), dict(well.profiles)
    if along and "wound_area_um2" in measures:
        measures.setdefault("wound_width_um", measures["wound_area_um2"] / along)
    if along and across:
        for count in {"cell_count", "dead_count"} & set(measures):
            measures.setdefault(count.replace("count", "density"), measures[count] / (across * along))
    if along and "cell_count" in profiles and len(well.position_um) > 1:
        profiles.setdefault("cell_density", profiles["cell_count"] / (np.gradient(well.position_um) * along))
    in_order = [{name: own[name] for name in MEASURES if name in own} for own in (measures, profiles)]
    return well._replace(measures=in_order[0], profiles=in_order[1])


def _records(wells: dict[Identity, list[Reading]], notes: list[str], *, has_layout: bool) -> list[Record]:
    """Each well's labels. With no layout, what a wide table's heading says of a well is its condition."""
    records: list[Record] = []
    for identity, readings in wells.items():
        record = {label: value for reading in reversed(readings) for label, value in reading.labels.items()}
        if identity.plate:
            record.setdefault("plate", identity.plate)
        if identity.repeat:
            record.setdefault("replicate", identity.on_plate(str(identity.repeat)))
        records.append(record)
    if repeats := max(identity.repeat for identity in wells):
        notes.append(f"the times start again, so the rows were read as {repeats} stacked repeats, each a replicate")
    headings = [record.pop("heading", None) for record in records]
    if not has_layout:
        conditions = _conditions({heading for heading in headings if heading}, notes)
        records = [conditions.get(heading, {}) | record for heading, record in zip(headings, records, strict=True)]
    return records


def _conditions(headings: set[str], notes: list[str]) -> dict[str | None, Record]:
    """DOX 6.25, DOX 12.5 and DOX 25 are doses of one drug, but Clone 1, Clone 2 and Clone 3 are not."""
    series: dict[str, dict[str, re.Match[str]]] = {}
    for heading in headings:
        if found := re.fullmatch(r"(.*[^\d\s])[ _]+(\d+(?:[.,]\d+)?)\s?([pnuµμm]M|[nuµμm]g/m[lL])?", heading):
            series.setdefault(found[1], {})[heading] = found
    conditions: dict[str | None, Record] = {heading: {"condition": heading} for heading in headings}
    for drug, own in sorted(series.items()):
        doses = np.unique([float(found[2].replace(",", ".")) for found in own.values()])
        if len(doses) > 2 and (all(found[3] for found in own.values()) or np.median(doses[2:] / doses[1:-1]) > 1.55):
            conditions |= {
                text: {"condition": drug, "dose": found[2] + (found[3] or "")} for text, found in own.items()
            }
            notes.append(f"the numbers after {drug} in the headings were taken as its doses")
    return conditions


def _with_plates_as_replicates(curves: Curves) -> Curves:
    """Plates that repeat each other's conditions are the replicates, unless the labels name others."""
    labels = curves.labels
    if "replicate" in labels or not {"plate", "condition"} <= set(labels):
        return curves
    if labels.groupby("condition")["plate"].nunique().max() < 2:
        return curves
    note = "each plate was taken as a replicate; if several are of one experiment, use with_labels(replicate=...)"
    return replace(curves.with_labels(replicate=labels["plate"].tolist()), notes=(*curves.notes, note))
