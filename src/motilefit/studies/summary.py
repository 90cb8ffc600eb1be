"""The one table to report, in the same form for every result and under both versions of ArviZ."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .._checks import interval_level
from ..results.cautions import interval_of
from ..results.effects import effect_table
from ..results.labels import ModelCard
from ..results.posterior import to_tree
from ..results.replicates import SPREAD, cell_line
from ..stats.measures.profile import MotilityProfile
from ..stats.measures.summary import summarise_profile

_COLUMNS = ["quantity", "estimate", "low", "high", "units"]
_GROUPS = ("estimate", "comparison")


def summary(result: Any, *, level: float = 0.95) -> pd.DataFrame:
    """The quantities to report from a posterior, a comparison of conditions or a motility profile.

    Parameters
    ----------
    level : float
        Of the intervals, which leave out the same share at either end. That of a parameter which may be 0 starts
        at 0, and leaves out the whole share at its top.

    Returns
    -------
    pandas.DataFrame
        A row for each `quantity`, with its `estimate`, the `low` and `high` ends of its interval, and its `units`.
        A posterior's estimate is its median, and it has rows for each `condition` if the wells had several.
        A comparison's is the ratio to the control, or the difference for a
        signed quantity. It adds the `condition`, and whether that is `different`, in that the interval leaves out no
        effect. Both are missing for a quantity that was not compared. A quantity's intervals hold for all of
        the conditions at once. An interaction of two factors has rows like a condition's.

    Examples
    --------
    >>> import motilefit as mf
    >>> model = mf.ExclusionProcess()
    >>> table = mf.reference_table(model, ["cell_count", "displacement"], draws=2000, seed=1, progress=False)
    >>> observed = model.simulate({"diffusivity": 500, "proliferation_rate": 0.06}, seed=2)
    >>> summary(table.posterior(observed))[["quantity", "units"]]
                 quantity  units
    0         diffusivity  µm²/h
    1  proliferation_rate    1/h
    """
    level = interval_level(level)
    if isinstance(result, MotilityProfile):
        return pd.DataFrame(summarise_profile(result, level), columns=_COLUMNS)
    tree = to_tree(result)
    if "posterior" not in tree.children or "model" not in tree.attrs:
        raise ValueError("summary needs a posterior, a comparison or a motility profile that motilefit made.")
    if "comparison" in tree.children:
        return _without_withheld(effect_table(tree, level), "low")
    draws, card = cell_line(tree["posterior"]), ModelCard.from_json(tree.attrs["model"])
    reported, never_zero = card.quantities, [n for n, (low, _) in card.settings.get("bounds", {}).items() if low > 0]
    names = [*reported, *(name + SPREAD for name in reported if name + SPREAD in draws)]
    wells = tree["wells"].to_dataset() if "wells" in tree.children else xr.Dataset()
    if "condition" not in draws.dims:
        return pd.DataFrame([_row(draws[name], wells, level, never_zero) for name in names], columns=_COLUMNS)
    rows = [
        (own, *_row(draws[name].sel(condition=own), wells.sel(well=wells["condition"] == own), level, never_zero))
        for own in draws["condition"].to_numpy().tolist()
        for name in names
    ]
    return pd.DataFrame(rows, columns=["condition", *_COLUMNS])


def summary_table(result: Any) -> pd.DataFrame:
    """The `estimate` group of `data_cloning`, or the `comparison` group of `compare_conditions`, as a DataFrame."""
    groups = to_tree(result).children
    for name in _GROUPS:
        if name in groups:
            table = groups[name].to_dataset().to_dataframe()
            return _without_withheld(table, "low_95") if "different" in table else table
    raise ValueError(f"This result has none of the groups {_GROUPS}. For a posterior, use motilefit.summary.")


def _row(draws: xr.DataArray, wells: xr.Dataset, level: float, never_zero: list[str]) -> tuple[Any, ...]:
    if (name := str(draws.name)).endswith(SPREAD) or name in never_zero:
        ends = tuple(np.quantile(draws, [(1 - level) / 2, (1 + level) / 2]))
    else:
        ends = interval_of(draws.to_numpy(), level, wells[name].to_numpy() if name in wells else None)
    return name, np.median(draws), *ends, draws.attrs.get("units", "1")


def _without_withheld(table: pd.DataFrame, bound: str) -> pd.DataFrame:
    """A rate that was not compared is neither different nor alike."""
    withheld = table[bound].isna()
    return table.assign(different=table["different"].astype("boolean").mask(withheld)) if withheld.any() else table
