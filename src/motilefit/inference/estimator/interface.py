"""What every method may ask of an estimator: it is trained on simulations, and then gives draws for data."""

from typing import NamedTuple, Protocol

import numpy as np

from ..._jit import kernel
from .support import Support


class Simulations(NamedTuple):
    """Draws from a prior and their statistics. The table is shared, and never copied whole."""

    theta: np.ndarray
    values: np.ndarray
    #: The rows and the columns of `values` to use. All of those values are finite.
    rows: np.ndarray
    columns: np.ndarray
    support: Support

    def statistics(self, rows: np.ndarray) -> np.ndarray:
        return _take(self.values, rows.flatten(), self.columns).reshape(*rows.shape, len(self.columns))


@kernel
def _take(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """NumPy's indexing by both rows and columns is several times slower."""
    taken = np.empty((len(rows), len(columns)))
    for row in range(len(rows)):
        source = values[rows[row]]
        for column in range(len(columns)):
            taken[row, column] = source[np.uint64(columns[column])]
    return taken


def defined_rows(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The rows that are finite in all of these columns. The others cannot have produced data that are."""
    parts = np.array_split(values, 1 + len(values) // 20_000)
    return np.flatnonzero(np.concatenate([np.isfinite(part)[:, columns].all(axis=1) for part in parts]))


class Draws(NamedTuple):
    """Posterior draws by (data set, chain, draw). Each one is a simulation, moved to where the data lie."""

    theta: np.ndarray
    #: The simulation that each draw came from, and how far that lay from the data.
    rows: np.ndarray
    distance: np.ndarray
    #: The simulations that are most like the data, against which the fit is tested.
    closest: np.ndarray
    #: For each data set, whether it lies beyond the simulations that are nearest to it.
    misfit: np.ndarray


class Estimator(Protocol):
    """It is made from `Simulations`, and from the numbers of chains and of draws that it is to give."""

    def draws(self, observed: np.ndarray) -> Draws:
        """Draws for each row of observed statistics."""
