"""Ask the parts for the cells' rates, and turn them into a table of chances by period and by crowding."""

import math
from typing import NamedTuple

import numpy as np

from ...._jit import inlined, kernel
from ....data.assay_batch import Schedule
from ...parts.hooks import RATES, Calls, call_with_rates, own_values

MOVE, DIVISION, DEATH = range(3)
#: The entry of a table of shares for an attempt that always goes ahead.
ALWAYS = 1 << 30
_PERIODS, _SAMPLES = 64, 4
_MOST_PICKS = 1000


class Clock(NamedTuple):
    """An assay's time, in steps since the earliest image of any well. Rates are constant within a period."""

    origin: float  # hours
    step: float
    well_starts: np.ndarray
    period_starts: np.ndarray  # and where the last one stops


class Law(NamedTuple):
    """Each event is attempted at its highest rate, and a share of the attempts goes ahead."""

    picks: int  # in a step, for each cell. It is 1 unless the highest chances add up to more than 1.
    attempts: tuple[float, float, float]  # the chance that a pick attempts each event
    shares: np.ndarray  # by (period, event, neighbours), out of ALWAYS
    steady_until: np.ndarray  # for each period, the step at which the shares next change


def clock_of(schedule: Schedule, step: float) -> Clock:
    """Even periods, cut at every image."""
    origin = min(times[0] for times in schedule.image_times)
    starts = np.array([round((times[0] - origin) / step) for times in schedule.image_times], np.int64)
    images = [start + np.rint((t - t[0]) / step) for start, t in zip(starts, schedule.image_times, strict=True)]
    last = max(np.concatenate(images).max(), math.ceil((schedule.point_time.max(initial=origin) - origin) / step) + 1)
    edges = np.concatenate([*images, np.rint(np.linspace(0, last, _PERIODS + 1))])
    return Clock(float(origin), step, starts, np.unique(edges).astype(np.int64))


@inlined
def fill_rates(
    clock: Clock,
    diffusivity: float,
    proliferation_rate: float,
    calls: Calls,
    values: np.ndarray,
    cell: np.ndarray,
    table: np.ndarray,
) -> None:
    """Fill a table by (period, event, neighbours), in µm and hours. `cell` is room for one record of `RATES`.

    A period's rates are the mean of those at the middles of up to four of its steps.
    """
    edges, rates = clock.period_starts, cell[0]
    for period in range(len(table)):
        steps = edges[period + 1] - edges[period]
        samples = min(steps, _SAMPLES)
        for neighbours in range(5):
            moving = dividing = dying = 0.0
            for sample in range(samples):
                rates.time = clock.origin + (edges[period] + (sample + 0.5) * steps / samples) * clock.step
                rates.neighbours, rates.death_rate = neighbours, 0.0
                rates.diffusivity, rates.proliferation_rate = diffusivity, proliferation_rate
                for part in range(len(calls.address)):
                    call_with_rates(calls.address[part], own_values(calls, part, values), rates)
                if not (rates.diffusivity >= 0 and rates.proliferation_rate >= 0 and rates.death_rate >= 0):
                    raise ValueError("set_rates left a rate below 0, or NaN")
                if neighbours < 4:  # a cell with no room must not raise the rate at which all others are tried
                    moving, dividing = moving + rates.diffusivity, dividing + rates.proliferation_rate
                dying += rates.death_rate
            own = table[period, :, neighbours]
            own[MOVE], own[DIVISION], own[DEATH] = moving / samples, dividing / samples, dying / samples


@kernel
def law_of(clock: Clock, spacing: float, p_move: float, p_divide: float, calls: Calls, values: np.ndarray) -> Law:
    per_diffusivity, chances = 4 * clock.step / spacing**2, np.empty((len(clock.period_starts) - 1, 3, 5))
    fill_rates(clock, p_move / per_diffusivity, p_divide / clock.step, calls, values, np.zeros(1, RATES), chances)
    for period, event, neighbours in np.ndindex(chances.shape):
        chances[period, event, neighbours] *= per_diffusivity if event == MOVE else clock.step
    return _as_law(chances, clock.period_starts)


@kernel
def _as_law(chances: np.ndarray, edges: np.ndarray) -> Law:
    highest, shares = np.zeros(3), np.empty(chances.shape, np.int64)
    for period, event, neighbours in np.ndindex(chances.shape):
        highest[event] = max(highest[event], chances[period, event, neighbours])
    total = highest[MOVE] + highest[DIVISION] + highest[DEATH]
    if total > _MOST_PICKS:
        raise ValueError("the rates ask for more than 1,000 events in each step of each cell")
    for period, event, neighbours in np.ndindex(chances.shape):
        share = chances[period, event, neighbours] / highest[event] if highest[event] > 0 else 1.0
        shares[period, event, neighbours] = np.int64(share * ALWAYS + 0.5)
    steady_until = edges[1:].copy()
    for period in range(len(shares) - 2, -1, -1):
        same = True
        for event, neighbours in np.ndindex(3, 5):
            same &= shares[period, event, neighbours] == shares[period + 1, event, neighbours]
        if same:
            steady_until[period] = steady_until[period + 1]
    picks = max(1, math.ceil(total - 1e-9))
    attempts = highest[MOVE] / picks, highest[DIVISION] / picks, highest[DEATH] / picks
    return Law(picks, attempts, shares, steady_until)
