"""Whether the tracked cells of real wells keep their direction from frame to frame, which cells on a lattice do not."""

import numpy as np

from ....data.assay import Assay

_LEAST_RATIO, _ERRORS = 1.5, 3.0
#: For a random walk, the squared net displacement has about this SD, as a share of the sum of the squared steps.
_SD_OF_RATIO = 1.0


def are_persistent(observed: Assay) -> bool:
    """Whether tracks end much further from their starts than random walks with the same steps would.

    The length of such a path says little of how far the cell gets in a day.
    """
    ratios = []
    for tracks in (well.tracks for well in observed.wells):
        for number in np.unique(tracks.track):
            steps = np.diff([tracks.x[tracks.track == number], tracks.y[tracks.track == number]])
            if steps.any():
                ratios.append((steps.sum(axis=1) ** 2).sum() / (steps**2).sum())
    return bool(ratios) and bool(np.mean(ratios) > max(_LEAST_RATIO, 1 + _ERRORS * _SD_OF_RATIO / np.sqrt(len(ratios))))
