"""The words in which figures and prose name parameters, statistics, measures, parts and models.

A name that is not listed here, such as a user's own, reads as it is written, with spaces for its underscores.
"""

import re
from collections.abc import Sequence
from typing import Any

from .data.curves.measures import MEASURES

_QUANTITIES = {
    "p_move": "probability of moving in a step",
    "p_divide": "probability of dividing in a step",
    "edge_density": "density at the wound's edge",
    "starting_width": "starting width of the wound",
    "wound_share": "wound's share of the image",
    "speed_mean": "mean speed",
    "speed_mean_spread": "spread of cells' mean speeds",
    "speed_sd": "SD of speed",
    "speed_sd_spread": "spread of cells' SDs of speed",
    "turn_mean": "mean turn speed",
    "turn_mean_spread": "spread of cells' mean turn speeds",
    "turn_sd": "SD of turn speed",
    "turn_sd_spread": "spread of cells' SDs of turn speed",
    "speed_alpha": "Lévy exponent of speed",
    "speed_scale": "scale of speed",
    "run_alpha": "Lévy exponent of run time",
    "run_scale": "scale of run time",
    "jitter": "localisation error",
    "z_jitter": "extra localisation error along z",
    "z_speed_ratio": "relative speed along z",
    "speed_spread": "spread of cells' speeds",
    "persistence_spread": "spread of cells' persistence",
    "speed_persistence_coupling": "coupling of speed and persistence",
    "pause_share": "share of time paused",
    "drift_coupling": "coupling of drift and activity",
    "pinned_share": "share of cells at the stack's ends",
    "mark_distance": "distance before a mark is moved",
    "wrong_link_rate": "share of wrong links",
    "wrong_link_reach": "reach of wrong links",
    "wrong_link_reach_z": "reach of wrong links along z",
    "wrong_link_return": "chance of return after a wrong link",
    "wrong_link_crowding": "clustering of wrong links",
    "median_speed": "median speed of a track",
    "median_turn_speed": "median turn speed of a track",
    "meandering": "meandering index",
    "msd_slope": "slope of the log MSD",
    **{f"drift_{axis}": f"drift along {axis}" for axis in "xyz"},
    "alignment_x": "alignment along x",
    "alignment_diagonal": "alignment along the diagonal",
}
_STATISTICS = {
    **{f"binning_variance_{size}": f"variance of counts in {size} × {size} bins" for size in (2, 4, 8)},
    **{f"largest_cluster_{count}": f"largest {count}-connected cluster" for count in (4, 8)},
    "row_pair_counts": "pair counts by row",
    "row_pair_correlation": "pair correlation by row",
    "profile_decay": "decay of the density profile",
    "log_sheet_density": "log density of the cell sheet",
    "track_spreading": "spreading of tracks",
    "width_course": "relative change in wound width",
    "relative_density_course": "rise in relative wound density",
    "wound_confluence_course": "rise in wound confluence",
    "confluence_course": "log growth of confluence",
    "count_course": "log growth of the cell count",
    "dead_course": "rise in the death marker",
    "profile_course": "relative density profile",
    "curve_roughness": "log roughness of the curve",
    "speed_quantiles": "quantiles of speed",
    "turn_quantiles": "quantiles of turn speed",
    "meandering_quantiles": "quantiles of meandering",
    "msd_growth": "local slope of the log MSD",
    "speed_turn_correlation": "correlation of speed and turn",
    "track_speeds": "speeds within and between tracks",
    "track_turns": "turns within and between tracks",
    "track_differences": "differences between tracks",
    "turn_by_speed": "turn speed by step speed",
    "turning_by_size": "cosine of turns by step size",
    "jumps": "frequency and kinds of jumps",
    "convergence": "velocity towards the centre",
    "jump_share": "share of steps that jump",
    "axis_balance": "balance between the axes",
    "axis_memory": "persistence along a line",
    "direction_memory": "persistence of direction",
    "speed_memory": "autocorrelation of speed",
    "step_memory": "autocorrelation of velocity",
    "step_power": "log variance of velocity",
    "step_scale": "log scale of speed",
    "step_sizes": "log odds of shorter steps",
    "still_steps": "log odds of standing still",
    "level_steps": "log odds of keeping level",
}
_CLASSES = {
    "ExclusionProcess": "exclusion process",
    "MeanFieldProcess": "mean-field exclusion process",
    "PersistentWalk": "persistent random walk",
    "Brownian": "Brownian walk",
    "LevyWalk": "Lévy walk",
    "HomoCRW": "homogeneous CRW",
    "HeteroCRW": "heterogeneous CRW",
    "InverseHomoCRW": "inverse homogeneous CRW",
    "InverseHeteroCRW": "inverse heterogeneous CRW",
    "Activity": "changing activity",
    "Bias": "directional bias",
    "CellDifferences": "differences between cells",
    "FlatZ": "slower motion along z",
    "Jitter": "localisation error",
    "ZJitter": "localisation error along z",
    "StackEnds": "cells held at the stack's ends",
    "StillMarks": "marks left in place",
    "WholePixels": "rounding to pixels",
}
#: The axes of built-in statistics. One whose labels speak for themselves has no words.
_AXES = {
    "lag": "lag (frames)",
    "share": "quantile",
    "distance": "distance (sites)",
    "mode": "half-waves across the image",
    "size": "step size (mean steps)",
    **dict.fromkeys(("of", "moment", "power", "harmonic", "along", "axis"), ""),
}
_SHARED_AXES = {
    "time_h": "time (h)",
    "position_um": "position (µm)",
    "stage": "stage of the curve",
    "profile_stage": "stage",
    "band": "band across the wound",
    "kind": "",
}
#: The places along those axes whose own labels are not words.
_PLACES: dict[str, dict[Any, str]] = {
    "power": {1: "mean", 2: "root mean square"},
    "harmonic": {1: "turn", 2: "2 × turn", 3: "3 × turn"},
    "along": {"xy": "in the plane", "z": "along z", "xyz": "in 3D"},
    "of": {"share": "one step"},
}
_ENDINGS = {"_well_spread": "spread of {} between wells", "_profile": "profile of {}"}


def in_words(name: str, *, model: str = "") -> str:
    """A parameter, quantity, statistic or measure. `model` is the name of the model whose parameter it is.

    Examples
    --------
    >>> in_words("speed_sd"), in_words("robust_speed_quantiles"), in_words("front_position")
    ('SD of speed', 'robust quantiles of speed', 'front position')
    """
    if name == "beta":  # which means something else in most models of a user's own
        return "exponent of turn damping" if re.match(r"Inverse\w+CRW", model) else "beta"
    if name in MEASURES:
        return MEASURES[name].words
    if name.startswith("robust_"):
        return f"robust {in_words(name.removeprefix('robust_'))}"
    for ending, phrase in _ENDINGS.items():
        if name.endswith(ending) and (ending != "_profile" or name.removesuffix(ending) in MEASURES):
            return phrase.format(in_words(name.removesuffix(ending), model=model))
    return _QUANTITIES.get(name) or _STATISTICS.get(name) or name.replace("_", " ").strip() or name


def with_units(words: str, units: str) -> str:
    """A pure number, whose units are "" or "1", has none to show."""
    return words if units in ("", "1") else f"{words} ({units})"


def part_in_words(name: str) -> str:
    """A part, from the name of its class.

    Examples
    --------
    >>> part_in_words("ZJitter"), part_in_words("SlowStart")
    ('localisation error along z', 'slow start')
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name.replace("_", " ").strip())
    return _CLASSES.get(name) or " ".join(word if word.isupper() else word.lower() for word in spaced.split())


def model_in_words(name: str) -> str:
    """A model with its parts and fixed values, from its `model_name()`. A name that a user chose stays as it is.

    Examples
    --------
    >>> model_in_words("LevyWalk + WrongLinks (run_alpha=1)")
    'Lévy walk + wrong links (Lévy exponent of run time = 1)'
    """
    if not re.match(r"\w+( \+ \w+)*( \(\w+=.*\))?$", name):
        return name
    words = re.sub(r"^\w+", lambda base: _CLASSES.get(base[0], base[0]), name)
    words = re.sub(r"(?<= \+ )\w+", lambda part: part_in_words(part[0]), words)
    return re.sub(r"(\w+)=", lambda fixed: f"{in_words(fixed[1], model=name)} = ", words)


def axis_in_words(statistic: str, axis: str, labels: list[Any]) -> tuple[str, list[Any]]:
    """One axis of a statistic's values, and the labels along it, which stay numbers if they are amounts."""
    own = axis.removeprefix(f"{statistic}_")
    labels = [_PLACES.get(own, {}).get(label, label) for label in labels]
    words = _SHARED_AXES.get(axis, _AXES.get(own, "element" if re.fullmatch(r"dim_\d+", own) else in_words(own)))
    return words, [in_words(label) for label in labels] if axis == "kind" else labels


def joined(entries: Sequence[str]) -> str:
    """As "a", "a and b" or "a, b and c"."""
    return " and ".join(filter(None, [", ".join(entries[:-1]), *entries[-1:]]))
