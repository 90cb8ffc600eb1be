"""How often to image, for how long, and how many cells to track.

Let each axis have an Ornstein-Uhlenbeck velocity with the motility coefficient D and the persistence time P, seen
every Δ with the jitter σ. With γ = exp(−Δ / P), steps that are k frames apart have the covariance

    C(0) = 2 D (Δ − P (1 − γ)) + 2 σ²      C(1) = D P (1 − γ)² − σ²      C(k) = D P (1 − γ)² γ^(k − 1)

The steps are Gaussian, so their Fisher information is exact, and it is that of the fit that `motilefit.summary` makes.
"""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.linalg import solve_toeplitz, toeplitz
from scipy.special import ndtri

from ..._checks import number_from_zero, positive_number, whole_number
from ...data.labels.labelled import listed
from ...data.tracks import Tracks
from ...data.units import Duration, to_hours
from ...results.frames import as_check
from ...stats.measures import furth
from ...stats.measures.profile import motility_profile
from ...stats.wrong_links import cut_at_wrong_links

_INTERVALS, _DURATIONS = (1 / 8, 1 / 4, 1 / 2, 1, 2), (5, 10, 20, 50)  # by default, in persistence times
_FEWEST_STEPS, _MOST_STEPS = 4, 400  # beyond the most, information is taken to grow in proportion to a track's length
_FEWEST_CELLS = 10  # that the jackknife needs for an interval
_NUDGE = 1e-6
_MEASURED = ("motility_coefficient", "persistence_time")


def design_movies(
    truth: Mapping[str, float] | Tracks,
    *,
    precision: float = 0.1,
    frame_intervals: Sequence[Duration] | None = None,
    durations: Sequence[Duration] | None = None,
    dimensions: int | None = None,
    cell_spread: float | None = None,
) -> pd.DataFrame:
    """The cells to track for each frame interval and duration, to measure motility and persistence to a precision.

    Parameters
    ----------
    truth : dict or Tracks
        The `motility_coefficient` (µm²/min), `persistence_time` (min) and `jitter` (µm) that you expect, or the
        tracks of a pilot.
    precision : float
        The most that half of either's 90% interval may be, as a share of its value.
    frame_intervals, durations : list of times, optional
        To try, such as ``["15 s", "1 min"]``. A duration is how long a cell stays in view. By default they are
        multiples of the persistence time.
    dimensions : 2 or 3, optional
        By default the pilot's, or 2.
    cell_spread : float, optional
        The SD between cells of the log of the motility coefficient. By default it is 0, or for a pilot, twice that
        of the log of its tracks' speeds.

    Returns
    -------
    pandas.DataFrame
        The `frame_interval_min`, `duration_min`, `cells` and `points` of each design, with the fewest points first,
        and the `_precision` of both quantities. These hold for one replicate: see `replicates_needed` for more.

    Examples
    --------
    >>> truth = {"motility_coefficient": 40, "persistence_time": 2, "jitter": 1}
    >>> design_movies(truth, durations=["30 min"]).loc[0, ["frame_interval_min", "cells"]].tolist()
    [2.0, 161.0]
    """
    values, own_dimensions, own_spread = _of_pilot(truth) if isinstance(truth, Tracks) else (_stated(truth), 2, 0.0)
    axes = whole_number(own_dimensions if dimensions is None else dimensions, "dimensions", least=2, most=3)
    spread = number_from_zero(own_spread if cell_spread is None else cell_spread, "cell_spread")
    intervals = _minutes(frame_intervals, "frame_intervals", values[1] * np.array(_INTERVALS))
    lengths = _minutes(durations, "durations", values[1] * np.array(_DURATIONS))
    error = positive_number(precision, "precision") / ndtri(0.95)
    rows = []
    for interval, duration in itertools.product(intervals, lengths):
        if (steps := int(duration / interval + 1e-9)) >= _FEWEST_STEPS:
            information = axes * _information(values, interval, min(steps, _MOST_STEPS)) * max(steps / _MOST_STEPS, 1)
            covariance = np.linalg.inv(information + 1e-12 * information.max() * np.eye(3))
            variances = np.diag(covariance)[:2] + np.array([np.expm1(spread**2), 0])
            cells = max(int(np.ceil(variances.max() / error**2)), _FEWEST_CELLS)
            rows.append((interval, duration, cells, cells * (steps + 1), *ndtri(0.95) * np.sqrt(variances / cells)))
    if not rows:
        raise ValueError(
            f"No duration holds {_FEWEST_STEPS} frame intervals. Give longer durations or shorter intervals."
        )
    precisions = [f"{name}_precision" for name in _MEASURED]
    table = pd.DataFrame(rows, columns=["frame_interval_min", "duration_min", "cells", "points", *precisions])
    assumed = {name: (value, units) for (name, units), value in zip(furth.UNITS.items(), values, strict=True)}
    settings = {"truth": assumed, "from_pilot": isinstance(truth, Tracks), "dimensions": axes, "cell_spread": spread}
    return as_check(
        table.sort_values("points", ignore_index=True), "design_movies", settings | {"precision": precision}
    )


def _stated(truth: Mapping[str, float]) -> np.ndarray:
    if not isinstance(truth, Mapping) or not set(_MEASURED) <= set(truth) <= set(furth.UNITS):
        raise ValueError(f"truth is {truth!r:.80}, but it must be Tracks, or a dict of {', '.join(furth.UNITS)}.")
    motion = [positive_number(truth[name], name) for name in _MEASURED]
    return np.array([*motion, number_from_zero(truth.get("jitter", 0), "jitter")])


def _of_pilot(tracks: Tracks) -> tuple[np.ndarray, int, float]:
    """The Fürth fit, the dimensions, and the SD between cells of the log of the motility coefficient."""
    values = furth.FurthFit(cut_at_wrong_links(tracks.batch)).values
    speeds = motility_profile(tracks).by_track["speed"]
    if np.isnan(values).any():
        raise ValueError("These tracks are too few, too short or too straight to give a persistence time. State one.")
    return values, tracks.dimensions, 2 * float(np.log(speeds[speeds > 0].to_numpy()).std())


def _minutes(times: Sequence[Duration] | None, option: str, usual: np.ndarray) -> list[float]:
    if times is None:
        return sorted({float(f"{minutes:.1g}") for minutes in usual})
    return [60 * to_hours(time, option) for time in listed(times)]


def _information(values: np.ndarray, interval: float, steps: int) -> np.ndarray:
    """From one axis of one track, for the logs of D and P, and for σ² in units of a step's variance."""
    motility, persistence, jitter = values

    def covariances(nudges: np.ndarray) -> np.ndarray:
        own_motility, memory = np.array([motility, persistence]) * np.exp(nudges[:2])
        lost, noise = -np.expm1(-interval / memory), jitter**2 + nudges[2] * motility * interval
        later = own_motility * memory * lost**2 * (1 - lost) ** np.arange(steps - 1)
        return np.r_[2 * own_motility * (interval - memory * lost) + 2 * noise, later[0] - noise, later[1:]]

    here = covariances(np.zeros(3))
    inverse = solve_toeplitz(here, np.eye(steps))
    slopes = np.array([inverse @ toeplitz(covariances(nudges) - here) / _NUDGE for nudges in _NUDGE * np.eye(3)])
    return np.asarray(np.einsum("aij,bji->ab", slopes, slopes) / 2)
