"""Figures of where cells go: rose plots, and approach to a point."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from .._checks import whole_number
from ..stats.measures.direction import linked_motion
from ..stats.measures.profile import MotilityProfile
from ..stats.steps import STILL
from .layout import DATA, MODEL, panels
from .of_tracks import Profiles, named_profiles

_MOST_TRACKS = 300


def rose(profiles: Profiles, *, sectors: int = 12) -> Figure:
    """How many tracks end in each direction from their start, in x and y, with a panel for each named profile.

    A sector's area is in proportion to its count, and the dashed circle is an even spread. Wrong links are
    left out, as they are from the test.
    """
    named, width = named_profiles(profiles), 2 * np.pi / whole_number(sectors, "sectors", least=2, most=360)
    figure, grid = panels(len(named), polar=True)
    for axes, (name, profile, _) in zip(grid, named, strict=True):
        x, y = linked_motion(profile.batch, None)[["x", "y"]].to_numpy().T
        angles = np.arctan2(y, x)[np.hypot(x, y) > STILL]
        counts = np.bincount(np.rint(angles / width).astype(int) % sectors, minlength=sectors)
        axes.bar(width * np.arange(sectors), np.sqrt(counts), width, color=MODEL, alpha=0.6, edgecolor="white")
        axes.plot(np.linspace(0, 2 * np.pi, 100), np.full(100, np.sqrt(counts.mean())), "--", color=DATA, linewidth=0.8)
        rings = np.unique(np.ceil(counts.max() * np.array([0.25, 1]))).astype(int)
        axes.set_yticks(np.sqrt(rings), [f"{count:,}" for count in rings], fontsize="small")
        axes.set_xticks(np.arange(4) * np.pi / 2, ["+x", "+y", "−x", "−y"])
        test = profile.direction_tests.loc["rayleigh"]
        axes.set_title(
            f"{name}\nRayleigh's p = {test['p_value']:.2g} ({test['count']:,} {test['unit']})", size="medium"
        )
        axes.set_xlabel("tracks, by direction")
    return figure


def approach(profile: MotilityProfile) -> Figure:
    """The tracks' distances from the point given as `towards`, and the speed towards it at each distance."""
    if not isinstance(profile, MotilityProfile):
        raise TypeError(f"Expected motility_profile(tracks, towards=(x, y)), but got a {type(profile).__name__}.")
    rings, batch = profile.approach(), profile.batch
    assert profile.cue is not None  # or `approach` would have refused
    figure, (left, right) = panels(2)
    every, lines = 1 + len(batch.spans) // _MOST_TRACKS, []
    for span, movie in zip(batch.spans[::every], batch.track_movie[::every], strict=True):
        points = np.arange(*span)
        lines.append(np.column_stack([batch.time[points], profile.cue.distance(batch, points, movie)]))
    left.add_collection(LineCollection(lines, colors=[f"C{index % 10}" for index in range(len(lines))], linewidth=0.6))
    left.autoscale()
    left.set(xlabel="time (min)", ylabel="distance from the point (µm)", ylim=(0, None))
    right.axhline(0, color="grey", linewidth=0.8)
    right.plot(rings.index, rings["forward_speed"], ".-", color=DATA)
    right.fill_between(rings.index, rings["low"], rings["high"], color=DATA, alpha=0.2, linewidth=0)
    right.set(xlabel="distance from the point (µm)", ylabel="speed towards it (µm/min),\nwith 95% intervals")
    return figure
