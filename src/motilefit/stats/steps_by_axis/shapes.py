"""How steps depart from those of a Gaussian walk. Sizes are relative to the mean step.

Tracks are first cut at wrong links, except in `jumps`.
"""

import numpy as np

from ...data.track_batch import TrackBatch
from .series import series_of, softly_below
from .statistic import by_axis, log_odds

_SIZES = np.array([0.05, 0.12, 0.25, 0.5, 0.85, 1.3, 1.9, 2.7])
_PAIR_SIZES = (0.35, 0.8, 1.4)
_JUMP_SIZES = np.array([2.5, 3.5, 5, 7])
_SLOW, _FAST, _JUMP = 0.3, 1.7, 2.5
_LAGS = ((1,), (2,), (3,), (4, 6), (8, 11, 14), (18, 24, 32))
_CHANGE_LAGS, _NEARLY_STILL = (1, 2, 5), 0.1
_FIRST_LAGS = [lags[0] for lags in _LAGS]


@by_axis(along=("xy", "z", "xyz"), size=_SIZES)
def step_sizes(batch: TrackBatch) -> np.ndarray:
    """The log odds that a step is shorter than each multiple of the mean step. The limits are soft."""
    series = series_of(batch)
    return log_odds(np.stack([series.shares_below(sizes, _SIZES) for sizes in series.sizes], axis=1))


@by_axis(along=("xy", "z"), lag=_FIRST_LAGS)
def direction_memory(batch: TrackBatch) -> np.ndarray:
    """The mean cosine between steps in the plane, and the like for z, by the first of each group of lags."""
    series = series_of(batch)
    upward = [
        [np.copysign(size / (size + 0.5), z)] for z, size in zip(series.velocity[2:], series.sizes[1:], strict=False)
    ]
    return np.stack([series.correlations(axes, _LAGS) for axes in (list(series.heading), *upward)], axis=1)


@by_axis(harmonic=(1, 2, 3), size=(0, *_PAIR_SIZES))
def turning_by_size(batch: TrackBatch) -> np.ndarray:
    """The mean cosine of 1, 2 and 3 times the turn in the plane, in soft bins of the two steps' geometric mean size."""
    series = series_of(batch)
    sizes, cosine = np.sqrt(series.sizes[0][:, :-1] * series.sizes[0][:, 1:]), series.cosine
    sums = []
    for weights in (*(softly_below(sizes, limit) for limit in _PAIR_SIZES), np.float32(1)):
        first = weights * cosine
        second = first * cosine
        sums.append(np.hstack([series.mean(each) for each in (weights + 0 * cosine, first, second, second * cosine)]))
    count, first, second, third = np.diff(np.stack(sums, axis=2), prepend=0).transpose(1, 0, 2)
    return np.stack([first, 2 * second - count, 4 * third - 3 * first], axis=1) / (count[:, None] + 0.002)


@by_axis(of=("speed", "slow steps", "fast steps", "speed along z"), lag=_FIRST_LAGS)
def speed_memory(batch: TrackBatch) -> np.ndarray:
    """The correlation of speeds within a track, and of being slow or fast, by the first of each group of lags."""
    series = series_of(batch)
    others = [softly_below(series.sizes[0], limit) for limit in (_SLOW, _FAST)]
    others += [sizes / (1 + sizes) for sizes in series.sizes[1:2]]
    return np.stack(
        [series.correlations([each], _LAGS) for each in (series.level, *map(series.centred, others))], axis=1
    )


@by_axis(along=("xy", "xyz"), lag=_CHANGE_LAGS)
def speed_changes(batch: TrackBatch) -> np.ndarray:
    """The mean of |a − b| / (a + b) for speeds some frames apart, which is the same for slow cells and fast ones."""
    series, changes = series_of(batch), []
    for sizes in series.sizes[::2]:
        for lag in _CHANGE_LAGS:
            a, b, same_track = sizes[:, lag:], sizes[:, :-lag], series.track[:, lag:] == series.track[:, :-lag]
            changes.append(series.mean(np.where(same_track, abs(a - b) / (a + b + _NEARLY_STILL), np.float32(np.nan))))
    return np.hstack(changes).reshape(len(batch), -1, len(_CHANGE_LAGS))


@by_axis()
def step_scale(batch: TrackBatch) -> np.ndarray:
    """Twice the log of the mean square root of the speeds in the plane, in µm/min. Fast steps count for little."""
    series = series_of(batch)
    return 2 * np.log(series.mean(np.sqrt(series.speed))[:, 0])


@by_axis(of=("SD of speeds", "skew of speeds", "SD of cosines", "correlation"))
def track_differences(batch: TrackBatch) -> np.ndarray:
    """How tracks differ in their mean speeds, on a scale from 0 to 1, and in the mean cosines of their turns."""
    series = series_of(batch)
    rows = []
    for (steps, levels), (turns, cosines) in zip(
        series.by_track(series.level), series.by_track(series.cosine), strict=True
    ):
        # A short track's means are drawn towards those of all tracks, since they are mostly noise.
        speed, straightness = levels / (steps + 3), (cosines - turns * cosines.sum() / turns.sum()) / (turns + 3)
        weights = steps / steps.sum()
        speed_sd, straightness_sd = np.sqrt(weights @ speed**2), np.sqrt(weights @ straightness**2)
        correlation = weights @ (speed * straightness) / (speed_sd * straightness_sd)
        rows.append([speed_sd, weights @ (speed * speed * speed) / speed_sd**3, straightness_sd, correlation])
    return np.array(rows)


@by_axis(of=("all steps", "by the speed before"), axis=("x", "y", "inward"))
def mean_direction(batch: TrackBatch) -> np.ndarray:
    """The mean heading in the plane, and its covariance with the speed of the step before."""
    series = series_of(batch)
    axes = *series.heading, series.inward * series.per_speed
    means = [series.mean(along) for along in axes]
    with_speed = [
        series.mean((along[:, 1:] - mean) * series.level[:, :-1]) for along, mean in zip(axes, means, strict=True)
    ]
    return np.stack([np.hstack(means), np.hstack(with_speed)], axis=1)


@by_axis(of=(*(f"over {size:g}" for size in _JUMP_SIZES), "back", "in pairs", "in a track", "along z"))
def jumps(batch: TrackBatch) -> np.ndarray:
    """The log odds of steps far longer than the mean, and whether they are undone, come together and follow z."""
    series = series_of(batch, cut=False)
    sizes = series.sizes[-1]
    jump = 1 - softly_below(sizes, _JUMP)
    share, pairs = series.mean(jump) + 0.002, jump[:, :-1] * jump[:, 1:]
    following = [series.mean(pairs * series.cosine) / share, series.mean(pairs) / share]
    together = series.correlations([jump], [(2, 3, 5, 8)])
    upward = [series.mean(jump * z * z / (z * z + series.speed**2)) / share for z in series.velocity[2:]]
    return np.hstack([log_odds(1 - series.shares_below(sizes, _JUMP_SIZES)), *following, together, *upward])


@by_axis(lag=_FIRST_LAGS[1:])
def axis_memory(batch: TrackBatch) -> np.ndarray:
    """The mean cosine of twice the angle between steps in the plane, which is 1 for a cell that keeps to a line."""
    series = series_of(batch)
    x, y = series.heading
    return series.correlations([x * x - y * y, 2 * x * y], _LAGS[1:])


@by_axis(of=("share", "two in a row"))
def still_steps(batch: TrackBatch) -> np.ndarray:
    """The log odds that a step is exactly 0 in x and y, and that two in a row are."""
    return _zeros(batch, series_of(batch).speed)


@by_axis(of=("share", "two in a row"))
def level_steps(batch: TrackBatch) -> np.ndarray:
    """As `still_steps`, for the last axis alone, which in 3D is z."""
    return _zeros(batch, series_of(batch).velocity[-1])


def _zeros(batch: TrackBatch, values: np.ndarray) -> np.ndarray:
    series, zero = series_of(batch), 1 - abs(np.sign(values))
    return log_odds(np.hstack([series.mean(zero), series.mean(zero[:, :-1] * zero[:, 1:])]), 0.01)
