"""Tables that are results, such as a ranking of designs, as they are stored."""

import json
from typing import Any

import pandas as pd
import xarray as xr

from ..running.storage import stamp
from .labels import to_json, versions
from .origin import origin_of

INDEX = "motilefit_index"


def frame_to_tree(frame: pd.DataFrame) -> xr.DataTree:
    """Columns are numbered, because a heading may hold characters that a netCDF name may not."""
    flat = frame.reset_index()
    columns = {
        f"column_{number}": ("row", values.to_numpy(), {"long_name": str(name)})
        for number, (name, values) in enumerate(flat.items())
    }
    return xr.DataTree(xr.Dataset(columns, attrs={**frame.attrs, INDEX: to_json(list(frame.index.names))}))


def frame_from_tree(tree: xr.DataTree) -> pd.DataFrame:
    flat = pd.DataFrame({column.attrs["long_name"]: column.to_numpy() for column in tree.data_vars.values()})
    levels = json.loads(tree.attrs[INDEX])
    frame = flat.set_index(list(flat.columns[: len(levels)])).rename_axis(levels)
    frame.attrs = {name: value for name, value in tree.attrs.items() if name != INDEX}
    return frame


def as_check(
    frame: pd.DataFrame, method: str, settings: dict[str, Any], origin: xr.DataTree | None = None
) -> pd.DataFrame:
    """Mark a small table as a result, with the call that made it and any result that it was made from."""
    record = {"settings": to_json({"method": method, **settings}), "versions": versions()}
    frame.attrs = {**stamp("check"), **record, **({} if origin is None else origin_of(origin))}
    return frame
