"""The curves of one well."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np


class Curve(NamedTuple):
    """One well of `Curves`. NaN marks a value that was not measured, and every measure has at least one value.

    Attributes
    ----------
    time : (times,) array
        Hours, in rising order.
    measures : dict of (times,) arrays
        By the names that `Curves` lists. Wells of one plate may have different measures.
    position_um : (positions,) array
        The centres of the strips of a profile, in rising order across the wound. Empty if there is no profile.
    profiles : dict of (times, positions) arrays
        `cell_count`, `cell_density` or `confluence` in each strip.
    """

    time: np.ndarray
    measures: Mapping[str, np.ndarray]
    position_um: np.ndarray = np.empty(0)
    profiles: Mapping[str, np.ndarray] = {}

    def series(self, measure: str) -> tuple[np.ndarray, np.ndarray]:
        """The times at which a measure has a value, and those values."""
        values = self.measures.get(measure, np.full(len(self.time), np.nan))
        return self.time[~np.isnan(values)], values[~np.isnan(values)]

    def restricted(self, times: np.ndarray, names: Collection[str]) -> "Curve":
        """The masked times and the named measures, without the times and measures that are then left empty."""
        measures, profiles = (
            {name: values for name, values in own.items() if name in names and not np.isnan(values[times]).all()}
            for own in (self.measures, self.profiles)
        )
        filled = np.zeros(len(self.time), bool)
        for values in (*measures.values(), *profiles.values()):
            filled |= has_values(values)
        kept = times & filled
        return Curve(
            self.time[kept],
            {name: values[kept] for name, values in measures.items()},
            self.position_um if profiles else np.empty(0),
            {name: values[kept] for name, values in profiles.items()},
        )


def has_values(values: np.ndarray) -> np.ndarray:
    """Whether anything was measured at each time of a measure or a profile."""
    return np.asarray(~np.isnan(values).all(axis=tuple(range(1, values.ndim))))
