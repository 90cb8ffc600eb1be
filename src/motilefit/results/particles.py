"""Weighted draws, and how they become the unweighted ones that ArviZ expects."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Particles(NamedTuple):
    """The outcome of one independent run."""

    theta: np.ndarray
    unadjusted: np.ndarray
    weight: np.ndarray
    distance: np.ndarray

    @property
    def effective_size(self) -> float:
        """Kish's measure of how many unweighted draws these are worth."""
        return float(self.weight.sum() ** 2 / (self.weight**2).sum())


def resample(chains: Sequence[Particles], generator: np.random.Generator, draws: int | None = None) -> np.ndarray:
    """Unweighted (chain, draw, parameter) values that do not look better than they are.

    By default no chain gives more draws than the weakest one is worth. Systematic resampling keeps the copies of
    a particle next to each other, where ArviZ's ESS sees them as autocorrelation.
    """
    draws = draws or int(min(chain.effective_size for chain in chains) + 1e-6)
    picked = []
    for chain in chains:
        ladder = np.cumsum(chain.weight)
        rungs = (np.arange(draws) + generator.random()) / draws
        picked.append(chain.theta[np.searchsorted(ladder / ladder[-1], rungs, side="right")])
    return np.stack(picked)
