"""The short account that data give of themselves when they are printed."""

from collections.abc import Mapping, Sequence

import numpy as np

from .motion.drift import hotelling_test
from .motion.steps import Steps
from .movie import Movie

#: A drift is mentioned if it is this share of the mean speed, and if chance would give it this seldom in any movie.
_LEAST_DRIFT, _DRIFT_CHANCE = 0.05, 0.001


def counted(count: int, things: str) -> str:
    """'1 track of one point' or '1,200 tracks of one point', from a phrase that starts with a plural."""
    noun, space, rest = things.partition(" ")
    return f"{count:,} {noun.removesuffix('s') if count == 1 else noun}{space}{rest}"


def some_of(texts: Sequence[str], most: int = 8) -> str:
    """'A1, A2 and 94 more'."""
    shown = ", ".join(texts[:most])
    return f"{shown} and {len(texts) - most} more" if len(texts) > most else shown


def remarks(dropped: Mapping[str, int], notes: Sequence[str]) -> list[str]:
    losses = [f"  Dropped: {counted(count, reason)}" for reason, count in dropped.items() if count]
    return losses + [f"  Note: {note}" for note in notes]


def describe_tracks(names: Sequence[str], movies: Sequence[Movie]) -> list[str]:
    totals = _totals(movies)
    lines = [f"Tracks in {movies[0].position.shape[1]}D: {counted(len(movies), 'movies')}, {totals}"]
    for name, movie in zip(names, movies, strict=True):
        lines.append(f"  {name}: {'; '.join(facts_of_movie(movie, len(movies)).values())}")
    return lines


def _totals(movies: Sequence[Movie]) -> str:
    tracks = sum(int(movie.track.max(initial=-1)) + 1 for movie in movies)
    return f"{counted(tracks, 'tracks')}, {counted(sum(len(movie.track) for movie in movies), 'points')}"


def facts_of_movie(movie: Movie, movies: int) -> dict[str, str]:
    """Phrases by their subject. `movies` is how many were looked at, since each is a chance of a false drift."""
    if not len(movie.track):
        return {"size": "no tracks"}
    steps = Steps.of(movie)
    extent = " × ".join(f"{side:.4g}" for side in np.ptp(movie.position, axis=0))
    facts = {
        "size": f"{_totals([movie])} in {extent} µm",
        "frames": f"{counted(int(movie.frame.max()) + 1, 'frames')} {duration(movie.frame_interval)} apart",
        "speed": f"median speed {np.median(steps.speed):.3g} µm/min" if len(steps.point) else "no steps",
        "gaps": counted(int((steps.frames > 1).sum()), "gaps"),
    }
    return facts | _clear_drift(movie, steps, _DRIFT_CHANCE / movies)


def _clear_drift(movie: Movie, steps: Steps, chance: float) -> dict[str, str]:
    """Whole tracks are the test's units, since the steps of one track are alike."""
    net = steps.vector.sum(axis=0)
    if np.linalg.norm(net) <= _LEAST_DRIFT * np.sqrt(np.einsum("sa,sa->s", steps.vector, steps.vector)).sum():
        return {}
    by_track = np.add.reduceat(steps.vector, np.flatnonzero(np.diff(movie.track[steps.point], prepend=-1)))
    if not hotelling_test(by_track)[1] < chance:
        return {}
    velocity = net / steps.minutes.sum()
    heading = ", ".join(f"{part:z.2f}" for part in net / np.linalg.norm(net))
    return {"drift": f"the cells drift at {np.linalg.norm(velocity):.3g} µm/min along ({heading})"}


def duration(minutes: float) -> str:
    if minutes < 2:
        return f"{minutes * 60:.4g} s"
    return f"{minutes:.4g} min" if minutes < 120 else f"{minutes / 60:.4g} h"
