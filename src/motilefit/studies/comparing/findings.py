"""What any way of measuring the conditions hands over for comparison."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ...inference.hierarchy.interface import Populations
from ...models.interface import Scale
from ...results.labels import ModelCard

#: The ends of a 95% interval from three replicates then vary by about 3% of its width between seeds.
CHAINS, DRAWS = 4, 2000


class Quantity(NamedTuple):
    """One quantity in its physical units."""

    units: str
    scale: Scale
    #: The draws of each chain in turn.
    populations: Populations
    #: Each well's or movie's own estimate.
    estimates: np.ndarray
    #: By condition: whether its data leave the quantity unknown, and whether they allow it to be 0.
    unknown: np.ndarray
    may_be_zero: np.ndarray


class Findings(NamedTuple):
    quantities: dict[str, Quantity]
    #: A row for each well or movie, in the order of the conditions.
    labels: pd.DataFrame
    card: ModelCard
    #: Further groups, settings and cautions for the result.
    groups: dict[str, xr.Dataset]
    settings: dict[str, Any]
    cautions: list[str]
