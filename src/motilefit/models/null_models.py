"""What a test of heterogeneity compares tracks with."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from scipy.special import ndtr

from .._jit import kernel
from ..data.tracks import Tracks
from .interface import ModelInterface
from .walks.steering import stable
from .walks.walk import Steps, Walk

_GRID = np.linspace(-4, 4, 2049)


def identical_cells(tracks: Tracks, speeds: np.ndarray, turns: np.ndarray, cell_diameter: float) -> ModelInterface:
    """Cells that all draw from these speeds and turns, filmed as the tracks were.

    The parameters describe the normal scores of speeds and then of turns, by their correlation at lag 1 and its decay
    at each further lag. The last is the correlation of the two.
    """
    walk = _IdenticalCells.like(tracks, cell_diameter=cell_diameter)
    walk.speeds, walk.turns = (np.quantile(values, ndtr(_GRID)).astype("f4") for values in (speeds, turns))
    return walk


class _IdenticalCells(Walk):
    """All cells draw from the data's pooled speeds and turns, with the data's memory and coupling.

    These are the steps as they were recorded, so they hold whatever pauses, drift and jitter did to them. Memory
    matters, because a cell that is fast for a while would otherwise pass for a fast cell.
    """

    bounds = MappingProxyType(
        dict.fromkeys(("speed_memory", "speed_decay", "turn_memory", "turn_decay", "coupling"), (-1, 1))
    )
    _full_length = True
    speeds: np.ndarray  # the quantiles at the normal scores of `_GRID`
    turns: np.ndarray

    def steer(self, parameters: Mapping[str, float], steps: Steps, generator: np.random.Generator) -> dict[str, Any]:
        noise = generator.standard_normal((2, steps.count + 1, steps.cells), np.float32)
        _remember(noise[0], parameters["speed_memory"], parameters["speed_decay"])
        _remember(noise[1], parameters["turn_memory"], parameters["turn_decay"])
        scores, coupling = noise[:, 1:], parameters["coupling"]
        scores[1] = coupling * scores[0] + np.sqrt(1 - coupling**2) * scores[1]
        places = np.clip((scores - _GRID[0]) / (_GRID[1] - _GRID[0]) + 0.5, 0, len(_GRID) - 1).astype(np.intp)
        return {"speed": self.speeds[places[0]], "turn": self.turns[places[1]]}


@kernel
def _remember(noise: np.ndarray, first: float, decay: float) -> None:
    """Turn each column after its first row into an ARMA(1, 1) series of unit variance.

    Its correlation is `first` at lag 1, and falls by the factor `decay` at each further lag.
    """
    variance, covariance = 1 + decay**2 - 2 * decay * first, first - decay  # of a value less `decay` times the last
    plus, minus = np.sqrt(max(variance + 2 * covariance, 0)), np.sqrt(max(variance - 2 * covariance, 0))
    now, before = (plus + minus) / 2, (plus - minus) / 2
    foreseen = noise[0] * np.sqrt(max(1 - now**2, 0))
    for step in range(1, len(noise)):
        for cell in range(noise.shape[1]):
            fresh = noise[step, cell]
            noise[step, cell] = value = foreseen[cell] + now * fresh
            foreseen[cell] = decay * value + before * fresh


@kernel
def stable_sizes(alpha: float, words: np.ndarray) -> np.ndarray:
    """The size of a symmetric stable draw for each random 64-bit word."""
    sizes = np.empty(words.shape, np.float32)
    for row in range(len(words)):
        for column in range(words.shape[1]):
            sizes[row, column] = stable(np.float32(alpha), words[row, column])
    return sizes
