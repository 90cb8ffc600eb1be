"""The mean-field limit of the lattice, across a straight wound.

If neighbouring sites are filled independently, the share u of sites that are filled obeys

    ∂u/∂t = ∂/∂x (D(u, t) ∂u/∂x) + λ(u, t) u (1 − u) − δ(u, t) u.

λ and δ are the lattice's rates, averaged over the number of neighbours. If g(u) is that average of a cell's own
diffusivity, D = g + 5/3 u (1 − u) g′, since a cell on the denser side of a pair of sites has more neighbours.

Diffusion is implicit, by Alexander's (1977) two stages, so a step costs the same at any diffusivity. A block of draws
is solved at once, with the draws along the last axis, where the processor can work on several together.
"""

from typing import NamedTuple

import numpy as np

from ..._jit import kernel, vectorised
from ..lattice.general.rates import DEATH, DIVISION, MOVE, Clock, fill_rates
from ..parts.hooks import RATES, Calls

_LANES = 32
_STAGE = 1 - 0.5**0.5
#: Strong adhesion would make D negative, where cells clump and this limit fails. It keeps this share of g.
_LEAST_SPREADING = 0.05
_TICK = 1e-5  # hours
_STEPS, _LATER_STEPS_LONGER = 28, 1.6


class Steps(NamedTuple):
    """The solver's steps, as the periods of a clock, and the number of steps that lead to each image."""

    clock: Clock
    images: np.ndarray


def steps_through(times: np.ndarray) -> Steps:
    """Steps that end at each of the times. They are short at first, when a sharp edge changes fastest."""
    ticks = np.rint((times - times[0]) / _TICK).astype(np.int64)
    progress = _STEPS * (ticks / ticks[-1]) ** (1 / _LATER_STEPS_LONGER)
    counts = np.maximum(np.ceil(np.diff(progress) - 0.2).astype(np.int64), 1)
    images = np.r_[0, counts.cumsum()]
    edges = ticks[-1] * (np.interp(np.arange(images[-1] + 1), images, progress) / _STEPS) ** _LATER_STEPS_LONGER
    return Steps(Clock(float(times[0]), _TICK, np.zeros(1, np.int64), np.rint(edges).astype(np.int64)), images)


@kernel
def solve(
    steps: Steps,
    sizes: np.ndarray,
    unit: np.ndarray,
    start: np.ndarray,
    view: np.ndarray,
    rates: np.ndarray,
    calls: Calls,
    values: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The density by (image, strip, draw), and by (image, draw) the cells that have died in view.

    The strips' `sizes` are in multiples of each draw's `unit`, in µm, and nothing crosses the two ends. `start` and
    the weights `view` are by (strip, draw). `rates` has a row of diffusivity and proliferation rate for each draw.
    """
    (strips, draws), clock = start.shape, steps.clock
    density, dead = np.empty((len(steps.images), strips, draws)), np.zeros((len(steps.images), draws))
    if len(calls.address) == 0:  # the rates are constant
        clock = Clock(clock.origin, clock.step, clock.well_starts, clock.period_starts[:2])
    table, cell = np.empty((_LANES, len(clock.period_starts) - 1, 3, 5)), np.zeros(1, RATES)
    u, weights, stage = np.empty((strips, _LANES)), np.empty((strips, _LANES)), np.empty((strips, _LANES))
    links, pivots = np.zeros((strips + 1, _LANES)), np.empty((strips, _LANES))
    now, died, per_area = np.empty((3, 5, _LANES)), np.empty(_LANES), np.empty(_LANES)
    for first in range(0, draws, _LANES):
        used = min(_LANES, draws - first)
        for lane in range(_LANES):
            draw = first + min(lane, used - 1)
            fill_rates(clock, rates[draw, 0], rates[draw, 1], calls, values[draw], cell, table[lane])
            died[lane], per_area[lane] = 0.0, 1 / unit[draw] ** 2
            for strip in range(strips):
                u[strip, lane], weights[strip, lane] = start[strip, draw], view[strip, draw]
        step = 0
        for image in range(len(steps.images)):
            while step < steps.images[image]:
                hours = (steps.clock.period_starts[step + 1] - steps.clock.period_starts[step]) * clock.step
                if step < table.shape[1]:
                    _take_period(table, step, now)
                _divide_and_die(u, now, hours / 2, weights, died)
                if strips > 1:
                    _factorise(u, now, sizes, hours * _STAGE, per_area, links, pivots)
                    _spread(u, sizes, links, pivots, stage)
                _divide_and_die(u, now, hours / 2, weights, died)
                step += 1
            for strip in range(strips):
                for lane in range(used):
                    density[image, strip, np.uint64(first + lane)] = u[strip, lane]
            for lane in range(used):
                dead[image, first + lane] = died[lane]
    return density, dead


@vectorised
def _take_period(table: np.ndarray, period: int, now: np.ndarray) -> None:
    """Turn the rates by neighbours into the coefficients of their averages, which are polynomials in u.

    A cell that moves or divides has one site free, so three may be filled. One that dies may have four.
    """
    for event in range(3):
        others = 4 if event == DEATH else 3
        for power in range(5):
            for lane in range(_LANES):
                now[event, power, lane] = table[lane, period, event, power]
        for power in range(1, others + 1):  # the k-th coefficient is (others choose k) times the k-th difference
            ways = (others - power + 1) / power
            for later in range(others, power - 1, -1):
                for lane in range(_LANES):
                    now[event, later, lane] = (now[event, later, lane] - now[event, later - 1, lane]) * ways


@vectorised
def _divide_and_die(u: np.ndarray, now: np.ndarray, hours: float, weights: np.ndarray, died: np.ndarray) -> None:
    """Kahan's step for the logistic equation, which is of second order."""
    birth, death = now[DIVISION], now[DEATH]
    for strip in range(len(u)):
        for lane in range(_LANES):
            x = u[strip, lane]
            born = hours * (birth[0, lane] + x * (birth[1, lane] + x * (birth[2, lane] + x * birth[3, lane])))
            lost = death[2, lane] + x * (death[3, lane] + x * death[4, lane])
            lost = hours * (death[0, lane] + x * (death[1, lane] + x * lost))
            half = min(max((born - lost) / 2, -1.0), 0.9)
            u[strip, lane] = min(x * (1 + half) / (1 - half + born * x), 1.0)
            died[lane] += weights[strip, lane] * min(lost * (x + u[strip, lane]) / 2, x)


@vectorised
def _factorise(
    u: np.ndarray,
    now: np.ndarray,
    sizes: np.ndarray,
    hours: float,
    per_area: np.ndarray,
    links: np.ndarray,
    pivots: np.ndarray,
) -> None:
    """Fill `links` with the conductance below each strip, and `pivots` with the reciprocals of Thomas's algorithm."""
    move = now[MOVE]
    for strip in range(1, len(u)):
        reach = 2 * hours / (sizes[strip - 1] + sizes[strip])
        for lane in range(_LANES):
            x = (u[strip - 1, lane] + u[strip, lane]) / 2
            own = move[0, lane] + x * (move[1, lane] + x * (move[2, lane] + x * move[3, lane]))
            slope = move[1, lane] + x * (2 * move[2, lane] + 3 * x * move[3, lane])
            links[strip, lane] = reach * per_area[lane] * max(own + 5 / 3 * x * (1 - x) * slope, _LEAST_SPREADING * own)
    for lane in range(_LANES):
        pivots[0, lane] = 1 / (sizes[0] + links[1, lane])
    for strip in range(1, len(u)):
        size = sizes[strip]
        for lane in range(_LANES):
            below = links[strip, lane]
            pivots[strip, lane] = 1 / (size + below * (1 - below * pivots[strip - 1, lane]) + links[strip + 1, lane])


@vectorised
def _spread(u: np.ndarray, sizes: np.ndarray, links: np.ndarray, pivots: np.ndarray, stage: np.ndarray) -> None:
    for strip in range(len(u)):
        for lane in range(_LANES):
            stage[strip, lane] = u[strip, lane]
    _substitute(stage, sizes, links, pivots)
    for strip in range(len(u)):
        for lane in range(_LANES):
            u[strip, lane] += (1 - _STAGE) / _STAGE * (stage[strip, lane] - u[strip, lane])
    _substitute(u, sizes, links, pivots)
    for strip in range(len(u)):
        for lane in range(_LANES):
            u[strip, lane] = min(max(u[strip, lane], 0.0), 1.0)


@vectorised
def _substitute(u: np.ndarray, sizes: np.ndarray, links: np.ndarray, pivots: np.ndarray) -> None:
    """One step of the backward Euler method, in place."""
    for lane in range(_LANES):
        u[0, lane] *= sizes[0] * pivots[0, lane]
    for strip in range(1, len(u)):
        size, here, below = sizes[strip], u[strip], u[strip - 1]
        for lane in range(_LANES):
            here[lane] = (size * here[lane] + links[strip, lane] * below[lane]) * pivots[strip, lane]
    for strip in range(len(u) - 2, -1, -1):
        here, above = u[strip], u[strip + 1]
        for lane in range(_LANES):
            here[lane] += links[strip + 1, lane] * pivots[strip, lane] * above[lane]
