"""Summary statistics, and the way to add one. Call a statistic on a data set to get its value."""

from .base import Statistic
from .clusters import largest_cluster_4, largest_cluster_8
from .invasion import invasion_depth, profile_decay
from .motility import (
    displacement_autocorrelation,
    meandering_quantiles,
    msd_growth,
    msd_slope,
    speed_quantiles,
    speed_turn_correlation,
    step_autocorrelation,
    track_speeds,
    track_turns,
    turn_by_speed,
    turn_quantiles,
)
from .pairs import pair_correlation, pair_counts, row_pair_correlation, row_pair_counts
from .paths import displacement, tortuosity
from .spread import binning_variance_2, binning_variance_4, binning_variance_8, cell_count, gyration

#: The 13 statistics of Parker, Simpson & Baker (2018), in the order of their Table 1.
PARKER_2018 = (
    *(cell_count, largest_cluster_4, largest_cluster_8),
    *(binning_variance_2, binning_variance_4, binning_variance_8),
    *(displacement, tortuosity, gyration),
    *(pair_counts, pair_correlation, row_pair_counts, row_pair_correlation),
)

__all__ = [
    "PARKER_2018",
    "Statistic",
    "binning_variance_2",
    "binning_variance_4",
    "binning_variance_8",
    "cell_count",
    "displacement",
    "displacement_autocorrelation",
    "gyration",
    "invasion_depth",
    "largest_cluster_4",
    "largest_cluster_8",
    "meandering_quantiles",
    "msd_growth",
    "msd_slope",
    "pair_correlation",
    "pair_counts",
    "profile_decay",
    "row_pair_correlation",
    "row_pair_counts",
    "speed_quantiles",
    "speed_turn_correlation",
    "step_autocorrelation",
    "tortuosity",
    "track_speeds",
    "track_turns",
    "turn_by_speed",
    "turn_quantiles",
]
