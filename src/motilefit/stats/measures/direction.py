"""Tests of whether cells prefer a direction. The units are whole tracks or whole movies, and never steps."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ...data.motion.drift import hotelling_test
from ...data.track_batch import TrackBatch
from ..steps import STILL
from ..wrong_links import cut_at_wrong_links
from .by_track import net_advance, net_motion
from .cue import Cue
from .jackknife import sum_by


def linked_motion(batch: TrackBatch, cue: Cue | None) -> pd.DataFrame:
    """For each track without its wrong links: its `minutes`, the µm moved along each axis, and any `advance`."""
    pieces = cut_at_wrong_links(batch)
    moved, minutes = net_motion(pieces)
    columns = {"minutes": minutes, **dict(zip("xyz", moved.T, strict=False))}
    if cue is not None:
        columns["advance"] = net_advance(pieces, cue)
    sums = sum_by(np.column_stack(list(columns.values())), track_of_pieces(batch), len(batch.spans))
    return pd.DataFrame(sums, columns=list(columns))


def track_of_pieces(batch: TrackBatch) -> np.ndarray:
    """For each track of `cut_at_wrong_links(batch)`, the track that it was cut from."""
    tracks, pieces = [np.cumsum(each.spans[:, 1] - each.spans[:, 0]) for each in (batch, cut_at_wrong_links(batch))]
    return np.searchsorted(tracks, pieces)


def direction_tests(motion: pd.DataFrame, movie: np.ndarray) -> pd.DataFrame:
    """Tests on the movies' mean velocities if several have steps, and otherwise on the tracks' displacements."""
    timed = motion["minutes"].to_numpy() > 0
    tracks, movies = motion[timed], motion[timed].groupby(movie[timed]).sum()
    unit, rows = ("movies", movies.div(movies["minutes"], axis=0)) if len(movies) > 1 else ("tracks", tracks)
    tests = [(name, *result, unit, len(rows)) for name, result in run_tests(rows).items()]
    return pd.DataFrame(tests, columns=["test", "statistic", "p_value", "unit", "count"]).set_index("test")


def run_tests(units: pd.DataFrame) -> dict[str, tuple[float, float]]:
    """Each test's statistic and p-value, from independent rows like those of `linked_motion`."""
    vectors = units.filter(["x", "y", "z"]).to_numpy()
    tests = {"rayleigh": rayleigh_test(vectors[:, :2]), "hotelling": hotelling_test(vectors)}
    return tests | ({"forward": _t_test(units["advance"].to_numpy())} if "advance" in units else {})


def rayleigh_test(vectors: np.ndarray) -> tuple[float, float]:
    """The length of the mean of directions in a plane, and its p-value by Zar's approximation.

    z is left out because a stack is seldom as deep as it is wide, so that directions in 3D are never uniform.
    """
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    directed = lengths[:, 0] > STILL
    if (count := int(directed.sum())) < 2:
        return np.nan, np.nan
    resultant = float(np.linalg.norm((vectors[directed] / lengths[directed]).sum(axis=0)))
    return resultant / count, float(np.exp(np.sqrt((1 + 2 * count) ** 2 - 4 * resultant**2) - (1 + 2 * count)))


def _t_test(values: np.ndarray) -> tuple[float, float]:
    if len(values) < 2 or not values.any():
        return np.nan, np.nan
    with np.errstate(divide="ignore"):  # equal values give an infinite t
        statistic = values.mean() / values.std(ddof=1) * np.sqrt(len(values))
    return float(statistic), float(2 * stdtr(len(values) - 1, -abs(statistic)))
