"""A motility profile as it is stored: the tracks from which each of its measures is worked out."""

import xarray as xr

from ..data.track_batch import TrackBatch
from ..running.storage import stamp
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
    return xr.DataTree(xr.Dataset(variables, attrs=attributes))


def profile_from_tree(tree: xr.DataTree) -> MotilityProfile:
    arrays = {name: tree.dataset[name].to_numpy() for name in _AXES}
    batch = TrackBatch(**arrays, dimensions=int(tree.attrs["dimensions"]), memo={})
    return MotilityProfile(batch, int(tree.attrs["dropped"]))
