"""The lattice over a field of view, and how real cells are put on it."""

import math
from typing import NamedTuple

import numpy as np

MOST_SITES_A_SIDE = 4000


class Lattice(NamedTuple):
    """Rows (along y) and columns (along x) of sites that tile a field of `width` × `height` µm."""

    rows: int
    columns: int
    width: float
    height: float

    @classmethod
    def over(cls, field: tuple[float, float], cell_diameter: float) -> "Lattice":
        """The whole number of sites that best fits the field, so that no site is only partly in view."""
        columns, rows = (round(side / cell_diameter) for side in field)
        if min(rows, columns) < 2 or max(rows, columns) > MOST_SITES_A_SIDE:
            raise ValueError(
                f"field={field} and cell_diameter={cell_diameter} give {columns} × {rows} sites, but each "
                f"side must have 2 to {MOST_SITES_A_SIDE}. Check that both are in µm."
            )
        return cls(rows, columns, *field)

    @property
    def sites(self) -> int:
        return self.rows * self.columns

    @property
    def spacing(self) -> float:
        """The side of a square with a site's area, in µm."""
        return math.sqrt(self.width * self.height / self.sites)

    def centres(self, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y, in µm, of (row, column) pairs."""
        return ((sites[..., 1] + 0.5) * (self.width / self.columns), (sites[..., 0] + 0.5) * (self.height / self.rows))

    def site_of(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The (row, column) under each position."""
        sites = np.floor(self._in_sites(x, y))
        return np.clip(sites, 0, [self.rows - 1, self.columns - 1]).astype(np.int16)

    def snap(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Give every cell a (row, column) of its own.

        Of the cells over one site, the most central keeps it, and each of the others goes to the nearest
        free site. The order in which the cells are listed has no effect on which sites are filled.
        """
        exact, sites = self._in_sites(x, y), self.site_of(x, y)
        order = np.lexsort((y, x, ((exact - sites - 0.5) ** 2).sum(axis=1)))
        _, keepers = np.unique(sites[order, 0].astype(int) * self.columns + sites[order, 1], return_index=True)
        free = np.ones((self.rows, self.columns), bool)
        free[tuple(sites[order[keepers]].T)] = False
        for cell in np.delete(order, keepers):
            sites[cell] = _nearest_free(free, exact[cell])
            free[tuple(sites[cell])] = False
        return sites

    def _in_sites(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.column_stack([y * (self.rows / self.height), x * (self.columns / self.width)])


def _nearest_free(free: np.ndarray, position: np.ndarray) -> np.ndarray:
    reach = 2
    while True:
        low, high = np.maximum(position.astype(int) - reach, 0), position.astype(int) + reach + 1
        candidates = np.argwhere(free[low[0] : high[0], low[1] : high[1]]) + low
        squares = ((candidates + 0.5 - position) ** 2).sum(axis=1)
        # A site outside the searched square is more than `reach` away.
        if reach > sum(free.shape) or (squares <= reach**2).any():
            return candidates[squares.argmin()]
        reach *= 2
