"""Which headings name labels, and which label each one is."""

import re
from collections.abc import Sequence

from ..columns import split

_NUMBERED = "(id|n|no|nr|num|number|index|name)?"
#: For each label, patterns of its headings as `label_key` leaves them, the most trusted first.
SYNONYMS = {
    "condition": (
        f"conditions?{_NUMBERED}",
        f"treatments?{_NUMBERED}",
        f"(drug|compound|inhibitor){_NUMBERED}",
        f"(experimental|treatment)?group{_NUMBERED}",
    ),
    "replicate": (
        f"replicates?{_NUMBERED}",
        f"(bio(logical)?)?(replicate|rep|repeat){_NUMBERED}",
        f"(mouse|animal|donor|patient|subject|day|date|experiment){_NUMBERED}",
    ),
    "dose": ("doses?", "(drug|compound)?(dose|dosage|conc|concentration)"),
    "dose_unit": ("(dose|conc|concentration)units?",),
}
#: Labels that keep their own names.
FACTORS = f"(genotype|strain|cellline|sex|plate|passage){_NUMBERED}"
_WITH_UNIT = re.compile(r"(?i)(.+?)(?:[ _]in)?(?:[ _]*[(\[](.+)[)\]]|[ _]+([pnuµμm]?(?:m|g[/_]m?l)|%))")


def label_key(heading: str) -> str:
    """'Metadata_Dose (µM)' gives 'dose'."""
    return split(without_unit(heading)[0])[0].removeprefix("metadata")


def without_unit(heading: str) -> tuple[str, str]:
    """'dose_uM' gives ('dose', 'uM')."""
    found = _WITH_UNIT.fullmatch(heading.strip())
    return (found[1], found[2] or found[3].replace("_", "/")) if found else (heading, "")


def label_name(heading: str) -> str:
    """'Cell Type' gives 'cell_type', which can be a keyword."""
    return re.sub(r"\W+", "_", heading.lower()).strip("_").removeprefix("metadata_")


def may_differ_by_cell(heading: str) -> bool:
    """Whether the cells of one movie could differ in a label, as those of a mixed culture do."""
    return bool(re.match("genotype|strain|cellline|sex|group|conc", label_key(heading)))


def labelling(headings: Sequence[str]) -> list[int]:
    """The columns whose headings are known to name labels."""
    known = re.compile("|".join([FACTORS, *(pattern for patterns in SYNONYMS.values() for pattern in patterns)]))
    return [number for number, heading in enumerate(headings) if known.fullmatch(label_key(heading))]
