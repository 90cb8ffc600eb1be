"""Figures of tracks and of their motility profiles."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from ..data.tracks import Tracks
from ..models.interface import ModelInterface
from ..pareto.front import Front
from ..running.seeds import Streams
from ..stats.measures.profile import MotilityProfile, motility_profile
from .layout import DATA, as_text, cumulative, legend, panels

Profiles = MotilityProfile | Tracks | Mapping[str, MotilityProfile | Tracks]

_MOST_DOTS = 1500
_LABELS = {
    "speed": "speed (µm/min)",
    "turn_speed": "turn speed (°/min)",
    "meandering": "meandering",
    "median_speed": "median speed of a track (µm/min)",
    "median_turn_speed": "median turn speed of a track (°/min)",
    "duration": "duration of a track (min)",
}


def paths(tracks: Tracks, *, centred: bool = False) -> Figure:
    """Each movie's tracks in x and y. `centred` starts them all from the origin."""
    figure, grid = panels(len(tracks.movies))
    for axes, name, movie in zip(grid, tracks.names, tracks.movies, strict=True):
        lines = np.split(movie.position[:, :2], np.flatnonzero(np.diff(movie.track, prepend=-1)))[1:]
        colours = [f"C{index % 10}" for index in range(len(lines))]
        axes.add_collection(LineCollection([line - centred * line[0] for line in lines], colors=colours, linewidth=0.7))
        axes.autoscale()
        axes.set(title=as_text(name), xlabel="x (µm)", ylabel="y (µm)", aspect="equal")
    return figure


def named_profiles(profiles: Profiles) -> list[tuple[str, MotilityProfile, str]]:
    """Each profile with its name, ready to be drawn, and its colour."""
    named = profiles if isinstance(profiles, Mapping) else {"data": profiles}
    if not named:
        raise ValueError("The dict is empty. Give tracks or a motility profile, or a dict of them by name.")
    return [
        (
            as_text(str(name)),
            given if isinstance(given, MotilityProfile) else motility_profile(given),
            f"C{(index - 1) % 10}" if index else DATA,
        )
        for index, (name, given) in enumerate(named.items())
    ]


def msd(profiles: Profiles) -> Figure:
    """The mean squared displacement with its 95% band, of one motility profile or of several named ones."""
    named, (figure, (axes,)) = named_profiles(profiles), panels(1)
    for name, profile, colour in named:
        _msd(axes, profile, colour, f"{name}: slope {profile.msd_slope:.2f}")
    legend(axes)
    return figure


def motility(profiles: Profiles) -> Figure:
    """Every measure of a motility profile, or of several named ones drawn over each other."""
    named, (figure, grid) = named_profiles(profiles), panels(11)
    for name, profile, colour in named:
        by_track = profile.by_track
        for axes, measure in zip(grid[:5], _LABELS, strict=False):
            values = by_track[measure] if "median" in measure else getattr(profile, measure)
            cumulative(axes, values, colour, name)
            axes.set_xlabel(_LABELS[measure])
        _by_lag(grid[5], grid[6], profile, colour)
        for axes, measure in zip(grid[7:], ("median_speed", "median_turn_speed", "meandering"), strict=False):
            _scatter(axes, by_track, "duration", measure, profile, colour)
        _scatter(grid[10], profile.turns, "speed", "turn_speed", profile, colour)
    for axes in (grid[0], grid[5], *grid[7:]):
        legend(axes)
    return figure


def _by_lag(left: Axes, right: Axes, profile: MotilityProfile, colour: str) -> None:
    _msd(left, profile, colour, f"slope {profile.msd_slope:.2f}")
    spread = profile.autocorrelation
    right.plot(spread.index, spread["median"], ".-", color=colour)
    right.fill_between(spread.index, spread["lower_quartile"], spread["upper_quartile"], color=colour, alpha=0.15)
    right.set(xlabel="lag (min)", ylabel="displacement autocorrelation")


def _msd(axes: Axes, profile: MotilityProfile, colour: str, label: str) -> None:
    recorded, band = profile.msd[profile.msd > 0], profile.msd_band().query("msd > 0")
    as_recorded = "as recorded, with wrong links" if profile.wrong_links else ""
    axes.plot(recorded.index, recorded, ":", color=colour, linewidth=1)[0].set_label(as_recorded)
    axes.plot(band.index, band["msd"], ".-", color=colour, label=label)
    axes.fill_between(band.index, band["low"], band["high"], color=colour, alpha=0.2, linewidth=0)
    axes.set(xlabel="lag (min)", ylabel="MSD (µm²), with 95% intervals")
    if len(band):
        axes.set(xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):
            low, high = axis.get_view_interval()
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())


def _scatter(axes: Axes, table: Any, x: str, y: str, profile: MotilityProfile, colour: str) -> None:
    shown, label = table.iloc[:: 1 + len(table) // _MOST_DOTS], f"ρ = {profile.correlations[f'{x} ~ {y}']:.2f}"
    axes.plot(shown[x], shown[y], ".", color=colour, markersize=2, alpha=0.5, label=label)
    axes.set(xlabel=_LABELS[x], ylabel=_LABELS[y].replace(" of a track", ""))


def best_solution(front: Front, model: ModelInterface, tracks: Tracks, *, seed: int | None = None) -> Figure:
    """The data's motility profile, with that of a fresh simulation of a front's best solution drawn over it."""
    own_seed = int(Streams.from_seed(int(front.attrs["seed"]) if seed is None else seed).child("best").seeds(1)[0])
    both = {"data": tracks, front.name: model.simulate(front.best, seed=own_seed)}
    least = front.settings["min_displacement"]
    return motility({name: MotilityProfile(one.batch.displaced(least)) for name, one in both.items()})
