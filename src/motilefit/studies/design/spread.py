"""How much replicates differ, as a user states it or as a pilot showed it."""

import json
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..._checks import number_from_zero
from ...results.effects import comparison_tree
from ...results.labels import ModelCard
from ...results.posterior import to_tree
from ...results.replicates import SPREAD


class PilotSpread(NamedTuple):
    """Draws of SDs, by quantity. They are of its log, unless it is among the `signed`."""

    #: Between the true values of wells or movies.
    spread: dict[str, np.ndarray]
    #: Between the estimates of replicates, with their errors, but without what pairing removes.
    scatter: dict[str, np.ndarray]
    signed: set[str]
    paired: bool
    #: Whether the SDs are of wells or movies within a single replicate.
    one_replicate: bool


def read_pilot(result: Any) -> PilotSpread:
    """From a comparison of conditions, or from a fit of several wells."""
    tree = to_tree(result)
    settings = json.loads(tree.attrs.get("settings", "{}"))
    if "comparison" in tree.children:
        scales, scatter = settings["replicate_scales"], comparison_tree(tree)["scatter"].to_dataset()
        spread = {name: tree["populations"][name + SPREAD].to_numpy()[..., 0].ravel() for name in scales}
        scatters = {name: scatter[name].to_numpy().ravel() for name in scales}
        signed = {name for name in scales if scales[name] != "log"}
        return PilotSpread(spread, scatters, signed, settings["paired"], settings["one_replicate"])
    if "wells" not in tree.children:
        raise ValueError("A pilot must be the result of compare_conditions, or of fit on two or more wells.")
    rates = ModelCard.from_json(tree.attrs["model"]).reported
    pilot = PilotSpread({}, {}, set(), paired=False, one_replicate=False)
    for name in (name for name in rates if name + SPREAD in tree["posterior"]):
        wells = tree["wells"][name].transpose(..., "well").to_numpy()
        if settings.get("replicate_scales", {}).get(rates[name].parameter, "log") != "log":
            pilot.signed.add(name)
        errors = (wells if name in pilot.signed else np.log(np.maximum(wells, 1e-100))).std(axis=(0, 1))
        pilot.spread[name] = tree["posterior"][name + SPREAD].to_numpy().ravel()
        pilot.scatter[name] = np.hypot(pilot.spread[name], np.median(errors))
    return pilot


def spread_of(spread: Any, rates: Sequence[str]) -> np.ndarray:
    """The SD of each rate's log between wells, from one number for all, a dict, or a pilot."""
    if isinstance(spread, Real):
        spread = dict.fromkeys(rates, spread)
    elif not isinstance(spread, dict):  # a result is a mapping too
        spread = {name: np.median(draws) for name, draws in read_pilot(spread).spread.items() if name in rates}
    if not spread or not set(spread) <= set(rates):
        raise ValueError(f"spread is for {list(spread)}, but it must be for some of {list(rates)}.")
    return np.array([number_from_zero(spread.get(name, 0), f"The spread of {name}") for name in rates])
