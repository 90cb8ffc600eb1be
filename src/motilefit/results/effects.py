"""The intervals and verdicts of a comparison, which allow for its several conditions."""

import json
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ..models.interface import Scale
from .posterior import to_tree

DIMS = ("chain", "draw", "condition")


class Effect(NamedTuple):
    """One quantity's effects, by condition. Those that were withheld are NaN."""

    quantity: str
    is_ratio: bool
    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray
    probability_higher: np.ndarray

    @property
    def different(self) -> np.ndarray:
        return np.asarray((self.low > self.is_ratio) | (self.high < self.is_ratio))


def effect_name(quantity: str, scale: Scale) -> str:
    return f"{quantity}_{'ratio' if scale == 'log' else 'difference'}"


def comparison_tree(result: Any) -> xr.DataTree:
    """A result of `compare_conditions` that has the replicates' own estimates, which early versions did not keep."""
    tree = to_tree(result)
    if "replicates" not in tree.children or "comparison" not in tree.children:
        advice = "Run it again, since this one is from an earlier version." * ("comparison" in tree.children)
        raise ValueError(f"Expected the result of compare_conditions. {advice}".strip())
    return tree


def effect_table(tree: xr.DataTree, level: float) -> pd.DataFrame:
    """The table of `motilefit.summary`. Any interactions follow the conditions, and are a family of their own."""
    simultaneous, rows = json.loads(tree.attrs["settings"]).get("simultaneous", False), []
    for group in (tree[name].to_dataset() for name in ("posterior", "interactions") if name in tree.children):
        effects = [(_effect(draws, level, simultaneous=simultaneous), draws.attrs) for draws in group.values()]
        for index, condition in enumerate(group["condition"].to_numpy().tolist()):
            for effect, attributes in effects:
                units = "ratio" if effect.is_ratio else attributes.get("units", "1")
                ends = effect.estimate[index], effect.low[index], effect.high[index]
                rows.append((condition, effect.quantity, *ends, units, effect.different[index]))
    return pd.DataFrame(rows, columns=["condition", "quantity", "estimate", "low", "high", "units", "different"])


def verdicts(draws: xr.Dataset) -> xr.Dataset:
    """The `comparison` group of a result, from its `posterior`."""
    effects = [_effect(each, 0.95, simultaneous=True) for each in draws.values()]
    is_ratio = np.array([effect.is_ratio for effect in effects])
    middle, low, high, higher, different = (
        np.column_stack([getattr(effect, field) for effect in effects])
        for field in ("estimate", "low", "high", "probability_higher", "different")
    )
    columns = {
        "ratio": np.where(is_ratio, middle, np.nan),
        **({} if is_ratio.all() else {"difference": np.where(is_ratio, np.nan, middle)}),
        "low_95": low,
        "high_95": high,
        "probability_higher": higher,
        "different": different,
    }
    labels = {"condition": draws["condition"].to_numpy(), "rate": [effect.quantity for effect in effects]}
    return xr.Dataset({name: (tuple(labels), values) for name, values in columns.items()}, labels)


def _effect(labelled: xr.DataArray, level: float, *, simultaneous: bool) -> Effect:
    quantity, _, kind = str(labelled.name).rpartition("_")
    draws = labelled.transpose(*DIMS).to_numpy().reshape(-1, labelled.sizes["condition"])
    values = np.log(draws) if kind == "ratio" else draws
    ends = np.quantile(values, [0.5, (1 - level) / 2, (1 + level) / 2], axis=0)
    if simultaneous and (compared := np.isfinite(ends[0])).sum() > 1:
        ends[1:] = ends[0] + (ends[1:] - ends[0]) * _widening(values[:, compared], ends[:, compared], level)
    higher = np.where(np.isnan(ends[0]), np.nan, (values > 0).mean(axis=0))
    middle, low, high = np.exp(ends) if kind == "ratio" else ends
    return Effect(quantity, kind == "ratio", middle, low, high, higher)


def _widening(draws: np.ndarray, ends: np.ndarray, level: float) -> float:
    """The factor by which all intervals must widen to hold all their effects at once. This is Dunnett's (1955) test."""
    middle, low, high = ends
    reach = np.maximum(np.where(draws < middle, middle - low, high - middle), 1e-100)
    return float(np.quantile((abs(draws - middle) / reach).max(axis=1), level))
