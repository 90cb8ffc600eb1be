"""Find the values that leave their curve for an image or two, as when the microscope loses focus.

A curve's total variation is the sum of its rises and falls. Leaving out a value lowers it by twice the distance at
which that value lies beyond both its neighbours, and not at all where the curve only rises or only falls, however
suddenly a wound closes. The spikes are the values whose removal lowers it most, at a fixed price for each.
"""

from collections.abc import Sequence

import numpy as np

#: A spike stands out by this many standard deviations of the noise, and by this share of a well's range.
_LEAST_DEVIATIONS, _LEAST_SHARE = 6.0, 0.1
#: A well that seems noisier than this many typical wells is taken to be full of spikes.
_MOST_NOISE = 3.0
_FEWEST_TIMES, _LONGEST_SPIKE = 5, 2


def find_spikes(curves: Sequence[tuple[np.ndarray, np.ndarray]]) -> list[np.ndarray]:
    """Which values are spikes, from the times and values of one measure in each well of a plate."""
    found = [np.zeros(len(time), bool) for time, _ in curves]
    long = [index for index, (time, _) in enumerate(curves) if len(time) >= _FEWEST_TIMES]
    if not long:
        return found
    noises = np.array([_noise(*curves[index]) for index in long])
    ranges = np.array([np.ptp(np.sort(curves[index][1])[1:-1]) for index in long])
    noises = np.clip(noises, np.median(noises), _MOST_NOISE * np.median(noises))
    heights = np.maximum(_LEAST_DEVIATIONS * noises, _LEAST_SHARE * np.maximum(ranges, np.median(ranges)))
    for index, height in zip(long, heights, strict=True):
        found[index] = _spikes(curves[index][1], height)
    return found


def _noise(time: np.ndarray, values: np.ndarray) -> float:
    """A robust standard deviation, from how far each value is from the line between its neighbours."""
    weight = (time[1:-1] - time[:-2]) / (time[2:] - time[:-2])
    residuals = abs(values[1:-1] - (1 - weight) * values[:-2] - weight * values[2:])
    moving = np.sort(residuals[(values[1:-1] != values[:-2]) | (values[1:-1] != values[2:])])  # a closed wound is still
    # A spike spoils three residuals, which can be too many for a median. The lower quartile of |N(0, 1)| is 0.3186.
    return float(moving[len(moving) // 4] / 0.3186 / np.sqrt(1.5)) if len(moving) else 0.0


def _spikes(values: np.ndarray, height: float) -> np.ndarray:
    """An end has one neighbour, so it is a spike if it steps back against the trend, or leaps far ahead of it."""
    start, after_start, before_end, end = np.sort([values[:3], values[1:4], values[-4:-1], values[-3:]])[:, 1]
    trend = np.sign(end - start)  # each is a median of three
    spiking = np.zeros(len(values), bool)
    spiking[0] = min(trend * (values[0] - after_start), abs(values[0] - values[1])) > height
    spiking[-1] = min(trend * (before_end - values[-1]), abs(values[-1] - values[-2])) > height
    inner = np.flatnonzero(~spiking)
    spiking[inner] = _left_out(values[inner].tolist(), price=2 * height)
    steps = abs(np.diff(values[~spiking]))
    if len(steps) > 3 and values[-1] != 0 and steps[-1] > height + 3 * steps[-4:-1].max():
        spiking[-1] = True
    return spiking


def _left_out(values: list[float], price: float) -> np.ndarray:
    """By dynamic programming: `costs[i]` is the least cost of the curve up to value i, if that is kept."""
    costs, previous = [0.0], [0]
    for at in range(1, len(values)):
        cost, before = min(
            (costs[kept] + abs(values[at] - values[kept]) + price * (at - kept - 1), -kept)
            for kept in range(max(at - 1 - _LONGEST_SPIKE, 0), at)
        )
        costs.append(cost)
        previous.append(-before)
    left_out, at = np.ones(len(values), bool), len(values) - 1
    while left_out[at]:
        left_out[at], at = False, previous[at]
    return left_out
