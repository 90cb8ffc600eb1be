"""Figures of where cells go: rose plots, and approach to a point."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ..._checks import whole_number
from ...stats.measures.direction import linked_motion
from ...stats.measures.profile import MotilityProfile
from ...stats.steps import STILL
from ..drawing.colours import DATA, colours_in_turn
from ..drawing.marks import ANY_COLOUR, band, line, shade
from ..drawing.sheet import open_sheet
from .tracks import Profiles, named_profiles

_MOST_TRACKS = 300


def rose(profiles: Profiles, *, sectors: int = 12, ax: Any = None) -> Figure:
    """How many tracks end in each direction from their start, in x and y, with Rayleigh's test of an even spread.

    A sector's area is in proportion to its count. Wrong links are left out, as they are from the test.

    Parameters
    ----------
    profiles
        Tracks or a motility profile, or a dict of them by name.
    ax : Axes, optional
        One for each profile. They need not be polar.

    Examples
    --------
    ::

        tracks = mf.read_tracks("spots.csv")
        mf.plots.rose(tracks, sectors=16).savefig("rose.pdf")
    """
    named, width = named_profiles(profiles), 2 * np.pi / whole_number(sectors, "sectors", least=2, most=360)
    with open_sheet(len(named), ax, size=(1.8, 2.1), polar=True) as sheet:
        for axes, (name, profile, colour) in zip(sheet.panels, named, strict=True):
            x, y = linked_motion(profile.batch, None)[["x", "y"]].to_numpy().T
            angles = np.arctan2(y, x)[np.hypot(x, y) > STILL]
            counts = np.bincount(np.rint(angles / width).astype(int) % sectors, minlength=sectors)
            axes.bar(width * np.arange(sectors), np.sqrt(counts), width, color=colour, alpha=0.5, edgecolor="white")
            axes.plot(np.linspace(0, 2 * np.pi, 100), np.full(100, np.sqrt(counts.mean())), "--", color=DATA, lw=0.7)
            rings = np.unique(np.ceil(counts.max() * np.array([0.25, 1]))).astype(int)
            axes.set_yticks(np.sqrt(rings), [f"{count:,}" for count in rings])
            axes.set_xticks(np.arange(4) * np.pi / 2, ["+x", "+y", "−x", "−y"])
            axes.set_rlabel_position(135)  # type: ignore[attr-defined]
            axes.tick_params("x", pad=-2)
            test = profile.direction_tests.loc["rayleigh"]
            sheet.label(axes, f"Rayleigh's p = {test['p_value']:.2g}\n({test['count']:,} {test['unit']})", title=name)
        sheet.explain(shade("number of tracks, by area", ANY_COLOUR, 0.5), line("even spread", DATA, "--"))
    return sheet.figure


def approach(profile: MotilityProfile, *, ax: Any = None) -> Figure:
    """The tracks' distances from the point given as `towards`, and the speed towards it at each distance.

    Parameters
    ----------
    ax : Axes, optional
        Two of them.

    Examples
    --------
    ::

        profile = mf.motility_profile(tracks, towards=(80, 85))
        mf.plots.approach(profile).savefig("approach.pdf")
    """
    if not isinstance(profile, MotilityProfile):
        raise TypeError(f"Expected motility_profile(tracks, towards=(x, y)), but got a {type(profile).__name__}.")
    rings, batch = profile.approach(), profile.batch
    assert profile.cue is not None  # or `approach` would have refused
    every, lines = 1 + len(batch.spans) // _MOST_TRACKS, []
    for span, movie in zip(batch.spans[::every], batch.track_movie[::every], strict=True):
        points = np.arange(*span)
        lines.append(np.column_stack([batch.time[points], profile.cue.distance(batch, points, movie)]))
    with open_sheet(2, ax) as sheet:
        left, right = sheet.panels
        left.add_collection(LineCollection(lines, colors=colours_in_turn(len(lines)), linewidth=0.5))
        left.autoscale()
        left.set_ylim(bottom=0)
        which = "each track" if every == 1 else f"one track in {every}"
        sheet.label(left, "time (min)", "distance from the point (µm)", which)
        right.axhline(0, color=DATA, linestyle=":")
        right.plot(rings.index, rings["forward_speed"], ".-", color=DATA)
        band(right, rings.index, rings["low"], rings["high"], DATA)
        sheet.label(right, "distance from the point (µm)", "speed towards the point (µm/min)", "all steps")
        sheet.explain(line("mean speed", DATA), shade("95% interval", DATA), line("no approach", DATA, ":"))
    return sheet.figure
