"""The short account that data give of themselves when they are printed."""

from collections.abc import Mapping, Sequence

import numpy as np

from .movie import Movie
from .steps import Steps


def counted(count: int, things: str) -> str:
    """'1 track of one point' or '1,200 tracks of one point', from a phrase that starts with a plural."""
    noun, space, rest = things.partition(" ")
    return f"{count:,} {noun.removesuffix('s') if count == 1 else noun}{space}{rest}"


def remarks(dropped: Mapping[str, int], notes: Sequence[str]) -> list[str]:
    losses = [f"  Dropped: {counted(count, reason)}" for reason, count in dropped.items() if count]
    return losses + [f"  Note: {note}" for note in notes]


def describe_tracks(
    names: Sequence[str], movies: Sequence[Movie], dropped: Mapping[str, int], notes: Sequence[str]
) -> str:
    totals = _totals(movies)
    lines = [f"Tracks in {movies[0].position.shape[1]}D: {counted(len(movies), 'movies')}, {totals}"]
    lines += [f"  {name}: {_describe_movie(movie)}" for name, movie in zip(names, movies, strict=True)]
    return "\n".join(lines + remarks(dropped, notes))


def _totals(movies: Sequence[Movie]) -> str:
    tracks = sum(int(movie.track.max(initial=-1)) + 1 for movie in movies)
    return f"{counted(tracks, 'tracks')}, {counted(sum(len(movie.track) for movie in movies), 'points')}"


def _describe_movie(movie: Movie) -> str:
    if not len(movie.track):
        return "no tracks"
    steps, extent = Steps.of(movie), " × ".join(f"{side:.4g}" for side in np.ptp(movie.position, axis=0))
    facts = [
        f"{_totals([movie])} in {extent} µm",
        f"{counted(int(movie.frame.max()) + 1, 'frames')} {duration(movie.frame_interval)} apart",
        f"median speed {np.median(steps.speed):.3g} µm/min" if len(steps.point) else "no steps",
        counted(int((steps.frames > 1).sum()), "gaps"),
    ]
    return "; ".join(facts)


def duration(minutes: float) -> str:
    if minutes < 2:
        return f"{minutes * 60:.4g} s"
    return f"{minutes:.4g} min" if minutes < 120 else f"{minutes / 60:.4g} h"
