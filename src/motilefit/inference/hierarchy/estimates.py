"""One quantity's populations, from each unit's estimate of it and that estimate's error."""

from typing import NamedTuple

import numpy as np

from .grouping import Grouping
from .interface import Populations
from .random_effects import draw_means

#: An SD between replicates that is not to be expected: in the log or, on a linear scale, in the quantity's usual size.
IMPLAUSIBLE = 2.0


class Estimates(NamedTuple):
    """By unit, on the scale on which the quantity varies. A unit that says nothing of it has NaN."""

    value: np.ndarray
    #: The standard error that is the unit's own.
    error: np.ndarray
    #: By (unit, unknown): how far the value moves with each of any unknowns that all the units share.
    slopes: np.ndarray


def pool(
    estimates: Estimates, grouping: Grouping, implausible: float, unknowns: np.ndarray, generator: np.random.Generator
) -> Populations:
    """A draw for each row of the shared `unknowns`, which may have no columns. It is NaN where no unit has a value."""
    count, known = len(unknowns), np.isfinite(estimates.value) & np.isfinite(estimates.error)
    centre, matched = np.full((2, count, grouping.condition.max() + 1), np.nan)
    if not known.any():
        return Populations(centre, matched, *np.full((2, count), np.nan))
    value, error, slopes = (each[known] for each in estimates)
    own = Grouping.of(grouping.condition[known], grouping.replicate[known])
    found, columns = (
        draw_means(value, error, own, implausible, count, generator),
        np.zeros(own.condition.max() + 1, int),
    )
    columns[own.condition] = grouping.condition[known]

    weights = np.eye(len(columns))[own.condition] / (error**2 + np.median(found.spread) ** 2 + 1e-100)[:, None]
    shifts = unknowns @ slopes.T @ (weights / weights.sum(axis=0))
    centre[:, columns], matched[:, columns] = found.centre + shifts, found.matched + shifts
    return found._replace(centre=centre, matched=matched)
