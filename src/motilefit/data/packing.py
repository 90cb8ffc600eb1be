"""Tell simulated wells, whose cells sit on a lattice, from those that a microscope saw."""

import numpy as np
from scipy.spatial import KDTree

from .assay import Assay

_TOUCHING = 1.35  # diameters, which leaves out the diagonal neighbours of a lattice
_ON_A_LATTICE = 0.013


def irregularity(observed: Assay) -> float:
    """By what share the distance between touching cells usually differs from their diameter. With none, it is 1."""
    images = [image for well in observed.wells for image in (well.initial, well.final) if len(image.x) > 1]
    points = [np.column_stack([image.x, image.y]) for image in images]
    nearest = np.concatenate([[], *(KDTree(own).query(own, [2])[0].ravel() for own in points)])
    touching = nearest[nearest < _TOUCHING * observed.lattice.spacing] / observed.lattice.spacing
    return float(np.median(abs(touching - 1))) if len(touching) else 1.0


def is_on_a_lattice(observed: Assay) -> bool:
    """Whether touching cells are one diameter apart more exactly than real cells ever are."""
    return irregularity(observed) < _ON_A_LATTICE
