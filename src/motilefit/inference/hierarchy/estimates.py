"""One quantity's populations, from each unit's estimate of it and that estimate's error."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...models.interface import Scale
from .axis import Axis
from .evidence import under_prior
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
    count = len(unknowns)
    known = np.isfinite(estimates.value) & np.isfinite(estimates.error)
    centre, matched = np.full((2, count, grouping.condition.max() + 1), np.nan)
    if not known.any():
        return Populations(centre, matched, *np.full((2, count), np.nan))
    value, error, slopes = (each[known] for each in estimates)
    own = grouping.among(known)
    found = draw_means(value, error, own, implausible, count, generator)
    columns = pd.unique(grouping.condition[known])  # `own` numbers the conditions in this order

    weights = np.eye(len(columns))[own.condition] / (error**2 + np.median(found.spread) ** 2 + 1e-100)[:, None]
    shifts = unknowns @ slopes.T @ (weights / weights.sum(axis=0))
    centre[:, columns], matched[:, columns] = found.centre + shifts, found.matched + shifts
    return found._replace(centre=centre, matched=matched)


class Measured(NamedTuple):
    """By unit, in a quantity's own units. A unit that says nothing of it has NaN."""

    value: np.ndarray
    error: np.ndarray
    #: Whether the unit allows a rate to be 0.
    at_zero: np.ndarray


def pool_measured(
    measured: Measured, scale: Scale, size: float, grouping: Grouping, count: int, generator: np.random.Generator
) -> Populations:
    """The populations under a flat prior, in which a rate is at least 0. `size` bounds a signed quantity."""
    value, error, at_zero = measured
    known = np.isfinite(value + error)
    slopes, unknowns = np.zeros((len(value), 0)), np.zeros((count, 0))  # the units share no unknowns
    if scale == "linear" or not known.any():
        return pool(Estimates(value, error, slopes), grouping, IMPLAUSIBLE * max(size, 1e-100), unknowns, generator)

    # A unit in which all values are 0 has an error of 0, though it could not have told a small rate from none.
    error = np.where(value > 0, error, np.maximum(error, error[known & (error > 0)].min(initial=value[known].max())))
    axis = Axis.of_rate(value[known], error[known], may_be_zero=bool(at_zero[known].any()))
    estimates = Estimates(axis.places(value), error / np.hypot(value, axis.knee or 0), slopes)
    found = pool(estimates, grouping, IMPLAUSIBLE, unknowns, generator)
    for draws in (found.centre, found.matched):
        for condition in np.unique(grouping.condition[known]):
            allowed = np.array([0, max(draws[:, condition].max(), 1)])
            above = under_prior(draws[:, condition], np.zeros_like, allowed)
            draws[:, condition] = axis.values(above)
    return found
