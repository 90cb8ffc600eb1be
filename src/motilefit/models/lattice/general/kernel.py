"""Run a plan with parts, and write down the cells' true sites. What the microscope makes of them comes later."""

import numpy as np

from ...._jit import inlined, kernel
from ...parts.hooks import Calls
from ...random_bits import Word
from ..binomial import fill_tables
from ..dynamics import gap_scale, picks_before_division
from ..plan import EMPTY, FULL, Plan
from ..tracking import NOBODY, Scratch, make_scratch, seed_well, start_tracks
from .dynamics import Chances, Ground, Stretch, advance
from .rates import DEATH, DIVISION, MOVE, Clock, Law, law_of


@kernel
def run_with_parts(
    plan: Plan,
    clock: Clock,
    corner: tuple[float, float],
    site_size: tuple[float, float],
    calls: tuple[Calls, Calls, Calls, Calls],
    theta: np.ndarray,
    values: np.ndarray,
    seeds: np.ndarray,
    sites: np.ndarray,
    starts: np.ndarray,
    points: np.ndarray,
) -> None:
    """Fill `sites` with those of all cells at each image, and `points` with those of the tracked cells, or NOBODY.

    `calls` are those of set_rates and of the chances to move, divide and die.
    """
    stride, size = plan.stride, len(plan.blank)
    lattice = np.full(size + 3 * stride, FULL, np.int32)  # the rows beyond the border hold the grave
    for site in range(size):
        lattice[site] = plan.blank[site]
    walls = np.zeros(len(lattice), np.uint8)
    for site in range(stride, len(lattice) - stride):
        walls[site] = (lattice[site - 1] + lattice[site + 1] + lattice[site - stride] + lattice[site + stride]) * FULL
    most = 2 * plan.capacity  # the living, and those that have died in this step
    well, occupied = make_scratch(plan, lattice, most), lattice[:size].reshape(-1, stride)[1:-1, 1:-1]
    dead, follower = np.empty(most, np.int64), np.empty(most, np.int64)
    ground = Ground(occupied, walls, corner, site_size, size + stride + 1, dead, follower)
    starts[0], images_a_draw, spacing = 0, plan.stop_images.sum(), np.sqrt(site_size[0] * site_size[1])
    for draw in range(len(theta)):
        law = law_of(clock, spacing, theta[draw, 0], theta[draw, 1], calls[0], values[draw])
        rare = law.attempts[DIVISION] + law.attempts[DEATH]
        fill_tables(well.tables, min(law.attempts[MOVE] / (1 - rare), 1.0) if rare < 1 else 0.0)
        chances, own_starts = Chances(calls[1], calls[2], calls[3], values[draw]), starts[draw * images_a_draw :]
        _run_wells(plan, clock, well, ground, law, chances, seeds[draw], sites, own_starts, points[draw])


@inlined
def _run_wells(
    plan: Plan,
    clock: Clock,
    well: Scratch,
    ground: Ground,
    law: Law,
    chances: Chances,
    state: Word,
    sites: np.ndarray,
    starts: np.ndarray,
    points: np.ndarray,
) -> None:
    image, scale = 0, gap_scale(law.attempts[DIVISION] + law.attempts[DEATH])
    # Parts that are asked about each attempt are told its time, so then no stretch is longer than a step.
    asked = len(chances.move.address) + len(chances.division.address) + len(chances.death.address) > 0
    for number in range(len(plan.well_cells)):
        cells, start = plan.well_cells[number], clock.well_starts[number]
        now, period = start, 0
        state = seed_well(plan, well, number, state)
        well.busy_until[:cells], ground.follower[:cells] = -1, NOBODY
        state, gap = picks_before_division(scale, state)
        for stop in range(plan.well_stops[number], plan.well_stops[number + 1]):
            while now < start + plan.stop_step[stop]:
                period, end = _period_at(clock, law, period, now)
                end = now + 1 if asked else min(end, start + plan.stop_step[stop])
                time = clock.origin + (now + 0.5) * clock.step
                stretch, now = Stretch(end - now, law.shares[period], time, plan.stop_step[stop]), end
                state, cells, gap = advance(plan, well, ground, law, chances, scale, stretch, cells, gap, state)
            for _ in range(plan.stop_images[stop]):
                for cell in range(cells):
                    sites[starts[image] + cell] = well.sites[cell]
                starts[image + 1], image = starts[image] + cells, image + 1
            _note_tracked_cells(plan, well, ground, stop, cells, points)
        for cell in range(cells):
            well.lattice[Word(well.sites[cell])] = EMPTY


@inlined
def _period_at(clock: Clock, law: Law, period: int, now: int) -> tuple[int, int]:
    """The period that holds `now`, looking on from `period`, and the step at which the rates next change."""
    while clock.period_starts[period + 1] <= now:
        period += 1
    return period, law.steady_until[period]


@inlined
def _note_tracked_cells(plan: Plan, well: Scratch, ground: Ground, stop: int, cells: int, points: np.ndarray) -> None:
    if plan.stop_starts_tracks[stop]:
        start_tracks(plan, well, Word(stop), cells, cells)
    for point in plan.points[plan.stop_points[stop] : plan.stop_points[stop + 1]]:
        track = plan.point_track[point]
        cell = well.followed[track]
        points[point] = NOBODY if cell == NOBODY else well.sites[cell]
        if cell != NOBODY:
            ground.follower[cell] = track
