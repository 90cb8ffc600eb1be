"""Which condition and which replicate each unit belongs to. A unit is a well, a curve or a movie."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


class Grouping(NamedTuple):
    """Whole numbers from 0 for each unit. The units of one replicate in one condition are a sample."""

    condition: np.ndarray
    replicate: np.ndarray
    #: Whether no condition has a second replicate, so that the units have had to take the place of replicates.
    one_replicate: bool = False

    @classmethod
    def of(cls, conditions: Iterable[Any], replicates: Iterable[Any] | None = None) -> "Grouping":
        """From labels, which are numbered as they first appear. A unit with no replicate is one by itself."""
        condition = pd.factorize(pd.Series(list(conditions)))[0]
        alone = np.arange(len(condition))
        if replicates is None:
            return cls(condition, alone)
        named = pd.factorize(pd.Series(list(replicates)))[0]
        grouping = cls(condition, pd.factorize(np.where(named < 0, -1 - alone, named))[0])
        return grouping if grouping.sample.max() > condition.max() else cls(condition, alone, one_replicate=True)

    def among(self, units: np.ndarray) -> "Grouping":
        """The grouping of some of the units, numbered afresh."""
        return Grouping.of(self.condition[units], self.replicate[units])

    @property
    def sample(self) -> np.ndarray:
        return np.unique(np.column_stack([self.condition, self.replicate]), axis=0, return_inverse=True)[1]

    @property
    def paired(self) -> bool:
        """Whether any replicate appears in several conditions."""
        return len(np.unique(self.replicate)) <= self.sample.max()
