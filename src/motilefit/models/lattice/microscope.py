"""From the cells' true sites to what the images of a well show."""

import math

import numpy as np

from ..._jit import inlined, kernel
from ...data.assay_batch import UNSEEN, AssayBatch
from ..parts.hooks import Calls, Image, call_with_image, own_values
from ..parts.random_numbers import Random, one_normal, one_uniform, random_beside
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
    return AssayBatch(lattice, schedule, cells[: starts[-1]], starts, batch.points, truth=batch.truth or batch)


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


def miscounted(batch: AssayBatch, error: float, seeds: np.ndarray) -> AssayBatch:
    """Give each image's count a log-normal error of this SD, by losing cells at random or by seeing some double.

    A well starts from its first image as it was counted, so that image's error goes, reversed, into all later ones.
    """
    lattice, schedule = batch.lattice, batch.schedule
    cells, starts = np.empty((2 * len(batch.cells) + 1, 2), np.int16), np.zeros_like(batch.starts)
    taken = np.pad(np.zeros((lattice.rows, lattice.columns), bool), 1, constant_values=True)
    _miscount(batch.cells, batch.starts, schedule.well_images, taken, error, seeds, cells, starts)
    return AssayBatch(lattice, schedule, cells[: starts[-1]], starts, batch.points, truth=batch.truth or batch)


@kernel
def _miscount(
    true_cells: np.ndarray,
    true_starts: np.ndarray,
    well_images: np.ndarray,
    taken: np.ndarray,
    error: float,
    seeds: np.ndarray,
    cells: np.ndarray,
    starts: np.ndarray,
) -> None:
    for draw in range(len(seeds)):
        random = random_beside(seeds[draw], 2)
        for well in range(len(well_images) - 1):
            of_first = one_normal(random)
            for own in range(well_images[well], well_images[well + 1]):
                image = draw * well_images[-1] + own
                count, seen = true_starts[image + 1] - true_starts[image], cells[starts[image] :]
                for cell in range(count):
                    seen[cell, 0] = true_cells[true_starts[image] + cell, 0]
                    seen[cell, 1] = true_cells[true_starts[image] + cell, 1]
                factor = math.exp(error * (one_normal(random) - of_first)) if own > well_images[well] else 1.0
                wanted = int(count * min(factor, 2.0) + one_uniform(random))
                count = (
                    _lose(seen, count, wanted, random)
                    if wanted <= count
                    else _double(seen, count, wanted, taken, random)
                )
                starts[image + 1] = starts[image] + count


@inlined
def _lose(cells: np.ndarray, count: int, wanted: int, random: Random) -> int:
    for last in range(count - 1, wanted - 1, -1):
        lost = int(one_uniform(random) * (last + 1))
        cells[lost, 0], cells[lost, 1] = cells[last, 0], cells[last, 1]
    return wanted


@inlined
def _double(cells: np.ndarray, count: int, wanted: int, taken: np.ndarray, random: Random) -> int:
    """Add cells on free sites beside random ones. `taken` has a border. A well that is nearly full gets fewer."""
    for cell in range(count):
        taken[cells[cell, 0] + 1, cells[cell, 1] + 1] = True
    found, tries = count, 20 * (wanted - count)
    while found < wanted and tries > 0:
        cell, way = divmod(int(one_uniform(random) * 4 * count), 4)
        row, column = cells[cell, 0] + (way == 0) - (way == 1), cells[cell, 1] + (way == 2) - (way == 3)
        if not taken[row + 1, column + 1]:
            cells[found, 0], cells[found, 1], taken[row + 1, column + 1] = row, column, True
            found += 1
        tries -= 1
    for cell in range(found):
        taken[cells[cell, 0] + 1, cells[cell, 1] + 1] = False
    return found
