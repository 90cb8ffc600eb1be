"""A set of movies, as the flat arrays that the kernels read."""

from typing import NamedTuple

import numpy as np

from ..._arrays import Counts, Counts2, Doubles, Flags, Floats2, Indices
from ..._jit import inlined


class Stage(NamedTuple):
    """It has an entry or a row for each movie."""

    sides: Floats2  # of the whole space, margins included
    margins: Floats2
    bins: Counts2
    cells: Counts
    frames: Counts
    intervals: Doubles
    contact: float
    periodic: bool
    flat: bool
    movie_patterns: Counts  # where each movie starts among the real tracks' patterns, if it has any
    pattern_starts: Counts
    pattern_offsets: Indices
    least_net: float
    open_axes: Flags  # for x, y and z, whether cells are followed however far they go
    full_length: bool  # whether a mirrored track goes on out of view if no cell stays in view for long enough


class Volume(NamedTuple):
    """The imaged volume of one movie, in the coordinates of its tracks."""

    low: tuple[float, float, float]
    high: tuple[float, float, float]
    space_origin: tuple[float, float, float]  # where the corner of the whole space lies
    dimensions: int


@inlined
def volume_of(stage: Stage, origins: np.ndarray, movie: int) -> Volume:
    x, y, z = origins[movie, 0], origins[movie, 1], origins[movie, 2]
    margins, sides = stage.margins[movie], stage.sides[movie]
    depth = 0.0 if stage.flat else sides[2] - 2.0 * margins[2]
    high = x + sides[0] - 2.0 * margins[0], y + sides[1] - 2.0 * margins[1], z + depth
    return Volume((x, y, z), high, (x - margins[0], y - margins[1], z - margins[2]), 2 if stage.flat else 3)
