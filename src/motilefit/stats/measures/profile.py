"""The motility profile of Read et al. (2016), and the other measures that are commonly reported for tracks."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import interval_level, number_from_zero, positive_number
from ..._printing import Block, Printed
from ...data.account import counted
from ...data.track_batch import TrackBatch
from ...data.tracks import Tracks
from ..lags import autocorrelation_by_track, msd_curve, slope_within_tracks, usual_lags
from ..steps import steps_of
from ..wrong_links import cut_at_wrong_links
from . import curves, furth
from .by_track import measure_tracks
from .cue import Cue
from .direction import direction_tests, linked_motion, run_tests
from .jackknife import divide
from .means import Mean, means_of

_MOST_AUTOCORRELATION_LAGS = 50
_ARREST_SPEED = 2.0


def motility_profile(
    tracks: Tracks,
    *,
    min_displacement: float = 0,
    direction: Any = None,
    towards: Any = None,
    arrest_speed: float = _ARREST_SPEED,
) -> "MotilityProfile":
    """Measure real or simulated tracks. `summary` of the result gives the numbers to report, with intervals.

    Parameters
    ----------
    min_displacement : float
        Leave out tracks that end less than this many µm from where they began. The paper used 27.
    direction : (x, y) or (x, y, z), or a dict of them by movie, optional
        The way that the cells may be led, as by a gradient or a field. It adds the forward migration index.
    towards : (x, y) or (x, y, z), or a dict of them by movie, optional
        In place of `direction`, a point that may attract the cells, in µm. Without z, distances are in x and y.
    arrest_speed : float
        A step slower than this many µm/min counts as arrested. The default is the custom for leukocytes.

    References
    ----------
    Read, Bailey, Timmis & Chtanova (2016), PLoS Computational Biology 12, e1005082.
    Fürth (1920), Zeitschrift für Physik 2, 244, for the motility coefficient and the persistence time.

    Examples
    --------
    >>> import motilefit as mf
    >>> walk = mf.HomoCRW(cell_diameter=0, replicates=1)
    >>> tracks = walk.simulate({"speed_mean": 6, "speed_sd": 0, "turn_mean": 40, "turn_sd": 0}, seed=1)
    >>> profile = motility_profile(tracks)
    >>> print(profile.speed.mean().round(1), profile.turn_speed.mean().round(1))
    6.0 40.0
    """
    batch = displaced(tracks, min_displacement)
    cue = Cue.of(direction, towards, tracks.names, tracks.dimensions)
    ids = _ids(tracks)[np.searchsorted(tracks.batch.spans[:, 0], batch.spans[:, 0])]
    dropped = len(tracks.batch.spans) - len(batch.spans)
    least = float(max(min_displacement, tracks.min_displacement))
    arrest = positive_number(arrest_speed, "arrest_speed")
    return MotilityProfile(batch, dropped, tracks.names, ids, arrest, cue, least)


def _ids(tracks: Tracks) -> np.ndarray:
    """Whole numbers if all the movies' ids are, and otherwise text."""
    ids = np.array([label for _, _, numbering in tracks.numbered() for label in numbering.ids.tolist()])
    return ids if ids.dtype.kind in "iu" else ids.astype(str)


def displaced(tracks: Tracks, min_displacement: float) -> TrackBatch:
    """The tracks that pass the paper's filter, or an error if none does."""
    if not isinstance(tracks, Tracks):
        raise TypeError(f"Expected Tracks from read_tracks or from a walk, but got a {type(tracks).__name__}.")
    batch = tracks.batch.displaced(number_from_zero(min_displacement, "min_displacement"))
    if len(tracks.batch.spans) and not len(batch.spans):
        raise ValueError(
            f"min_displacement={min_displacement} removes all {len(tracks.batch.spans)} tracks: the largest net "
            f"displacement is {tracks.batch.net_displacement().max():.3g} µm. Lower it, or check the units."
        )
    return batch


@dataclass(frozen=True, eq=False, repr=False)
class MotilityProfile(Printed):
    """Each measure is worked out when it is first used. Steps across a gap give no speed and no turn.

    Attributes
    ----------
    dropped : int
        How many tracks `min_displacement` removed.
    names, ids
        The name of each movie and the id of each track. Without them, both are numbered from 0.
    arrest_speed, cue, min_displacement
        The options of `motility_profile`, where the cue is its `direction` or `towards`.
    """

    batch: TrackBatch
    dropped: int = 0
    names: tuple[str, ...] = ()
    ids: np.ndarray | None = None
    arrest_speed: float = _ARREST_SPEED
    cue: Cue | None = None
    min_displacement: float = 0.0

    @property
    def speed(self) -> np.ndarray:
        """Each step's length over its elapsed time, in µm/min."""
        return steps_of(self.batch).speed

    @property
    def turn_speed(self) -> np.ndarray:
        """The angle between successive steps over the frame interval, in °/min. A step of no length has none."""
        return steps_of(self.batch).turn

    @property
    def meandering(self) -> np.ndarray:
        """Net displacement over path length, for each track that moved."""
        values = steps_of(self.batch).meandering
        return values[~np.isnan(values)]

    @property
    def wrong_links(self) -> int:
        """How many steps are so much faster than those around them that they are taken for a tracker's mistakes."""
        return len(cut_at_wrong_links(self.batch).spans) - len(self.batch.spans)

    @cached_property
    def by_track(self) -> pd.DataFrame:
        """A row of measures for each `movie` and `track`, by their names and ids, in µm, minutes and degrees."""
        ids = np.arange(len(self.batch.spans)) if self.ids is None else self.ids
        index = pd.MultiIndex.from_arrays([self._movies[self.batch.track_movie], ids], names=["movie", "track"])
        return pd.DataFrame(measure_tracks(self.batch, self.arrest_speed, self.cue), index)

    @cached_property
    def by_movie(self) -> pd.DataFrame:
        """A row for each `movie`: its own means and Fürth fit, as in `summary`, and p-values from its tracks."""
        rows = []
        for start, stop in pairwise(self.batch.movie_tracks):
            own, motion = self.batch.take(np.arange(start, stop)), self._motion[start:stop]
            linked = cut_at_wrong_links(own)
            row = {"tracks": stop - start, "wrong_links": len(linked.spans) - len(own.spans)}
            row |= {mean.name: float(divide(*mean.sums[start:stop].sum(axis=0))) for mean in self._means}
            row |= zip(furth.UNITS, furth.FurthFit(linked).values, strict=True)
            rows.append(row | {f"{name}_p": p for name, (_, p) in run_tests(motion[motion["minutes"] > 0]).items()})
        return pd.DataFrame(rows, self._movies)

    @cached_property
    def direction_tests(self) -> pd.DataFrame:
        """Do the cells prefer a direction? Each test's `statistic`, `p_value`, `unit` and `count` of units.

        The units are the movies if there are several, and otherwise the tracks. `rayleigh` tests their directions
        in x and y, and `hotelling` their mean velocity, for which it needs more units than axes. `forward` is
        Student's test of motion along `direction` or `towards` the point, and has the most power.
        """
        return direction_tests(self._motion, self.batch.track_movie)

    @cached_property
    def turns(self) -> pd.DataFrame:
        """Each `turn_speed`, with the median `speed` of the steps on either side."""
        steps = steps_of(self.batch)
        beside = (steps.speed[steps.turn_step] + steps.speed[steps.turn_step - 1]) / 2
        return pd.DataFrame({"speed": beside, "turn_speed": steps.turn})

    @cached_property
    def msd(self) -> pd.Series:
        """Mean squared displacement (µm²) by lag time, over all time origins, to a quarter of the longest track."""
        minutes, values = msd_curve(self.batch)
        return pd.Series(values, pd.Index(minutes, name="lag_min"), name="msd")

    def msd_band(self, *, level: float = 0.95) -> pd.DataFrame:
        """The `msd` of the tracks cut at wrong links, with the `low` and `high` ends of an interval at each lag."""
        return curves.msd_band(self.batch, interval_level(level))

    def approach(self, *, level: float = 0.95) -> pd.DataFrame:
        """The `forward_speed` towards the point (µm/min), from `low` to `high`, by the distance from it."""
        if self.cue is None or not self.cue.is_point:
            raise ValueError("This profile has no point to approach. Make it with motility_profile(towards=(x, y)).")
        return curves.approach_by_distance(self.batch, self.cue, interval_level(level))

    @cached_property
    def msd_slope(self) -> float:
        """Of log MSD against log lag time: 1 for diffusion, 2 for straight lines.

        It is `stats.robust_msd_slope`. The slope of `msd` itself falls at a wrong link, and when fast tracks end early.
        """
        return slope_within_tracks(cut_at_wrong_links(self.batch))

    @cached_property
    def autocorrelation(self) -> pd.DataFrame:
        """The quartiles over tracks of the displacement autocorrelation, by lag time, for up to 50 frames."""
        lags = min(usual_lags(self.batch), _MOST_AUTOCORRELATION_LAGS)
        values, intervals = autocorrelation_by_track(self.batch, lags), self.batch.track_interval
        minutes = np.outer(np.arange(1, lags + 1), intervals).round(6)
        groups = pd.Series(values.ravel()).groupby(pd.Index(minutes.ravel(), name="lag_min"))
        shares = {"lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75}
        return pd.DataFrame({name: groups.quantile(share) for name, share in shares.items()})

    @cached_property
    def direction_autocorrelation(self) -> pd.Series:
        """The mean cosine between all pairs of steps of a track, by lag time, for up to 50 frames."""
        return curves.direction_autocorrelation(self.batch, min(usual_lags(self.batch), _MOST_AUTOCORRELATION_LAGS))

    @cached_property
    def correlations(self) -> pd.Series:
        """Spearman's ρ of a track's duration with its other measures, and of each turn with the speed around it."""
        with warnings.catch_warnings(action="ignore"):  # a constant has no correlation, and NaN says so
            measures = self.by_track[["duration", "median_speed", "median_turn_speed", "meandering"]]
            duration = measures.corr("spearman")["duration"].drop("duration").add_prefix("duration ~ ")
            turning = _ranks(self.turns["speed"]).corr(_ranks(self.turns["turn_speed"]))
        return pd.concat([duration, pd.Series({"speed ~ turn_speed": turning})])

    @cached_property
    def _movies(self) -> pd.Index:
        return pd.Index(self.names or range(len(self.batch.movie_tracks) - 1), name="movie")

    @cached_property
    def _motion(self) -> pd.DataFrame:
        return linked_motion(self.batch, self.cue)

    @cached_property
    def _means(self) -> list[Mean]:
        return list(means_of(self.batch, self.by_track, self._motion, self.arrest_speed))

    @cached_property
    def _furth(self) -> furth.FurthFit:
        return furth.FurthFit(cut_at_wrong_links(self.batch))

    def _blocks(self) -> Iterator[Block]:
        removed = f", after min_displacement removed {self.dropped}" if self.dropped else ""
        yield f"Motility profile of {counted(len(self.batch.spans), 'tracks')}{removed}:"
        units = {"speed": "µm/min", "turn_speed": "°/min", "meandering": ""}
        values = {name: pd.Series(getattr(self, name)) for name in units}
        rows = [(len(values[name]), values[name].median(), units[name]) for name in units]
        yield pd.DataFrame(rows, list(units), ["values", "median", "units"])
        if self.wrong_links:
            yield f"Drift, tests and fits leave out {counted(self.wrong_links, 'jumps')}, as wrong links."


def _ranks(values: pd.Series) -> pd.Series:
    """Ties share their mean rank. pandas and SciPy rank by a stable sort, which is several times slower."""
    _, which, counts = np.unique(values.to_numpy(), return_inverse=True, return_counts=True)
    return pd.Series((counts.cumsum() - counts / 2)[which])
