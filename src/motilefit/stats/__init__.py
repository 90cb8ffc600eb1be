"""Summary statistics, and the way to add one. Call a statistic on a data set to get its value."""

from .base import Statistic
from .clusters import largest_cluster_4, largest_cluster_8
from .invasion import invasion_depth, profile_decay, robust_invasion_depth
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
from .paths import displacement, robust_displacement, tortuosity, track_spreading
from .robust_motility import (
    jump_share,
    robust_displacement_autocorrelation,
    robust_meandering_quantiles,
    robust_msd_growth,
    robust_msd_slope,
    robust_speed_quantiles,
    robust_speed_turn_correlation,
    robust_step_autocorrelation,
    robust_track_speeds,
    robust_track_turns,
    robust_turn_by_speed,
    robust_turn_quantiles,
)
from .spread import binning_variance_2, binning_variance_4, binning_variance_8, cell_count, gyration
from .steps_by_axis.gaussian import axis_balance, convergence, mean_velocity, step_memory, step_power
from .steps_by_axis.shapes import (
    direction_memory,
    jumps,
    mean_direction,
    speed_memory,
    step_sizes,
    still_steps,
    track_differences,
    turning_by_size,
)
from .wounds.filling import aligned_invasion_depth, sheet_density, wound_filling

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
    "aligned_invasion_depth",
    "axis_balance",
    "binning_variance_2",
    "binning_variance_4",
    "binning_variance_8",
    "cell_count",
    "convergence",
    "direction_memory",
    "displacement",
    "displacement_autocorrelation",
    "gyration",
    "invasion_depth",
    "jump_share",
    "jumps",
    "largest_cluster_4",
    "largest_cluster_8",
    "mean_direction",
    "mean_velocity",
    "meandering_quantiles",
    "msd_growth",
    "msd_slope",
    "pair_correlation",
    "pair_counts",
    "profile_decay",
    "robust_displacement",
    "robust_displacement_autocorrelation",
    "robust_invasion_depth",
    "robust_meandering_quantiles",
    "robust_msd_growth",
    "robust_msd_slope",
    "robust_speed_quantiles",
    "robust_speed_turn_correlation",
    "robust_step_autocorrelation",
    "robust_track_speeds",
    "robust_track_turns",
    "robust_turn_by_speed",
    "robust_turn_quantiles",
    "row_pair_correlation",
    "row_pair_counts",
    "sheet_density",
    "speed_memory",
    "speed_quantiles",
    "speed_turn_correlation",
    "step_autocorrelation",
    "step_memory",
    "step_power",
    "step_sizes",
    "still_steps",
    "tortuosity",
    "track_differences",
    "track_speeds",
    "track_spreading",
    "track_turns",
    "turn_by_speed",
    "turn_quantiles",
    "turning_by_size",
    "wound_filling",
]
