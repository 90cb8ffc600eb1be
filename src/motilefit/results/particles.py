"""Weighted draws, and how they become the unweighted ones that ArviZ expects."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Particles(NamedTuple):
    """The weighted draws of one independent run, after and before adjustment, with their distances from the data."""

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

    By default no chain gives more draws than the weakest one is worth.
    """
    draws = draws or int(min(chain.effective_size for chain in chains) + 1e-6)
    return np.stack([chain.theta[systematic_rows(chain.weight, draws, generator)] for chain in chains])


def systematic_rows(weights: np.ndarray, count: int, generator: np.random.Generator) -> np.ndarray:
    """Systematic resampling. The copies of a row stay next to each other, where an ESS sees them as autocorrelation."""
    cumulative = np.cumsum(weights)
    evenly_spaced = (np.arange(count) + generator.random()) / count
    return np.searchsorted(cumulative / cumulative[-1], evenly_spaced, side="right")
