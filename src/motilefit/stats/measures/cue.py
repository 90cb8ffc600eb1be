"""What the cells are thought to follow: a direction, as in a field or a gradient, or a point, such as a wound."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...data.track_batch import TrackBatch


class Cue(NamedTuple):
    """A unit vector or a point for each movie. With only x and y, it ignores z."""

    vectors: np.ndarray
    is_point: bool

    @classmethod
    def of(cls, direction: Any, towards: Any, names: Sequence[str], dimensions: int) -> "Cue | None":
        """From the options of `motility_profile`."""
        if direction is not None and towards is not None:
            raise ValueError("Both direction and towards were given. Give the one that the cells may follow.")
        if towards is not None:
            return cls(_for_each_movie(towards, "towards", names, dimensions), is_point=True)
        if direction is None:
            return None
        vectors = _for_each_movie(direction, "direction", names, dimensions)
        if not vectors.any(axis=1).all():
            raise ValueError(f"direction is {direction!r}, which has no length. For increasing x, give (1, 0).")
        return cls(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), is_point=False)

    def advance(self, batch: TrackBatch, start: np.ndarray, end: np.ndarray, movie: np.ndarray) -> np.ndarray:
        """The µm gained between pairs of a batch's points: along the direction, or in nearness to the point.

        A step and its reverse cancel. That would not be so along the line from a track's start to the point, where
        cells that enter from the edge of the image would all seem to be attracted.
        """
        if self.is_point:
            return self.distance(batch, start, movie) - self.distance(batch, end, movie)
        moved = (batch.position[:, end] - batch.position[:, start]).T[:, : self.vectors.shape[1]]
        return np.asarray((moved * self.vectors[movie]).sum(axis=1))

    def distance(self, batch: TrackBatch, points: np.ndarray, movie: np.ndarray) -> np.ndarray:
        """The µm from some of a batch's points, which lie in these movies, to the cue's point."""
        places = (batch.position[:, points].T + batch.origins[movie])[:, : self.vectors.shape[1]]
        return np.asarray(np.linalg.norm(places - self.vectors[movie], axis=1))

    def to_the_left(self) -> "Cue":
        """The direction turned by a right angle from x towards y. It is NaN for a direction along z."""
        across = np.column_stack([-self.vectors[:, 1], self.vectors[:, 0]])
        length = np.linalg.norm(across, axis=1, keepdims=True)
        return Cue(across / np.where(length > 0, length, np.nan), is_point=False)


def _for_each_movie(given: Any, option: str, names: Sequence[str], dimensions: int) -> np.ndarray:
    listed = [given] * len(names)
    if isinstance(given, Mapping):
        by_name = {str(name): vector for name, vector in given.items()}
        if missing := [name for name in names if name not in by_name]:
            raise ValueError(f"{option} has no entry for the movies {missing}. Give one for each of {list(names)}.")
        listed = [by_name[name] for name in names]
    expected = "(x, y)" if dimensions == 2 else "(x, y) or (x, y, z)"
    advice = f"{option} is {given!r}, but it must be finite numbers {expected}, or a dict of the same form by movie."
    try:
        vectors = np.array(listed, float)
    except (TypeError, ValueError) as error:
        raise ValueError(advice) from error
    if vectors.ndim != 2 or vectors.shape[1] not in (2, dimensions) or not np.isfinite(vectors).all():
        raise ValueError(advice)
    return vectors
