"""The two ways to lay out a lattice assay: from options, or after real wells."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._checks import positive_number, whole_number
from ...data.assay import Assay, design_of, fingerprint
from ...data.assay_batch import Schedule
from ...data.lattice import MOST_SITES_A_SIDE, Lattice
from ...data.seeding import describe_seeding
from ...data.units import Duration, to_hours
from ...running.memory import require_memory
from .general.rates import Clock, clock_of
from .plan import Plan, Window, make_plan
from .timing import require_few_steps, require_whole_steps, span


class Setup(NamedTuple):
    lattice: Lattice  # the part in view
    schedule: Schedule
    step: float  # hours
    plan: Plan
    clock: Clock
    corner: tuple[int, int]  # the row and column at which the view starts
    names: tuple[str, ...]
    design: dict[str, Any]


def in_silico(
    *,
    rows: int,
    columns: int,
    cell_diameter: float,
    window: Window | None,
    replicates: int | None,
    cells: int | None,
    seeded_rows: int | None,
    seeding: Any,
    initial_sites: Sequence[Any] | None,
    step: Duration,
    duration: Duration | None,
    times: Sequence[Duration] | None,
    tracked_cells: int,
    track_interval: Duration | None,
) -> Setup:
    """Check the options of `ExclusionProcess`, which explains them."""
    shape = (
        whole_number(rows, "rows", least=2, most=MOST_SITES_A_SIDE),
        whole_number(columns, "columns", least=2, most=MOST_SITES_A_SIDE),
    )
    spacing, tau = positive_number(cell_diameter, "cell_diameter"), to_hours(step, "step")
    view = (top, bottom), (left, right) = _window(window, shape)
    lattice = Lattice(bottom - top, right - left, (right - left) * spacing, (bottom - top) * spacing)
    image_times = _image_times(duration, times, tau)
    if initial_sites is None:
        wells = whole_number(10 if replicates is None else replicates, "replicates")
        each = whole_number(24 if cells is None else cells, "cells")
        _require_room(shape, wells, wells * len(image_times), min(each, math.prod(shape)))
        pool = _pool(shape, seeded_rows, seeding)
        pools, counts = [pool] * wells, [each] * wells
        if counts[0] > len(pool):
            raise ValueError(f"cells={counts[0]} is more than the {len(pool)} sites that are seeded.")
    elif any(option is not None for option in (cells, seeded_rows, seeding)):
        raise ValueError("initial_sites fixes the cells, so leave out cells, seeded_rows and seeding.")
    else:
        pools = _fixed_sites(initial_sites, shape, replicates)
        counts = [len(pool) for pool in pools]
        _require_room(shape, len(pools), len(pools) * len(image_times), max(counts))
    tracked = whole_number(tracked_cells, "tracked_cells", least=0, most=min(counts))
    tracks = (_frames(track_interval, image_times[-1], tau),) * tracked if tracked else ()
    schedule = Schedule((image_times,) * len(pools), (tracks,) * len(pools))
    design = design_of(lattice, schedule)
    design |= _start_in_view(pools, counts, view, shape, random=initial_sites is None)
    plan = make_plan(shape, view, schedule, tau, pools, counts)
    names = tuple(f"replicate {number + 1}" for number in range(len(pools)))
    return Setup(lattice, schedule, tau, plan, clock_of(schedule, tau), (top, left), names, design)


def _start_in_view(
    pools: Sequence[np.ndarray], counts: list[int], view: Window, shape: tuple[int, int], *, random: bool
) -> dict[str, Any]:
    """What the first images of data must show."""
    low, high = np.transpose(view)
    seen = [sites[((low <= sites) & (sites < high)).all(axis=1)] - low for sites in (pools[:1] if random else pools)]
    if not random:
        images = fingerprint([sites[np.lexsort(sites.T)] for sites in seen])
        return {"initial cell counts": [len(sites) for sites in seen], "first images": images}
    seeded = np.zeros(high - low, bool)
    seeded[tuple(seen[0].T)] = True
    design = {"initial cell counts": counts} if seeded.shape == shape else {}
    return {**design, "seeding": describe_seeding(seeded, len(pools[0]), counts[0])}


def mirroring(observed: Assay, tau: float) -> Setup:
    """Start each well from its first image, and record it as it was recorded, in steps of `tau` hours."""
    batch, lattice, schedule = observed.batch, observed.lattice, observed.batch.schedule
    require_few_steps(span(schedule), tau)
    pools = [batch.cells[a:b] for a, b in batch.spans(schedule.well_images[:-1])]
    shape, anchors = (lattice.rows, lattice.columns), batch.points[0, schedule.track_points[:-1]]
    _require_room(shape, schedule.wells, int(schedule.well_images[-1]), max(map(len, pools)))
    plan = make_plan(shape, _window(None, shape), schedule, tau, pools, [len(p) for p in pools], anchors)
    return Setup(lattice, schedule, tau, plan, clock_of(schedule, tau), (0, 0), observed.names, observed.design())


def _require_room(shape: tuple[int, int], wells: int, images: int, cells: int) -> None:
    """The bytes are those of laying out the lattice, of each well's seeding, and of each image with its `cells`."""
    require_memory(
        math.prod(shape) * (40 + 8 * wells + 4 * images) + 14 * images * cells,
        f"A lattice of {shape[0]:,} × {shape[1]:,} sites, in {wells:,} wells with {images:,} images in all,",
        "Check the sizes and cell_diameter, or use fewer wells or images.",
    )


def _window(window: Window | None, shape: tuple[int, int]) -> Window:
    if window is None:
        return (0, shape[0]), (0, shape[1])
    try:
        (top, bottom), (left, right) = window
    except (TypeError, ValueError):
        raise ValueError(
            f"window is {window!r}, but it must be ((first row, row past the last), (first column, column "
            "past the last))."
        ) from None
    for low, high, size, name in ((top, bottom, shape[0], "row"), (left, right, shape[1], "column")):
        whole_number(low, f"The window's first {name}", least=0, most=size - 2)
        whole_number(high, f"The {name} past the window's last", least=low + 2, most=size)
    return (top, bottom), (left, right)


def _pool(shape: tuple[int, int], seeded_rows: int | None, seeding: Any) -> np.ndarray:
    if seeding is None:
        rows = min(6, shape[0]) if seeded_rows is None else seeded_rows
        return np.argwhere(np.ones((whole_number(rows, "seeded_rows", most=shape[0]), shape[1])))
    mask = np.asarray(seeding)
    if seeded_rows is not None:
        raise ValueError("Give seeded_rows or seeding, not both.")
    if mask.shape != shape or not np.isin(mask, (0, 1)).all():
        raise ValueError(f"seeding must be True or False for each of {shape} sites; its shape is {mask.shape}.")
    return np.argwhere(mask)


def _fixed_sites(initial_sites: Sequence[Any], shape: tuple[int, int], replicates: int | None) -> list[np.ndarray]:
    pools = [np.asarray(sites) for sites in initial_sites]
    if not pools or replicates not in (None, len(pools)):
        raise ValueError(f"initial_sites needs one array for each replicate, but it has {len(pools)}.")
    for number, sites in enumerate(pools):
        if sites.shape[1:] != (2,) or not len(sites) or not np.issubdtype(sites.dtype, np.integer):
            raise ValueError(f"initial_sites[{number}] must be whole (row, column) pairs, one for each cell.")
        if (sites < 0).any() or (sites >= shape).any() or len(np.unique(sites, axis=0)) < len(sites):
            raise ValueError(f"initial_sites[{number}] must be distinct sites of a {shape} lattice, from 0.")
    return pools


def _image_times(duration: Duration | None, times: Sequence[Duration] | None, tau: float) -> np.ndarray:
    if times is not None and (isinstance(times, str) or not np.iterable(times)):
        raise ValueError(f'times is {times!r}, but it must be a list, such as ["6 h", "12 h"].')
    hours = [to_hours(time, "An entry of times", zero=True) for time in (() if times is None else times)]
    if duration is not None or not hours:
        end = to_hours("12 h" if duration is None else duration, "duration")
        if max(hours, default=0) > end * (1 + 1e-9):
            raise ValueError(f"times reaches {max(hours):g} h, which is past duration={duration!r}.")
        hours.append(end)
    image_times = np.unique(np.round([0.0, *hours], 12))
    if len(image_times) < 2:
        raise ValueError("times must include a time after 0.")
    require_whole_steps(image_times[1:], tau, "An image's time")
    require_few_steps(image_times[-1], tau)
    return image_times


def _frames(track_interval: Duration | None, end: float, tau: float) -> np.ndarray:
    interval = min(8 * tau, end) if track_interval is None else to_hours(track_interval, "track_interval")
    if interval > end:
        raise ValueError(f"track_interval={track_interval!r} is longer than the assay's {end:g} h.")
    require_whole_steps(np.array([interval]), tau, "track_interval")
    return interval * np.arange(math.floor(end / interval + 1e-9) + 1)
