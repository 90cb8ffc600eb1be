"""What every kind of file becomes: readings, each of one measure in one well."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..columns import Chosen
from ..labels.from_columns import Record
from ..points.scale import Scale
from .measure_names import Stated


class NoCurves(ValueError):
    """A table holds something else than curves, so a folder or a workbook can be read without it."""


class Reading(NamedTuple):
    """Values of one measure, in hours and in the measure's own unit.

    Attributes
    ----------
    well : str
        What its source calls the well. It is empty if the source is one well.
    position : array, optional
        For a profile, the µm across the wound of each value.
    labels : dict
        Those that its source gives.
    repeat : int
        Counted from 1, if the source gives this well several times. Otherwise 0.
    image : str
        Which image of the well, if there are several.
    """

    well: str
    measure: str
    time: np.ndarray
    value: np.ndarray
    position: np.ndarray | None = None
    labels: Record = {}
    repeat: int = 0
    image: str = ""


@dataclass
class Import:
    """One source as it is being read: the options that apply to it, and what has been found so far.

    Attributes
    ----------
    title : str
        Its name among the sources.
    measure : Stated, optional
        The measure that the user named for it.
    key : str
        Its key in a dict of sources, unless that names a measure.
    plate : str
        What it says of its plate, as an Incucyte export does.
    field : (float or None, float or None)
        What it shows of the size of an image.
    """

    title: str
    scale: Scale
    chosen: Chosen
    has_layout: bool
    measure: Stated | None = None
    key: str = ""
    plate: str = ""
    readings: list[Reading] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    field: tuple[float | None, float | None] = (None, None)
