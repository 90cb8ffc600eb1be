"""Find the wound in a well's first image, whatever its shape."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.special import xlogy

from ...data.assay_batch import AssayBatch

_EMPTIER = 3  # how many times denser than a wound the rest of the well must be
_EVIDENCE = 12.0  # log likelihood ratio; the emptiest band of a uniform well rarely reaches 8
_BLUR = 1.2  # in mean distances between cells
#: A free outline bends around single cells, which empties about this many sites for each one along its edge.
_GAIN_OF_BENDING = 0.5
_STRAIGHT_ENOUGH = 0.65  # the share of their sites that an outline must have in common with a straight scratch


class Wound(NamedTuple):
    sites: np.ndarray  # (rows, columns) of bool
    #: Whether it is a band along x or y.
    is_straight: bool
    evidence: float

    def distance_inside(self) -> np.ndarray:
        """Each site's distance from the edge, in sites. It is negative outside the wound."""
        inside, outside = (ndimage.distance_transform_edt(side) for side in (self.sites, ~self.sites))
        return np.where(self.sites, inside - 0.5, 0.5 - outside)


def find_wound(batch: AssayBatch) -> Wound | None:
    """The part of the first image that is most surely emptier than the rest, if any is."""
    occupied = np.zeros((batch.lattice.rows, batch.lattice.columns), bool)
    occupied[tuple(batch.cells[: batch.starts[1]].T)] = True
    if not occupied.any():
        return None
    straight = max((_straight_scratch(occupied, axis) for axis in (0, 1)), key=lambda wound: wound.evidence)
    free = _free_outline(occupied)
    is_straight = (free.sites & straight.sites).sum() >= _STRAIGHT_ENOUGH * (free.sites | straight.sites).sum()
    best = straight if is_straight or straight.evidence >= free.evidence else free
    return best if best.evidence > _EVIDENCE else None


def _evidence(inside: np.ndarray, share: np.ndarray, cells: int) -> np.ndarray:
    """That regions with these numbers of cells and these shares of the view are wounds."""
    outside = cells - inside
    evidence = xlogy(inside, inside / share / cells) + xlogy(outside, outside / (1 - share) / cells)
    return np.where(_EMPTIER * inside / share > outside / (1 - share), 0, evidence)


def _straight_scratch(occupied: np.ndarray, axis: int) -> Wound:
    lines, before = occupied.shape[axis], np.r_[0, occupied.sum(axis=1 - axis).cumsum()]
    start, stop = (np.delete(ends, lines - 1) for ends in np.triu_indices(lines + 1, 1))  # all but the whole
    evidence = _evidence(before[stop] - before[start], (stop - start) / lines, before[-1])
    sites, best = np.zeros_like(occupied), evidence.argmax()
    np.moveaxis(sites, axis, 0)[start[best] : stop[best]] = True
    return Wound(sites, True, evidence[best])


def _free_outline(occupied: np.ndarray) -> Wound:
    """Where the blurred image has under half of the density of the rest, apart from holes that chance explains."""
    sites, total = np.zeros_like(occupied), 0.0
    for _ in range(3):  # the density of the rest depends on the outline
        density = occupied[~sites].mean()
        blurred = ndimage.gaussian_filter(occupied.astype(float), _BLUR / np.sqrt(density))
        regions, count = ndimage.label(blurred < density / 2)
        edge = (regions > 0) & ndimage.binary_dilation(regions == 0)
        cells, area, length = (
            np.bincount(regions[flags], minlength=count + 1)[1:] for flags in (occupied, regions > 0, edge)
        )
        bending = _GAIN_OF_BENDING * density * length
        kept = np.flatnonzero(_evidence(cells, area / occupied.size, occupied.sum()) - bending > _EVIDENCE)
        if not len(kept) or cells[kept].sum() == occupied.sum():
            break
        sites = np.isin(regions, kept + 1)
        total = float(_evidence(cells[kept].sum(), sites.mean(), occupied.sum()) - bending[kept].sum())
    return Wound(sites, False, total)
