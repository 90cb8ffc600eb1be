"""What a result recorded, read from the form in which it is stored."""

import json
from typing import Any

import xarray as xr

from ..results.labels import ModelCard
from ..results.origin import tree_of_origin


class Record:
    """Earlier versions recorded less, so a sentence is written only if the record holds its facts."""

    def __init__(self, tree: xr.DataTree) -> None:
        self.tree, self.attributes = tree, tree.attrs
        self.kind, self.format = tree.attrs["motilefit_kind"], int(tree.attrs["motilefit_format"])
        self.settings: dict[str, Any] = json.loads(tree.attrs.get("settings", "{}"))
        self.groups = {name: group.to_dataset() for name, group in tree.children.items()}

    @property
    def card(self) -> ModelCard:
        return ModelCard.from_json(self.attributes["model"])

    @property
    def origin(self) -> "Record | None":
        """The result that this one was made from, as a prediction is from a posterior."""
        return Record(tree_of_origin(self.attributes["origin"])) if "origin" in self.attributes else None

    def size(self, group: str, axis: str) -> int:
        """The length of an axis, or 0 if the result has none such."""
        return self.groups[group].sizes.get(axis, 0) if group in self.groups else 0
