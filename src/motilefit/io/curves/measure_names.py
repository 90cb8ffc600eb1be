"""Recognise a measure and its unit in a heading, in the Incucyte's Metric, or in the name of a file."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from ...data.curves.measures import MEASURES
from ...data.units import MICRONS_IN
from ..columns import PIXELS, unit_in

PERCENT, FRACTION = "%", "fraction"
#: What a fluorescent channel is taken for when nothing says whether it shows all cells or dead ones.
FLUORESCENCE = "fluorescence"

_WOUND = "(wound|scratch|gap)"
_COVER = "(area)?(confluenc[ey]|cover|coverage)"
_COUNT = "(count|counts|number|num)"
_DEAD = "(dead|death|dying|apoptotic|apoptosis|annexinv?|caspase|cytotox|yoyo|sytox|marker|cells?)"
_LIVE = "(live|cells?|nuclei|nuclear|nuclight|h2b)"
#: Patterns of the words for each measure, joined and without fillers. The unit may then make an area a percentage.
_PATTERNS = {
    "relative_wound_density": f"(rel|relative)?{_WOUND}density|rwd",
    "wound_confluence": f"{_WOUND}{_COVER}|wc",
    "wound_closure": f"(relative)?{_WOUND}?(area)?(closure|closed|healed)(area)?",
    "wound_width_um": f"{_WOUND}?width|ww|gap(size|distance)?",
    "wound_area_um2": f"(open|cellfree|free|{_WOUND})*area",
    "confluence": f"{_LIVE}*{_COVER}",
    "cell_count": f"{_LIVE}*{_COUNT}|({_COUNT}|n|no)?(cells|nuclei)",
    "cell_density": f"{_LIVE}*dens(ity)?",
    "dead_confluence": f"{_DEAD}+({_COVER}|area)(?<!cellarea)|deathmarker",
    "dead_count": f"{_DEAD}+{_COUNT}|({_COUNT}|n)?dead(cells)?",
}
_FILLERS = {"mean", "average", "avg", "total", "of", "in", "per", "image", "well", "object", "objects", "phase", "sq"}
_COLOURS = {"green", "red", "orange", "nir", "gfp", "rfp", "fluorescence"}
_DERIVED = re.compile(r"normali[sz]ed|ratio|intensity|eccentricity|rate|speed|velocity|initial")
_SPREAD = re.compile(r"std|stdev|stderr|sd|sem|cv|err|error|deviation|variance")
_WORD = re.compile(r"%|[^\s_()\[\]/\\,.^:;%+-]+")


class Stated(NamedTuple):
    """One of `MEASURES`, and the unit in which a file gives it: a length, PERCENT, FRACTION, or empty for none."""

    measure: str
    unit: str = ""

    def in_unit(self, unit: str) -> "Stated":
        """An area in % is another measure than one in µm², and so is a count in a unit of area."""
        share = unit in (PERCENT, FRACTION)
        if self.measure.startswith("wound_area") and unit:
            return Stated("wound_area_percent" if share else "wound_area_um2", unit)
        if self.measure.endswith("_count") and unit and not share:
            return Stated(self.measure.replace("count", "density"), unit)
        return Stated(self.measure, unit)

    @property
    def is_share(self) -> bool:
        return self.measure in MEASURES and MEASURES[self.measure].unit.startswith("%")


@lru_cache(maxsize=2**12)
def measure_named(text: str) -> Stated | None:
    """The measure that the whole of a text names: 'Wound Width (µm)' gives ('wound_width_um', 'µm')."""
    if (name := text.strip().lower()) in MEASURES:
        return Stated(name, "µm" if "µm" in MEASURES[name].unit else "")
    words, unit = _words_and_unit(text)
    kept = [word.lower() for word in words if word.lower() not in _FILLERS]
    colours = _COLOURS.intersection(kept)
    joined = "".join(word for word in kept if word not in colours)
    measure = next((measure for measure, pattern in _PATTERNS.items() if re.fullmatch(pattern, joined)), None)
    if colours and (not joined or (measure and not measure.startswith("dead") and not re.search("nuc|h2b", joined))):
        return Stated(FLUORESCENCE, unit)
    if measure is None or (measure == "wound_area_um2" and re.search("(?i)object|phase", text)):
        return None
    return Stated(measure).in_unit(unit)


@lru_cache(maxsize=2**12)
def measure_within(text: str) -> tuple[Stated, str] | None:
    """The measure that some of a text's words name, and the other words: 'BR1_RWD' leaves 'BR1'."""
    words, unit = _words_and_unit(text)
    if len(words) > 20 or is_spread(text) or any(_DERIVED.fullmatch(word.lower()) for word in words):
        return None
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length + 1):
            phrase, rest = words[start : start + length], words[:start] + words[start + length :]
            # Labs call the Incucyte's confluence after the channel in which it is measured.
            found = measure_named("confluence" if " ".join(phrase).lower() == "phase" else " ".join(phrase))
            if found and phrase[0].lower() not in ("well", "image") and phrase[-1].lower() != "well":
                unclear = _COLOURS.intersection(map(str.lower, rest)) and found.measure in ("confluence", "cell_count")
                return Stated(FLUORESCENCE if unclear else found.measure).in_unit(unit), " ".join(rest)
    return None


def is_spread(heading: str) -> bool:
    """Whether a heading is that of a standard error or the like."""
    return any(_SPREAD.fullmatch(word.lower()) for word in _words(heading))


def unit_within(text: str) -> str:
    return _words_and_unit(text)[1]


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return _WORD.findall(re.sub(r"\^-?2|(?<=m)[-−]2|\b1 ?/|(?i:per well|/well)", " ", spaced))


def _words_and_unit(text: str) -> tuple[list[str], str]:
    words: list[str] = []
    unit = ""
    for word in _words(text):
        found = _unit(word)
        is_dose = bool(words) and words[-1].isdecimal() and word.endswith("M")  # as in 5 µM
        if found and not is_dose:
            unit = found
        else:
            words.append(word)
    return words, unit


def _unit(word: str) -> str:
    word = word.lower().removesuffix("2")
    if word in ("%", "percent", "percentage", "pct"):
        return PERCENT
    if word in (FRACTION, "inch", "inches"):
        return word
    return unit if (unit := unit_in(word)) in MICRONS_IN or unit in PIXELS else ""
