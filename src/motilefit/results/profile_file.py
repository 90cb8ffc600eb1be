"""A motility profile as it is stored: the tracks from which each of its measures is worked out."""

import json

import numpy as np
import xarray as xr

from ..data.track_batch import TrackBatch
from ..running.storage import stamp
from ..stats.measures.cue import Cue
from ..stats.measures.profile import MotilityProfile

KIND = "motility_profile"
_AXES = {
    "position": ("axis", "point"),
    "frame": ("point",),
    "time": ("point",),
    "spans": ("track", "start_and_stop"),
    "movie_tracks": ("movie_edge",),
    "intervals": ("movie",),
    "origins": ("movie", "axis"),
}


def profile_to_tree(profile: MotilityProfile) -> xr.DataTree:
    variables = {name: (axes, getattr(profile.batch, name)) for name, axes in _AXES.items()}
    attributes = {**stamp(KIND), "dimensions": profile.batch.dimensions, "dropped": profile.dropped}
    attributes |= {"movie_names": json.dumps(profile.names), "arrest_speed": profile.arrest_speed}
    attributes["min_displacement"] = profile.min_displacement
    if profile.ids is not None:
        variables["ids"] = (("track",), profile.ids)
    if profile.cue is not None:
        variables["towards" if profile.cue.is_point else "direction"] = (("movie", "cue_axis"), profile.cue.vectors)
    return xr.DataTree(xr.Dataset(variables, attrs=attributes))


def profile_from_tree(tree: xr.DataTree) -> MotilityProfile:
    arrays = {name: tree.dataset[name].to_numpy() for name in _AXES}
    batch = TrackBatch(**arrays, dimensions=int(tree.attrs["dimensions"]), memo={})
    names, ids, cue = tuple(json.loads(tree.attrs["movie_names"])), None, None
    if "ids" in tree.dataset:
        ids = np.array(tree.dataset["ids"].to_numpy().tolist())
    for name in {"towards", "direction"}.intersection(tree.dataset):
        cue = Cue(tree.dataset[name].to_numpy(), is_point=name == "towards")
    arrest, least = float(tree.attrs["arrest_speed"]), float(tree.attrs.get("min_displacement", 0))
    return MotilityProfile(batch, int(tree.attrs["dropped"]), names, ids, arrest, cue, least)
