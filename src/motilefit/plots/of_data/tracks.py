"""Figures of tracks and of their motility profiles."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ...data.tracks import Tracks
from ...stats.measures.profile import MotilityProfile, motility_profile
from ...words import in_words, with_units
from ..drawing.colours import DATA, colours_in_turn, colours_of
from ..drawing.marks import ANY_COLOUR, band, cumulative, dot, line, shade
from ..drawing.sheet import Sheet, legend, open_sheet

Profiles = MotilityProfile | Tracks | Mapping[str, MotilityProfile | Tracks]
Named = list[tuple[str, MotilityProfile, str]]

_MOST_DOTS, _MOST_IN_A_PANELS_LEGEND = 1500, 4
_UNITS = {
    "speed": "µm/min",
    "turn_speed": "°/min",
    "meandering": "",
    "median_speed": "µm/min",
    "median_turn_speed": "°/min",
    "duration": "min",
}
_DISTRIBUTIONS = ("speed", "turn_speed", "meandering", "median_speed", "median_turn_speed")
_PAIRS = (
    *(("duration", measure) for measure in ("median_speed", "median_turn_speed", "meandering")),
    ("speed", "turn_speed"),
)


def paths(tracks: Tracks, *, centred: bool = False, ax: Any = None) -> Figure:
    """Each movie's tracks in x and y. Their colours serve only to tell them apart.

    Parameters
    ----------
    centred : bool
        Start them all from the origin.
    ax : Axes, optional
        One for each movie.

    Examples
    --------
    ::

        tracks = mf.read_tracks("spots.csv")
        mf.plots.paths(tracks, centred=True).savefig("paths.pdf")
    """
    if not isinstance(tracks, Tracks):
        raise TypeError(f"paths draws Tracks from read_tracks, but was given a {type(tracks).__name__}.")
    side = 2.4 if len(tracks.movies) <= 6 else 1.44
    with open_sheet(len(tracks.movies), ax, size=(side, side)) as sheet:
        for axes, name, movie in zip(sheet.panels, tracks.names, tracks.movies, strict=True):
            lines = np.split(movie.position[:, :2], np.flatnonzero(np.diff(movie.track, prepend=-1)))[1:]
            shifted = [points - centred * points[0] for points in lines]
            axes.add_collection(LineCollection(shifted, colors=colours_in_turn(len(lines)), linewidth=0.5))
            axes.autoscale()
            axes.set_aspect("equal")
            sheet.label(axes, title=name)
        origin = " from the start" * centred
        sheet.label_alike(f"x{origin} (µm)", f"y{origin} (µm)", same="xy" * centred)
    return sheet.figure


def named_profiles(profiles: Profiles) -> Named:
    """Each profile with its name and its colour. One that is called "data" is black."""
    named = {str(k): given for k, given in profiles.items()} if isinstance(profiles, Mapping) else {"data": profiles}
    if not named:
        raise ValueError("The dict is empty. Give tracks or a motility profile, or a dict of them by name.")
    colours = colours_of(name for name in named if name != "data")
    return [
        (name, given if isinstance(given, MotilityProfile) else motility_profile(given), colours.get(name, DATA))
        for name, given in named.items()
    ]


def msd(profiles: Profiles, *, ax: Any = None) -> Figure:
    """The mean squared displacement with its 95% interval, on log axes, and its slope there.

    Parameters
    ----------
    profiles
        Tracks or a motility profile, or a dict of them by name.
    ax : Axes, optional

    Examples
    --------
    ::

        tracks = mf.read_tracks("spots.csv")
        mf.plots.msd(tracks).savefig("msd.pdf")
    """
    named = named_profiles(profiles)
    with open_sheet(1, ax) as sheet:
        sheet.explain(*(line(f"{name}: slope {profile.msd_slope:.2f}", colour) for name, profile, colour in named))
        _msd(sheet, sheet.panels[0], named)
    return sheet.figure


def motility(profiles: Profiles, *, ax: Any = None) -> Figure:
    """The measures of Read et al. (2016): five distributions, two curves by lag, and four of Spearman's correlations.

    Parameters
    ----------
    profiles
        Tracks or a motility profile, or a dict of them by name, which are drawn over each other.
    ax : Axes, optional
        Eleven of them.

    Examples
    --------
    ::

        found = mf.find_model(tracks, seed=1)
        simulated = found.simulate(seed=2)
        mf.plots.motility({"data": tracks, "model": simulated}).savefig("motility.pdf")
    """
    named = named_profiles(profiles)
    with open_sheet(len(_DISTRIBUTIONS) + 2 + len(_PAIRS), ax, size=(1.8, 1.8)) as sheet:
        panels = iter(sheet.panels)
        sheet.explain(*(line(name, colour) for name, _, colour in named))
        for measure, axes in zip(_DISTRIBUTIONS, panels, strict=False):
            for _, profile, colour in named:
                cumulative(
                    axes, profile.by_track[measure] if "median" in measure else getattr(profile, measure), colour
                )
            sheet.label(axes, label_of(measure), "cumulative share")
        _msd(sheet, axes := next(panels), named)
        _note(axes, [line(f"slope {profile.msd_slope:.2f}", colour) for _, profile, colour in named], "upper left")
        _autocorrelation(sheet, next(panels), named)
        for (x, y), axes in zip(_PAIRS, panels, strict=True):
            _scatter(axes, x, y, named)
            sheet.label(axes, label_of(x), label_of(y))
    return sheet.figure


def label_of(measure: str) -> str:
    return with_units(in_words(measure) + " of a track" * (measure == "duration"), _UNITS[measure])


def _note(axes: Axes, entries: list[Any], place: str) -> None:
    if len(entries) <= _MOST_IN_A_PANELS_LEGEND:
        legend(axes, entries, loc=place)


def _msd(sheet: Sheet, axes: Axes, named: Named) -> None:
    sheet.explain(shade("95% interval of the MSD", ANY_COLOUR))
    for _, profile, colour in named:
        recorded, curve = profile.msd[profile.msd > 0], profile.msd_band().query("msd > 0")
        if profile.wrong_links:
            axes.plot(recorded.index, recorded, ":", color=colour)
            sheet.explain(line("MSD as recorded, with wrong links", ANY_COLOUR, ":"))
        axes.plot(curve.index, curve["msd"], ".-", color=colour)
        band(axes, curve.index, curve["low"], curve["high"], colour)
        if len(curve):
            axes.set(xscale="log", yscale="log")
    sheet.label(axes, "lag (min)", "mean squared displacement (µm²)")


def _autocorrelation(sheet: Sheet, axes: Axes, named: Named) -> None:
    for _, profile, colour in named:
        spread = profile.autocorrelation
        axes.plot(spread.index, spread["median"], ".-", color=colour)
        band(axes, spread.index, spread["lower_quartile"], spread["upper_quartile"], colour)
    sheet.label(axes, "lag (min)", "displacement autocorrelation")
    legend(axes, [line("median track", ANY_COLOUR), shade("middle half", ANY_COLOUR)], loc="upper right")


def _scatter(axes: Axes, x: str, y: str, named: Named) -> None:
    for _, profile, colour in named:
        table: pd.DataFrame = profile.by_track if x == "duration" else profile.turns
        shown = table.iloc[:: 1 + len(table) // _MOST_DOTS]
        axes.plot(shown[x], shown[y], "o", color=colour, markersize=1.5, markeredgewidth=0, alpha=0.5)
    entries = [
        dot(f"ρ = {profile.correlations[f'{x} ~ {y}']:.2f}".replace("-", "−"), colour) for _, profile, colour in named
    ]
    _note(axes, entries, "upper right")
