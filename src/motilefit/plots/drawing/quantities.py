"""The labels and scales of a result's quantities."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...data.labels.labelled import listed
from ...results.cautions import interval_of
from ...results.labels import ModelCard
from ...results.origin import tree_of_origin
from ...words import in_words, with_units

CHOOSE = "Choose with var_names=."


class Quantities:
    """What the attributes of a result say of its quantities. Those of a table that a user made may say nothing."""

    def __init__(self, attrs: Mapping[Any, Any]) -> None:
        if "model" not in attrs and "origin" in attrs:  # a check records the result that it was made from
            attrs = tree_of_origin(attrs["origin"]).attrs
        self.card = ModelCard.from_json(attrs["model"]) if "model" in attrs else ModelCard("", (), {}, {}, {}, {})
        self.settings = json.loads(attrs.get("settings", "{}"))

    def words(self, name: str) -> str:
        return in_words(name, model=self.card.name)

    def label(self, name: str, units: str | None = None) -> str:
        return with_units(self.words(name), self._units(name) if units is None else units)

    def varies_by_factors(self, name: str) -> bool:
        """As the model declares. By default rates, lengths and times do, and pure numbers such as shares do not."""
        scales = {**self.card.scales, **self.settings.get("replicate_scales", {})}
        usual = "linear" if self._units(self.card.physical(name)[0]) in ("", "1") else "log"
        return bool(scales.get(name, scales.get(self._parameter(name), usual)) == "log")

    def suits_log_axis(self, name: str, draws: np.ndarray) -> bool:
        """Whether a quantity varies by factors, and these draws of it stay clear of 0. Any wells are the columns."""
        draws = draws.reshape(len(draws), -1)
        draws = draws[:, np.isfinite(draws).all(axis=0)]
        if not self.varies_by_factors(name) or not draws.size or draws.min() <= 0:
            return False
        never_zero = self.card.settings.get("bounds", {}).get(self._parameter(name), [0])[0] > 0
        return bool(never_zero or interval_of(draws, 0.95, draws)[0] > 0)

    def _units(self, name: str) -> str:
        card = self.card
        return card.rates[name].units if name in card.rates else {**card.units, **card.derived}.get(name, "")

    def _parameter(self, name: str) -> str:
        return self.card.rates[name].parameter if name in self.card.rates else name


def chosen(var_names: Sequence[str] | None, known: Sequence[str], usual: Sequence[str] | None = None) -> list[str]:
    """The names that a user asked for, or else the `usual` ones, which by default are all that are known."""
    if not known:
        raise ValueError("This result has no values to draw, since all were withheld. Its cautions say why.")
    names = list(known if usual is None else usual) if var_names is None else listed(var_names)
    if not names or not set(names) <= set(known):
        raise ValueError(f"var_names is {var_names!r}, but the quantities that can be shown are {list(known)}.")
    return names
