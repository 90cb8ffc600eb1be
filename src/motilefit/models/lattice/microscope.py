"""From the cells' true sites to what the images of a well show."""

import numpy as np

from ..._jit import kernel
from ...data.assay_batch import UNSEEN, AssayBatch
from ..parts.hooks import Calls, Image, call_with_image, own_values
from ..parts.random_numbers import random_beside
from .tracking import NOBODY


@kernel
def crop(seen_as: np.ndarray, sites: np.ndarray, starts: np.ndarray, points: np.ndarray) -> None:
    """In place, keep the cells that are in the window, and give them its packed (row, column)."""
    kept = start = 0
    for image in range(1, len(starts)):
        for cell in range(start, starts[image]):
            sites[kept] = seen = seen_as[sites[cell]]
            kept += seen != UNSEEN
        start, starts[image] = starts[image], kept
    for index in np.ndindex(points.shape):
        points[index] = UNSEEN if points[index] == NOBODY else seen_as[points[index]]


def recorded(batch: AssayBatch, calls: Calls, values: np.ndarray, seeds: np.ndarray) -> AssayBatch:
    """Let parts change each image but the first of its well, which is where the simulation starts from."""
    lattice, schedule = batch.lattice, batch.schedule
    cells, starts = np.empty(((len(batch.starts) - 1) * lattice.sites + 1, 2), np.int16), np.zeros_like(batch.starts)
    image = (np.zeros((lattice.rows, lattice.columns), bool), lattice.spacing)
    times = (np.concatenate(schedule.image_times, dtype=float), schedule.well_images)
    _record(batch.cells, batch.starts, *image, *times, calls, values, seeds, cells, starts)
    return AssayBatch(lattice, schedule, cells[: starts[-1]], starts, batch.points)


@kernel
def _record(
    true_cells: np.ndarray,
    true_starts: np.ndarray,
    occupied: np.ndarray,
    spacing: float,
    times: np.ndarray,
    well_images: np.ndarray,
    calls: Calls,
    values: np.ndarray,
    seeds: np.ndarray,
    cells: np.ndarray,
    starts: np.ndarray,
) -> None:
    for draw in range(len(seeds)):
        random = random_beside(seeds[draw], 1)
        for well in range(len(well_images) - 1):
            memory = np.zeros(calls.memory[-1])
            for own in range(well_images[well], well_images[well + 1]):
                image = draw * len(times) + own
                for cell in range(true_starts[image], true_starts[image + 1]):
                    occupied[true_cells[cell, 0], true_cells[cell, 1]] = True
                for part in range(len(calls.address) if own > well_images[well] else 0):
                    kept = memory[calls.memory[part] : calls.memory[part + 1]]
                    view = Image(times[own], spacing, occupied, kept, random)
                    call_with_image(calls.address[part], own_values(calls, part, values[draw]), view)
                end = starts[image]
                for row, column in np.ndindex(occupied.shape):
                    cells[end, 0], cells[end, 1] = row, column
                    end, occupied[row, column] = end + occupied[row, column], False
                starts[image + 1] = end
