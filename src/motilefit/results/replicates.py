"""Read the population of wells that a result holds."""

from typing import Any

import xarray as xr

SPREAD = "_well_spread"


def cell_line(group: Any) -> xr.Dataset:
    """A group of draws, in which each rate that varies between wells is that of their population.

    Files of format 1 give the rate's own name to a pooled estimate, and call the population's `_population`.
    """
    draws = xr.Dataset(group.data_vars)
    names = {name: str(name).removesuffix("_population") for name in draws}
    renamed = {old: new for old, new in names.items() if old != new and new + SPREAD in draws}
    return draws.drop_vars(list(renamed.values()), errors="ignore").rename(renamed)
