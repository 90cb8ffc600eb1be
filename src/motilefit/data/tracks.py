"""Cell tracks in one or more movies, real or simulated."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._checks import number_from_zero, whole_number
from .account import describe_tracks, facts_of_movie, remarks
from .exports import track_layouts
from .exports.csv_files import write_csv
from .labels.labelled import Labelled, listed
from .labels.numbering import Numbering
from .labels.values import LabelValues
from .motion.drift import drift_of
from .movie import Movie
from .track_batch import TrackBatch
from .units import Duration, to_hours


@dataclass(frozen=True, eq=False, repr=False)
class Tracks(Labelled):
    """Tracks from `read_tracks` or from a walk's `simulate`.

    Attributes
    ----------
    movies : tuple of Movie
        All in 2D or all in 3D. A simulated one may have no tracks.
    names : tuple of str
        One for each movie.
    min_displacement : float
        Tracks with a net displacement under this many µm have been removed. Models that mirror these tracks
        remove them too.
    numbering : tuple of Numbering
        For each movie, the track ids and frame numbers of its file. Simulated tracks have none.
    dropped : dict
        How many rows, points or tracks were left out, for each reason.
    notes : tuple of str
        Whatever else was done to the data.
    label_values : dict
        What `labels` shows.
    """

    movies: tuple[Movie, ...]
    names: tuple[str, ...]
    min_displacement: float = 0.0
    numbering: tuple[Numbering, ...] = ()
    dropped: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    label_values: LabelValues = field(default_factory=dict)

    unit = "movie"
    own_columns = ("movie", "track", "frame", "time_min", "x", "y", "z")

    @property
    def dimensions(self) -> int:
        return self.movies[0].position.shape[1]

    @cached_property
    def batch(self) -> TrackBatch:
        """The movies as a batch of one draw."""
        return TrackBatch.of(self.movies)

    def design(self) -> dict[str, Any]:
        """How the movies were made. A model that is fitted to them must agree on whatever it fixes."""
        return {
            "number of movies": len(self.movies),
            "dimensions": self.dimensions,
            "frame intervals (min)": [round(float(movie.frame_interval), 6) for movie in self.movies],
            "min_displacement": float(self.min_displacement),
        }

    def sizes(self) -> dict[str, int]:
        """How much was recorded. A model must match this roughly, or its posterior has the wrong width."""
        spans = [np.ptp(movie.position, axis=0) for movie in self.movies if len(movie.track)]
        extents = np.max([np.zeros(self.dimensions), *spans], axis=0).tolist()
        return {
            "tracks": len(self.batch.spans),
            "points": len(self.batch.frame),
            "cells at the start": int((self.batch.frame == 0).sum()),
            "frames": int(self.batch.frame.max(initial=-1)) + 1,
            **{f"extent along {axis} (µm)": round(extent) for axis, extent in zip("xyz", extents, strict=False)},
        }

    def numbered(self) -> list[tuple[str, Movie, Numbering]]:
        """Each movie with its name and numbering. Tracks that came from no file are numbered from 0."""
        numbering = self.numbering or [Numbering(np.unique(movie.track)) for movie in self.movies]
        return list(zip(self.names, self.movies, numbering, strict=True))

    def filter(self, *, min_displacement: float = 0.0, min_points: int = 1) -> "Tracks":
        """The tracks with at least `min_points` points, whose ends are at least `min_displacement` µm apart."""
        least = number_from_zero(min_displacement, "min_displacement")
        fewest = whole_number(min_points, "min_points")
        tracks = self
        if fewest > 1:
            lengths = [np.bincount(movie.track) for movie in self.movies]
            tracks = tracks._with_at_least(fewest, lengths, f"min_points={fewest}", f"fewer than {fewest} points")
        if least > 0:
            spans = np.split(tracks.batch.net_displacement(), tracks.batch.movie_tracks[1:-1])
            reason = f"a net displacement under {least:g} µm"
            tracks = tracks._with_at_least(least, spans, f"min_displacement={least:g}", reason)
        return replace(tracks, min_displacement=max(least, self.min_displacement))

    def take(self, indices: Sequence[int]) -> "Tracks":
        """The movies at these places, counted from 0, with their labels."""
        return self._taken(indices, movies=self.movies, numbering=self.numbering)

    def select(
        self,
        *,
        movies: str | int | Iterable[str | int] | None = None,
        tracks: Any = None,
        start: Duration | None = None,
        end: Duration | None = None,
        **labels: Any,
    ) -> "Tracks":
        """Some of the movies, tracks or times. An earlier `min_displacement` is applied again to what remains.

        Parameters
        ----------
        movies : name, index or list of them, optional
            If any movie is named by a number, a number is a name and never an index.
        tracks : id or list of ids, optional
            As in `to_dataframe`. An id is taken from every movie that has it.
        start, end : time, optional
            Such as "10 min", on the clock of `to_dataframe`. Both are included.
        **labels
            A value or a list of values, as in `condition=["control", "knock-out"]`.
        """
        chosen = self._chosen(movies, labels)
        if tracks is not None:
            wanted, parts = {str(label) for label in listed(tracks)}, chosen.numbered()
            ids = [pd.Index(numbering.ids).astype(str) for _, _, numbering in parts]
            if unknown := wanted.difference(*ids):
                raise ValueError(f"There is no track {sorted(unknown)[:5]}. See to_dataframe() for the ids.")
            masks = [own.isin(wanted)[movie.track] for own, movie in zip(ids, chosen.movies, strict=True)]
            chosen = chosen._keep(masks, "tracks not selected", "tracks is empty. Give at least one id.")
        if start is not None or end is not None:
            low = 0.0 if start is None else 60 * to_hours(start, "start", zero=True)
            high = np.inf if end is None else 60 * to_hours(end, "end", zero=True)
            times = [movie.time + numbering.start for _, movie, numbering in chosen.numbered()]
            last = max(time.max(initial=0) for time in times)
            chosen = chosen._keep(
                [(time >= low - 1e-9) & (time <= high + 1e-9) for time in times],
                f"points outside {low:g} to {min(high, last):g} min",
                f"No point lies from {low:g} to {high:g} min. Choose start and end within 0 to {last:g} min.",
            )
        return chosen.filter(min_displacement=self.min_displacement)

    def remove_drift(self, *, min_cells: int = 5) -> "Tracks":
        """Subtract the cells' mean step from each frame to the next, as when the stage or the tissue moved.

        That also removes any migration that the cells share, and about 1/n of the variance of the steps of n
        cells. So a frame with fewer than `min_cells` steps is given the movie's mean drift in place of its own.
        An earlier `min_displacement` is applied again.
        """
        fewest = whole_number(min_cells, "min_cells", least=2)
        steadied = []
        for name, movie in zip(self.names, self.movies, strict=True):
            drift = drift_of(movie, fewest)
            if len(movie.track) and drift.cells.max() < fewest:
                raise ValueError(
                    f"{name} has at most {drift.cells.max()} steps in a frame, but telling drift from the cells' "
                    f"own motion takes min_cells={fewest}. Leave the drift in, or lower min_cells."
                )
            shift = drift.shift[np.searchsorted(drift.frame, movie.frame)]
            steadied.append(movie._replace(position=movie.position - shift))
        tracks = replace(self, movies=tuple(steadied), notes=(*self.notes, "drift was removed"))
        return tracks.filter(min_displacement=self.min_displacement)

    def to_dataframe(self) -> pd.DataFrame:
        """One row for each point: `movie`, its labels, `track`, `time_min`, `x`, `y` and, in 3D, `z`.

        Tracks have the ids of their file. Time runs from the first point of each movie as it was read.
        """
        return self._long_table().drop(columns="frame")

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write a table, with units in its headings, that `read_tracks` reads back with no options.

        An earlier file stays until the new one is whole.
        """
        write_csv(self._long_table().rename(columns={axis: f"{axis}_um" for axis in "xyz"}), path)

    def to_trackpy(self, movie: str | int | None = None) -> pd.DataFrame:
        """One movie as trackpy has it: `particle`, `frame`, `x`, `y` and, in 3D, `z`, but in µm."""
        return track_layouts.trackpy_table(*self._only(movie)[1:])

    def to_napari(self, movie: str | int | None = None) -> np.ndarray:
        """One movie as the data of a napari Tracks layer: rows of id, frame, (z,) y and x, in µm."""
        return track_layouts.napari_array(*self._only(movie)[1:])

    def __repr__(self) -> str:
        lines = describe_tracks(self.names, self.movies) + self._described_labels()
        return "\n".join(lines + remarks(self.dropped, self.notes))

    def _repr_html_(self) -> str:
        facts = [facts_of_movie(movie, len(self.movies)) for movie in self.movies]
        return self._html(facts, remarks(self.dropped, self.notes))

    def _long_table(self) -> pd.DataFrame:
        return self._labels_joined(track_layouts.long_table(self.numbered()), after="movie")

    def _only(self, movie: str | int | None) -> tuple[str, Movie, Numbering]:
        if movie is None and len(self.movies) > 1:
            raise ValueError(f"This layout holds one movie. Choose with movie= among {list(self.names)}.")
        return self.numbered()[0 if movie is None else self._index(movie)]

    def _with_at_least(self, least: float, values: list[np.ndarray], option: str, reason: str) -> "Tracks":
        every = np.concatenate(values)
        return self._keep(
            [(own >= least)[movie.track] for own, movie in zip(values, self.movies, strict=True)],
            f"tracks with {reason}",
            f"{option} removes all {len(every):,} tracks: the most that any has is {every.max(initial=0):.4g}. "
            "Give a lower value.",
        )

    def _keep(self, masks: Sequence[np.ndarray], reason: str, if_none: str) -> "Tracks":
        """The masked points. The first word of `reason` says what is counted. Emptied movies stay, by name."""
        if not any(mask.any() for mask in masks):
            raise ValueError(if_none)
        movies, numbering, lost = [], [], Counter[str]()
        for (_, movie, own), mask in zip(self.numbered(), masks, strict=True):
            kept, new = own.restrict(movie, mask)
            lost.update(tracks=len(own.ids) - len(new.ids), points=len(mask) - len(kept.track))
            movies.append(kept)
            numbering.append(new)
        dropped = Counter(self.dropped) + Counter({reason: lost[reason.split()[0]]})
        return replace(self, movies=tuple(movies), numbering=tuple(numbering), dropped=dict(dropped))
