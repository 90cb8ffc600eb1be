"""Tables that are results, such as a ranking of designs, as they are stored."""

import json

import pandas as pd
import xarray as xr

from ..running.storage import stamp
from .labels import to_json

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


def as_check(frame: pd.DataFrame) -> pd.DataFrame:
    """Mark the table that a check returns as a result, which can be saved."""
    frame.attrs = {**stamp("check")}
    return frame
