"""The measures that curves can hold, each under one name and in one unit."""

from typing import NamedTuple


class Measure(NamedTuple):
    """What a measure is called in words, its unit, and whether only a scratched well has it."""

    words: str
    unit: str
    of_wound: bool = False

    @property
    def label(self) -> str:
        return f"{self.words} ({self.unit})" if self.unit else self.words


MEASURES = {
    "wound_width_um": Measure("wound width", "µm", of_wound=True),
    "wound_area_um2": Measure("wound area", "µm²", of_wound=True),
    "wound_area_percent": Measure("open area", "% of the image", of_wound=True),
    "wound_closure": Measure("wound closure", "%", of_wound=True),
    "relative_wound_density": Measure("relative wound density", "%", of_wound=True),
    "wound_confluence": Measure("wound confluence", "%", of_wound=True),
    "confluence": Measure("confluence", "%"),
    "cell_count": Measure("cell count", ""),
    "cell_density": Measure("cell density", "cells/µm²"),
    "dead_confluence": Measure("area of the death marker", "%"),
    "dead_confluence_2": Measure("area of the second death marker", "%"),
    "dead_count": Measure("dead cell count", ""),
    "dead_density": Measure("dead cell density", "cells/µm²"),
}
#: The measures that can be given by position across the wound.
OF_PROFILES = ("confluence", "cell_count", "cell_density")
