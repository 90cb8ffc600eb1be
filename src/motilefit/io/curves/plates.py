"""Decide which readings are of one well, and name the wells."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...data.labels.places import well_within
from .measure_names import measure_within
from .readings import Import, Reading


class Identity(NamedTuple):
    """A well among those of all the sources. `plate` is empty if there is one plate, and `repeat` 0 if one repeat."""

    plate: str
    well: str
    repeat: int

    @property
    def name(self) -> str:
        return self.on_plate(f"{self.well} #{self.repeat}" if self.repeat else self.well)

    def on_plate(self, text: str) -> str:
        return f"{self.plate}/{text}" if self.plate else text


def wells_of(sources: Sequence[Import]) -> dict[Identity, list[Reading]]:
    """Sources that give different measures of the same wells are one plate. Those that give the same are several."""
    titles = _own_names(sources)
    plates = _plates(sources, titles)
    several = len({plates[source.title] for source in sources if any(reading.well for reading in source.readings)}) > 1
    wells: dict[Identity, list[Reading]] = {}
    for source in sources:
        for reading in source.readings:
            plate = plates[source.title] if several and reading.well else ""
            wells.setdefault(Identity(plate, reading.well or titles[source.title], reading.repeat), []).append(reading)
    return wells


def _plates(sources: Sequence[Import], titles: dict[str, str]) -> dict[str, str]:
    """The plate of each source, by the coarsest grouping in which no well has a measure twice."""
    by_key = {source.title: source.key for source in sources}
    by_vessel = {source.title: source.key or source.plate for source in sources}
    by_title = {source.title: source.title for source in sources}
    by_rest = {source.title: _without_measure(source.title) for source in sources}
    groupings = [] if _are_numbered_plates(sources) else [by_key, by_vessel]
    groupings += [by_rest] if len(set(by_rest.values())) < len(sources) else []
    return next((plates for plates in groupings if not _clash(sources, plates, titles)), by_title)


def _own_names(sources: Sequence[Import]) -> dict[str, str]:
    """What to call the well of each source that is one well. 'A1_data' is A1, and 'left_width' is left."""
    alone = [source for source in sources if any(not reading.well for reading in source.readings)]
    by_well = {source.title: source.key or well_within(source.title) or "" for source in alone}
    by_rest = {source.title: source.key or _without_measure(source.title) or "well 1" for source in alone}
    one_plate = dict.fromkeys(by_well, "")
    fitting = (names for names in (by_well, by_rest) if all(names.values()) and not _clash(alone, one_plate, names))
    return next(fitting, {source.title: source.title for source in alone})


def _clash(sources: Sequence[Import], plates: dict[str, str], titles: dict[str, str]) -> bool:
    """Whether two sources would give one well the same measure."""
    given = Counter(
        (plates[source.title], well or titles[source.title], *what)
        for source in sources
        for well, *what in {(one.well, one.measure, one.position is None) for one in source.readings}
    )
    return max(given.values(), default=0) > 1


def _without_measure(title: str) -> str:
    folder, slash, name = title.rpartition("/")
    found = measure_within(name)
    return (folder + slash + (found[1] if found else name)).strip("/")


def _are_numbered_plates(sources: Sequence[Import]) -> bool:
    """Whether the titles differ by a number beside their measures, as day1_width and day2_count do."""
    rests = {_without_measure(source.title) for source in sources}
    named = all(measure_within(source.title.rpartition("/")[2]) for source in sources)
    return named and len(rests) > 1 and len({re.sub(r"\d+", "#", rest) for rest in rests}) == 1
