"""The wells or movies in a result: their labels, and their population."""

import re
from typing import Any

import pandas as pd
import xarray as xr

SPREAD = "_well_spread"
#: The ending of the groups of draws that take `cell_diameter` to be exact, in a result whose own draws do not.
GIVEN_DIAMETER = "_given_diameter"


def cell_line(group: Any) -> xr.Dataset:
    """A group of draws, in which each rate that varies between wells is that of their population.

    Files of format 1 give the rate's own name to a pooled estimate, and call the population's `_population`.
    """
    draws = xr.Dataset(group.data_vars)
    names = {name: str(name).removesuffix("_population") for name in draws}
    renamed = {old: new for old, new in names.items() if old != new and new + SPREAD in draws}
    return draws.drop_vars(list(renamed.values()), errors="ignore").rename(renamed)


def with_labels(group: xr.Dataset, dim: str, labels: pd.DataFrame) -> xr.Dataset:
    """A group whose `dim` has the index of `labels` as its coordinate, and each of its columns as another.

    A file cannot hold missing text, so that is empty. A label whose name is taken has "_label" added to it.
    """
    coordinates = {dim: labels.index.to_numpy() if labels.index.dtype.kind == "i" else labels.index.to_numpy(str)}
    for label, values in labels.items():
        name = re.sub(r"\W", "_", str(label))
        name += "_label" * (name in (dim, *group.dims, *group.data_vars, *coordinates))
        coordinates[name] = (
            values.to_numpy(float) if label == "dose" else values.astype("string").fillna("").to_numpy(str)
        )
    return group.assign_coords({name: (dim, values) for name, values in coordinates.items()})
