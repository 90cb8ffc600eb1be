"""What a test of heterogeneity compares tracks with."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from scipy.special import ndtr

from .._jit import inlined, kernel
from ..data.tracks import Tracks
from .interface import ModelInterface
from .walks.steering import stable
from .walks.walk import Steps, Walk

_GRID = np.linspace(-4, 4, 2049)


def identical_cells(tracks: Tracks, speeds: np.ndarray, turns: np.ndarray, cell_diameter: float) -> ModelInterface:
    """Cells that all draw from these speeds and turns, filmed as the tracks were.

    The parameters are the lag-1 correlations of the speeds' and the turns' normal scores, and that of the two.
    """
    walk = _IdenticalCells.like(tracks, cell_diameter=cell_diameter)
    walk.speeds, walk.turns = (np.quantile(values, ndtr(_GRID)).astype("f4") for values in (speeds, turns))
    return walk


class _IdenticalCells(Walk):
    """All cells draw from the data's pooled speeds and turns, with the data's short-term memory and coupling.

    Memory matters, because a cell that is fast for a few steps would otherwise pass for a fast cell.
    """

    bounds = MappingProxyType({"speed_memory": (0, 1), "turn_memory": (0, 1), "coupling": (-1, 1)})
    speeds: np.ndarray  # the quantiles at the normal scores of `_GRID`
    turns: np.ndarray

    def steer(self, parameters: Mapping[str, float], steps: Steps, generator: np.random.Generator) -> dict[str, Any]:
        scores, coupling = generator.standard_normal((2, *steps.shape), np.float32), parameters["coupling"]
        _remember(scores[0], parameters["speed_memory"])
        _remember(scores[1], parameters["turn_memory"])
        scores[1] = coupling * scores[0] + np.sqrt(1 - coupling**2) * scores[1]
        places = np.clip((scores - _GRID[0]) / (_GRID[1] - _GRID[0]) + 0.5, 0, len(_GRID) - 1).astype(np.intp)
        return {"speed": self.speeds[places[0]], "turn": self.turns[places[1]]}


@inlined
def _remember(noise: np.ndarray, memory: float) -> None:
    """Turn each column into a first-order autoregression of unit variance."""
    for step in range(1, len(noise)):
        for cell in range(noise.shape[1]):
            noise[step, cell] = memory * noise[step - 1, cell] + np.sqrt(1 - memory**2) * noise[step, cell]


@kernel
def stable_sizes(alpha: float, words: np.ndarray) -> np.ndarray:
    """The size of a symmetric stable draw for each random 64-bit word."""
    sizes = np.empty(words.shape, np.float32)
    for row in range(len(words)):
        for column in range(words.shape[1]):
            sizes[row, column] = stable(np.float32(alpha), words[row, column])
    return sizes
