"""The .PlateMap files of the Incucyte's plate map editor, which are XML."""

from collections import defaultdict
from typing import NamedTuple
from xml.etree import ElementTree

from ...data.labels.places import ROWS, well_at
from ..tables.text import Text
from .from_columns import Record
from .layout_tables import Entry


class _Compound(NamedTuple):
    name: str
    dose: str
    unit: str


def plate_map_entries(text: Text) -> list[Entry]:
    """A well's compounds are its condition. On a plate with none, its growth condition or its cells are."""
    with text.open() as file:
        written = file.read().lstrip()
    if "<!ENTITY" in written:
        raise ValueError(f"{text.name} defines XML entities, which no .PlateMap does. Save it again.")
    try:
        root = ElementTree.fromstring(written)
    except ElementTree.ParseError as error:
        raise ValueError(f"{text.name} is cut short or damaged XML ({error}). Copy or save it again.") from error
    wells = {_name(well, text): well for well in root.iterfind(".//wells/well") if well.find(".//wellItem") is not None}
    if not wells:
        raise ValueError(f"{text.name} is XML, but no .PlateMap with any well filled in. Give a table as the layout.")
    compounds = {name: _compounds(well) for name, well in wells.items()}
    doses = defaultdict(set)
    for compound in (compound for own in compounds.values() for compound in own):
        doses[compound.name].add(compound.dose)
    labels = {name: _other_labels(well) for name, well in wells.items()}
    for name, own in labels.items():
        if doses:
            own |= _treatment(compounds[name], {compound: len(values) for compound, values in doses.items()})
        else:
            own["condition"] = own.get("growth_condition") or own.get("cell_type")
    return [Entry(name, own, text.name) for name, own in labels.items()]


def _name(well: ElementTree.Element, text: Text) -> str:
    row, column = well.get("row", ""), well.get("col", "")
    if not (row.isdecimal() and column.isdecimal() and int(row) < len(ROWS)):
        raise ValueError(f"{text.name} has a well at row {row!r} and column {column!r}. Save it again.")
    return well_at(int(row), int(column))


def _items(well: ElementTree.Element, kind: str) -> list[tuple[str, ElementTree.Element]]:
    """Each item of one kind, and what it is called."""
    return [
        (reference.get("description") or reference.get("displayName", ""), item)
        for item in well.iterfind(f".//wellItem[@type='{kind}']")
        for reference in item.iterfind("referenceItem")
    ]


def _compounds(well: ElementTree.Element) -> list[_Compound]:
    return sorted(
        _Compound(name, item.get("concentration", ""), item.get("concentrationUnits", ""))
        for name, item in _items(well, "Compound")
    )


def _treatment(compounds: list[_Compound], doses_on_plate: dict[str, int]) -> Record:
    """The dose is that of the compound with the most doses on the plate. Any others are named with theirs."""
    if not compounds:
        return {"condition": "untreated"}
    dosed, *others = sorted(compounds, key=lambda compound: -doses_on_plate[compound.name])
    condition = " + ".join([dosed.name, *(" ".join(filter(None, other)) for other in others)])
    return {"condition": condition, "dose": dosed.dose, "dose_unit": dosed.unit}


def _other_labels(well: ElementTree.Element) -> Record:
    cells = _items(well, "CellType")
    values = {
        "growth_condition": [name for name, _ in _items(well, "GrowthCondition")],
        "cell_type": [name for name, _ in cells],
        "passage": [item.get("passage", "") for _, item in cells],
        "seeding_density": [item.get("seedingDensity", "") for _, item in cells],
    }
    return {label: " + ".join(texts) for label, texts in values.items() if any(texts)}
