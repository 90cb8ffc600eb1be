"""Run a plan with no parts: seed each well, advance it from stop to stop, and record its images and tracks."""

import numpy as np

from ..._jit import inlined, kernel
from ...data.assay_batch import UNSEEN
from ..random_bits import Word
from .binomial import fill_tables
from .dynamics import advance, gap_scale, picks_before_division
from .plan import EMPTY, Plan
from .tracking import NOBODY, Scratch, make_scratch, seed_well, start_tracks


@kernel
def run_plan(
    plan: Plan, theta: np.ndarray, seeds: np.ndarray, images: np.ndarray, starts: np.ndarray, points: np.ndarray
) -> None:
    """Fill `images`, `starts` and `points` (the arrays of an `AssayBatch`, with sites packed into int32)."""
    scratch = make_scratch(plan, plan.blank.copy(), plan.capacity)
    starts[0], images_a_draw = 0, plan.stop_images.sum()
    for draw in range(len(theta)):
        p_move, p_divide = theta[draw, 0], theta[draw, 1]
        fill_tables(scratch.tables, min(p_move / (1 - p_divide), 1.0) if p_divide < 1 else 0.0)
        own_starts = starts[draw * images_a_draw :]
        _run_wells(plan, scratch, gap_scale(p_divide), seeds[draw], images, own_starts, points[draw])


@inlined
def _run_wells(
    plan: Plan, scratch: Scratch, scale: float, state: Word, images: np.ndarray, starts: np.ndarray, points: np.ndarray
) -> None:
    lattice, sites, neighbours, tables = scratch.lattice, scratch.sites, scratch.neighbours, scratch.tables
    image = 0
    for well in range(len(plan.well_cells)):
        cells, step, indexed = plan.well_cells[well], 0, 0
        state = seed_well(plan, scratch, well, state)
        state, gap = picks_before_division(scale, state)
        for stop in range(Word(plan.well_stops[well]), Word(plan.well_stops[well + 1])):
            steps, step = plan.stop_step[stop] - step, plan.stop_step[stop]
            state, cells, gap = advance(lattice, sites, neighbours, tables, scale, steps, cells, gap, state)
            for _ in range(plan.stop_images[stop]):
                starts[image + 1] = _photograph(plan.seen_as, sites, cells, images, starts[image])
                image += 1
            if plan.stop_starts_tracks[stop]:
                start_tracks(plan, scratch, stop, cells, indexed)
                indexed = cells
            for entry in range(Word(plan.stop_points[stop]), Word(plan.stop_points[stop + Word(1)])):
                point = Word(plan.points[entry])
                cell = scratch.followed[Word(plan.point_track[point])]
                points[point] = UNSEEN if cell == NOBODY else plan.seen_as[Word(sites[Word(cell)])]
        for cell in range(cells):
            lattice[Word(sites[cell])] = EMPTY


@inlined
def _photograph(view: np.ndarray, sites: np.ndarray, cells: int, images: np.ndarray, end: int) -> int:
    """Append the cells in view. One out of view is overwritten by the next, so `images` has a spare entry."""
    for cell in range(cells):
        seen = view[Word(sites[cell])]
        images[Word(end)] = seen
        end += seen != UNSEEN
    return end
