"""Tracks by condition: the quantities of their motility profile, or the parameters of a model."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import ndtri

from ...data.tracks import Tracks
from ...inference.hierarchy.estimates import Measured, pool_measured
from ...models.interface import Scale
from ...results.labels import ModelCard
from ...results.replicates import with_labels
from ...running.progress import progress_bar
from ...running.seeds import Streams
from ...stats.measures.profile import MotilityProfile, motility_profile
from ...stats.measures.summary import summarise_profile
from .conditions import Conditions, grouping_of
from .findings import CHAINS, DRAWS, Findings, Quantity

#: Movies that usually have fewer tracks than this would each give biased estimates, with unreliable errors.
_FEWEST_TRACKS = 20
#: The error of few tracks is drawn towards that which other movies imply, as if that came from this many tracks.
_BORROWED_TRACKS = 10
#: The movies that give no value are not a random sample, so a condition has none if they hold this share of its tracks.
_MOST_MISSING = 0.25
_SIGNED = ("drift_", "forward_", "sideways_")
_LEVEL = 0.5  # of the intervals that give the errors. Their tails are then nearly normal, and seldom cut by a limit.


class Movies(NamedTuple):
    """What is measured or fitted together, with a row of labels for each."""

    tracks: list[Tracks]
    labels: pd.DataFrame


def movies_of(conditions: Conditions) -> Movies:
    """Each movie that has tracks or, if the movies are sparse, all of a replicate's movies in a condition."""
    singles, rows = [], []
    for name, data in conditions.data.items():
        filled = [index for index, movie in enumerate(data.movies) if len(movie.track)]
        if not filled:
            raise ValueError(f"The condition {name!r} has no tracks. Leave it out, or filter the tracks less.")
        singles += [(data, index) for index in filled]
        rows.append(conditions.labels(name, [data.names[index] for index in filled]))
    labels = pd.concat(rows)
    sparse = np.median([data.movies[index].track[-1] + 1 for data, index in singles]) < _FEWEST_TRACKS
    together = pd.factorize(grouping_of(labels).sample)[0] if sparse else np.arange(len(labels))
    members = [np.flatnonzero(together == number) for number in range(together.max() + 1)]
    tracks = [singles[own[0]][0].take([singles[member][1] for member in own]) for own in members]
    names = [" + ".join(labels.index[own]) for own in members]
    return Movies(tracks, labels.iloc[[own[0] for own in members]].set_axis(names))


def measure_tracks(conditions: Conditions, cue: dict[str, Any], streams: Streams, *, progress: bool) -> Findings:
    """`cue` has the `direction` or `towards` of `motility_profile`."""
    movies = movies_of(conditions)
    profiles = [motility_profile(tracks, **cue) for tracks in movies.tracks]
    columns = ["quantity", "estimate", "low", "high", "units"]
    tables = []
    with progress_bar("Measuring", len(profiles), show=progress, unit="movies") as bar:
        for profile in profiles:
            tables.append(pd.DataFrame(summarise_profile(profile, _LEVEL), columns=columns))
            bar.update()
    table = pd.concat(tables, keys=range(len(tables)), names=["movie", "row"]).reset_index()
    counts = np.array([len(profile.batch.spans) for profile in profiles])
    grouping = grouping_of(movies.labels)
    top_speed = table.loc[table["quantity"] == "speed", "estimate"].max()
    quantities = {}
    for name, rows in table.groupby("quantity", sort=False):
        units = rows["units"].iloc[0]
        scale: Scale = "linear" if str(name).startswith(_SIGNED) else "log"
        by_movie = rows.set_index("movie").reindex(range(len(tables)))
        measured = _measured(by_movie, scale, counts, has_scatter=len(by_movie) > len(conditions.data))
        size = top_speed if units == "µm/min" else 1
        generator = streams.child("population", str(name)).generator()
        found = pool_measured(measured, scale, size, grouping, CHAINS * DRAWS, generator)
        missing, tracks = (np.bincount(grouping.condition, own) for own in (counts * np.isnan(measured.value), counts))
        unknown = np.isnan(found.centre[0]) | (missing > _MOST_MISSING * tracks)
        may_be_zero = pd.Series(measured.at_zero).groupby(grouping.condition).all().to_numpy()
        quantities[str(name)] = Quantity(units, scale, found, measured.value, unknown, may_be_zero)
    card = ModelCard("motility profile", tuple(quantities), {n: q.units for n, q in quantities.items()}, {}, {}, {})
    estimates = xr.Dataset({name: ("movie", q.estimates, {"units": q.units}) for name, q in quantities.items()})
    groups = {"movies": with_labels(estimates, "movie", movies.labels), "cells": _cells(profiles, movies.labels, card)}
    cautions = [*_about_imaging(conditions), *_about_short_tracks(quantities["motility_coefficient"], movies.labels)]
    return Findings(quantities, movies.labels, card, groups, cue, cautions)


def _about_short_tracks(motility: Quantity, labels: pd.DataFrame) -> Iterator[str]:
    if lacking := labels.index[np.isnan(motility.estimates)].tolist():
        yield (
            f"The tracks in {lacking[:3]}{' and other movies' if lacking[3:] else ''} are too few, too short or too "
            "straight to show where their MSD becomes linear, so they give no motility_coefficient or "
            "persistence_time. Longer tracks would, or removing any debris that floats by."
        )


def _about_imaging(conditions: Conditions) -> Iterator[str]:
    ways = {
        name: (data.dimensions, float(np.mean([movie.frame_interval for movie in data.movies])))
        for name, data in conditions.data.items()
    }
    dimensions, interval = ways[conditions.control]
    for name, (own_dimensions, own_interval) in ways.items():
        if own_dimensions != dimensions or not np.isclose(own_interval, interval, rtol=0.1):
            yield (
                f"{name!r} was imaged in {own_dimensions}D every {own_interval:.3g} min, and {conditions.control!r} in "
                f"{dimensions}D every {interval:.3g} min. That alone changes the speed and the shapes of tracks, so "
                "report only the drift, motility_coefficient and persistence_time, or compare by a model=."
            )


def _measured(rows: pd.DataFrame, scale: Scale, tracks: np.ndarray, *, has_scatter: bool) -> Measured:
    """Each movie's estimate and standard error, from its interval."""
    value, low, high = rows[["estimate", "low", "high"]].to_numpy().T
    at_zero = (scale == "log") & ((value <= 0) | (low <= 0))
    by_factors = (scale == "log") & ~at_zero
    size = np.where(by_factors, value, 1)  # errors by factors are in proportion to this
    with np.errstate(divide="ignore", invalid="ignore"):
        reach = np.where(by_factors, np.log(high / low) / 2, np.fmax(high - value, value - low))
    own = (reach / ndtri((1 + _LEVEL) / 2)) ** 2
    if not (usable := np.isfinite(own) & ~at_zero).any():
        # If no movie has two tracks, only the scatter between movies can give an error.
        return Measured(value, np.where(np.isnan(own) & has_scatter, 0, np.sqrt(own)), at_zero)
    borrowed = np.median((own * tracks)[usable]) / tracks
    share = np.minimum((tracks - 1) / _BORROWED_TRACKS, 1)
    variance = np.where(np.isnan(own), borrowed, share * own + (1 - share) * borrowed)
    return Measured(value, size * np.sqrt(np.where(at_zero, own, variance)), at_zero)


def _cells(profiles: list[MotilityProfile], labels: pd.DataFrame, card: ModelCard) -> xr.Dataset:
    """Each track's own value of those quantities that a single track has."""
    cells = pd.concat([profile.by_track for profile in profiles])
    for axis in "xyz":
        if f"displacement_{axis}" in cells:
            cells[f"drift_{axis}"] = cells[f"displacement_{axis}"] / cells["duration"].where(cells["duration"] > 0)
    values = {
        name: ("cell", cells[name].to_numpy(), {"units": card.units[name]}) for name in card.units if name in cells
    }
    own = labels.iloc[np.repeat(np.arange(len(labels)), [len(profile.by_track) for profile in profiles])]
    names = {level: cells.index.get_level_values(level).astype(str) for level in ("movie", "track")}
    return with_labels(xr.Dataset(values), "cell", own.reset_index(drop=True).assign(**names))
