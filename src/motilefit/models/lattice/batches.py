"""Simulate a batch of assays, by the tuned kernel unless a part needs the general one."""

from collections.abc import Mapping

import numpy as np

from ...data.assay_batch import AssayBatch
from ..parts.hooks import Calls
from .general.kernel import run_with_parts
from .kernel import run_plan
from .microscope import crop, recorded
from .setup import Setup

_OF_CELLS = ("set_rates", "move_chance", "division_chance", "death_chance")


def simulate_assays(
    setup: Setup, chances: np.ndarray, calls: Mapping[str, Calls], values: np.ndarray, seeds: np.ndarray
) -> AssayBatch:
    """`chances` has rows of (`p_move`, `p_divide`), and `values` the parts' rows."""
    plan, lattice, schedule = setup.plan, setup.lattice, setup.schedule
    of_cells, images = tuple(calls[hook] for hook in _OF_CELLS), len(seeds) * schedule.well_images[-1]
    general = any(len(own.address) for own in of_cells)
    # Room for full lattices. Images are packed, so memory that is not needed is never touched.
    cells = np.empty((images * (plan.capacity if general else lattice.sites) + 1, 2), np.int16)
    points, starts = np.empty((len(seeds), len(schedule.point_time), 2), np.int16), np.empty(images + 1, np.int64)
    packed = cells.view(np.int32).ravel(), starts, points.view(np.int32).reshape(points.shape[:2])
    if general:
        (top, left), (width, height) = setup.corner, (lattice.width / lattice.columns, lattice.height / lattice.rows)
        corner = -(left + 0.5) * width, -(top + 0.5) * height
        run_with_parts(plan, setup.clock, corner, (width, height), of_cells, chances, values, seeds, *packed)
        crop(plan.seen_as, *packed)
    else:
        run_plan(plan, chances, seeds, *packed)
    batch = AssayBatch(lattice, schedule, cells[: starts[-1]], starts, points)
    return recorded(batch, calls["record_image"], values, seeds) if len(calls["record_image"].address) else batch
