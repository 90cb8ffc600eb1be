"""The motility profile of Read et al. (2016), and the other measures that they draw from tracks."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..._checks import number_from_zero
from ...data.track_batch import TrackBatch
from ...data.tracks import Tracks
from ..lags import autocorrelation_by_track, frame_spans, msd_curve, slope_within_tracks, usual_lags
from ..steps import medians, steps_of
from ..wrong_links import cut_at_wrong_links

_MOST_AUTOCORRELATION_LAGS = 50


def motility_profile(tracks: Tracks, *, min_displacement: float = 0) -> "MotilityProfile":
    """Measure real or simulated tracks.

    Parameters
    ----------
    min_displacement : float
        Leave out tracks that end less than this many µm from where they began. The paper used 27.

    Examples
    --------
    >>> import motilefit as mf
    >>> walk = mf.HomoCRW(cell_diameter=0, replicates=1)
    >>> tracks = walk.simulate({"speed_mean": 6, "speed_sd": 0, "turn_mean": 40, "turn_sd": 0}, seed=1)
    >>> profile = motility_profile(tracks)
    >>> print(profile.speed.mean().round(1), profile.turn_speed.mean().round(1))
    6.0 40.0
    """
    return MotilityProfile(batch := displaced(tracks, min_displacement), len(tracks.batch.spans) - len(batch.spans))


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
class MotilityProfile:
    """Each measure is worked out when it is first used. Steps across a gap give no speed and no turn.

    Attributes
    ----------
    dropped : int
        How many tracks `min_displacement` removed.
    """

    batch: TrackBatch
    dropped: int = 0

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

    @cached_property
    def by_track(self) -> pd.DataFrame:
        """Each track's `duration` (min), `median_speed`, `median_turn_speed` and `meandering`."""
        batch, steps = self.batch, steps_of(self.batch)
        return pd.DataFrame(
            {
                "duration": frame_spans(batch) * batch.track_interval,
                "median_speed": medians(steps.speed, steps.speed_starts),
                "median_turn_speed": medians(steps.turn, steps.turn_starts),
                "meandering": steps.meandering,
            }
        )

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
    def correlations(self) -> pd.Series:
        """Spearman's ρ of a track's duration with its other measures, and of each turn with the speed around it."""
        with warnings.catch_warnings(action="ignore"):  # a constant has no correlation, and NaN says so
            duration = self.by_track.corr("spearman")["duration"].drop("duration").add_prefix("duration ~ ")
            turning = _ranks(self.turns["speed"]).corr(_ranks(self.turns["turn_speed"]))
        return pd.concat([duration, pd.Series({"speed ~ turn_speed": turning})])

    def __repr__(self) -> str:
        removed = f", after min_displacement removed {self.dropped}" if self.dropped else ""
        lines = [f"Motility profile of {len(self.batch.spans)} tracks{removed}"]
        for name, units in (("speed", " µm/min"), ("turn_speed", " °/min"), ("meandering", "")):
            values = getattr(self, name)
            middle = f", median {np.median(values):.3g}{units}" if len(values) else ""
            lines.append(f"  {name}: {len(values):,} values{middle}")
        return "\n".join(lines)


def _ranks(values: pd.Series) -> pd.Series:
    """Ties share their mean rank. pandas and SciPy rank by a stable sort, which is several times slower."""
    _, which, counts = np.unique(values.to_numpy(), return_inverse=True, return_counts=True)
    return pd.Series((counts.cumsum() - counts / 2)[which])
