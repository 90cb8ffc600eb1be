"""What a result keeps of its data, and of any result that it was made from, so that its methods can be reported."""

import json
from typing import Any

import xarray as xr

from .labels import to_json

_SAMPLES = ("draw", "cell")


def extent_of(data: Any) -> dict[str, Any]:
    """How the data were recorded, and how much of them there is. Data of a user's own type may say nothing."""
    accounts = (getattr(data, name, None) for name in ("design", "sizes"))
    return {aspect: value for account in accounts if callable(account) for aspect, value in account().items()}


def origin_of(tree: xr.DataTree) -> dict[str, str]:
    """An attribute with a result's own attributes, its test of fit, and the labels of its groups, but no draws."""
    if "motilefit_kind" not in tree.attrs:  # the checks also take posteriors from other programs
        return {}
    groups = {name: group.to_dataset().drop_dims(_SAMPLES, errors="ignore") for name, group in tree.children.items()}
    outline = {
        name: (group if name == "goodness_of_fit" else group.drop_vars(group.data_vars)).drop_attrs().to_dict()
        for name, group in groups.items()
    }
    return {"origin": to_json({"attributes": dict(tree.attrs), "groups": outline})}


def tree_of_origin(text: str) -> xr.DataTree:
    """As much of the result as `origin_of` kept."""
    origin = json.loads(text)
    groups = {name: xr.Dataset.from_dict(group) for name, group in origin["groups"].items()}
    return xr.DataTree.from_dict({"/": xr.Dataset(attrs=origin["attributes"]), **groups})
