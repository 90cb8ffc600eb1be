"""Whether the first images of an assay could have come from seeding certain sites at random."""

import base64
import math
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import rel_entr

from .assay_batch import AssayBatch

#: At most this share of the assays that were seeded as described is refused.
_FALSE_REFUSALS = 1e-6
_BLOCKS = 4  # along each side


def describe_seeding(seeded_in_view: np.ndarray, seeded_sites: int, cells: int) -> dict[str, Any]:
    """For a model's design: each well has `cells` on its `seeded_sites`, of which the mask shows those in view."""
    packed = base64.b64encode(zlib.compress(np.packbits(seeded_in_view).tobytes())).decode()
    return {"cells": cells, "sites": seeded_sites, "sites in view": packed}


def seeding_fault(batch: AssayBatch, seeding: Mapping[str, Any]) -> str | None:
    """What shows that the wells were seeded otherwise, if anything does. The lattice must be the described one."""
    shape, schedule = (batch.lattice.rows, batch.lattice.columns), batch.schedule
    bits = np.unpackbits(np.frombuffer(zlib.decompress(base64.b64decode(seeding["sites in view"])), np.uint8))
    seeded, found = bits[: math.prod(shape)].reshape(shape).astype(int), np.zeros(shape, int)
    for start, stop in batch.spans(schedule.well_images[:-1]):
        found[tuple(batch.cells[start:stop].T)] += 1
    if outside := found[seeded == 0].sum():
        return f"{outside:,} cells start on sites that the model does not seed"
    cells, share = seeding["cells"] * schedule.wells, seeded.sum() / seeding["sites"]
    if _is_unlikely(np.array([found.sum()]), cells, np.array([share])):
        return f"{found.sum():,} cells start in view, where the model has about {cells * share:,.0f}"
    if found.any() and _is_unlikely(_by_region(found), found.sum(), _by_region(seeded) / seeded.sum()):
        return "the cells do not start evenly spread over the sites that the model seeds"
    return None


def _by_region(counts: np.ndarray) -> np.ndarray:
    """The totals in blocks and, along each axis, in each line, up to each line, in alternate ones and in the middle."""
    starts = [np.unique(np.arange(_BLOCKS) * size // _BLOCKS) for size in counts.shape]
    totals = [np.add.reduceat(np.add.reduceat(counts, starts[0], axis=0), starts[1], axis=1).ravel()]
    for lines in (counts.sum(axis=1), counts.sum(axis=0)):
        before = np.cumsum(lines)
        totals += [lines, before, lines[::2].sum(keepdims=True), (before[::-1] - before)[: len(lines) // 2]]
    return np.concatenate(totals)


def _is_unlikely(counts: np.ndarray, total: int, shares: np.ndarray) -> bool:
    """By Chernoff's bound on a binomial's tails, which holds for sampling without replacement too (Hoeffding 1963)."""
    divergence = rel_entr(counts / total, shares) + rel_entr(1 - counts / total, 1 - shares)
    return bool((total * divergence > math.log(2 * len(counts) / _FALSE_REFUSALS)).any())
