"""Find the well that a layout means, however its name was written."""

import re

from ...data.labels.places import place_of, well_at

_EXTENSION = re.compile(r"(?i)\.(csv|tsv|txt|xlsx?|ods|xml|tiff?|png|jpe?g|mdf|geff|nd2|czi)$")


def plain_name(name: str) -> str:
    """'b02' and 'Well B2' give 'B2'. Any other name is as it was."""
    place = place_of(re.sub(r"(?i)^well[ _]*", "", name.strip()))
    return name if place is None else well_at(*place)


def loose(name: str) -> str:
    """What is left of a name without its case, its spacing, and the extension of its file."""
    return "".join(plain_name(_EXTENSION.sub("", name.strip())).lower().split())
