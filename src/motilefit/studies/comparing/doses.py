"""Dose and response: a Hill curve through the conditions of a comparison, for each drug and quantity.

    response = baseline + (plateau − baseline) / (1 + (half_maximal_dose / dose) ** steepness)

The curve is fitted to each posterior draw of the conditions. So its intervals carry over the pairing, and the
caution that few replicates call for.
"""

import json
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import expit

from ..._checks import interval_level
from ...results.effects import comparison_tree
from ...results.frames import as_check

_FEWEST_DOSES = 3  # above 0
_STEEPNESS = (0.5, 4.0)
_BEYOND = 100  # the factor by which half-maximal doses are tried beyond the doses that were tested
_GRID = (36, 7)  # of half-maximal doses and of steepnesses
_MOST_DRAWS = 1000
_NOTHING = 1e-100  # stands for a baseline of 0 until the quantiles of the ratios to it are taken


class DoseCurve(NamedTuple):
    """One quantity of one series of doses. Draws lie along the first axis."""

    series: str
    quantity: str
    is_ratio: bool
    units: str
    dose_unit: str
    #: The conditions and their doses, from 0 upwards, and draws of the quantity in each.
    conditions: list[str]
    doses: np.ndarray
    responses: np.ndarray
    baseline: np.ndarray
    plateau: np.ndarray
    half_dose: np.ndarray
    steepness: np.ndarray

    def at(self, doses: np.ndarray) -> np.ndarray:
        share = _share(doses, self.half_dose[:, None], self.steepness[:, None])
        return np.asarray(self.baseline[:, None] + (self.plateau - self.baseline)[:, None] * share)

    def effect(self, response: np.ndarray) -> np.ndarray:
        return response / np.maximum(self.baseline, _NOTHING) if self.is_ratio else response - self.baseline


def dose_response(effects: Any, *, level: float = 0.95) -> pd.DataFrame:
    """Each quantity's half-maximal dose and greatest effect, from `compare_conditions` on data that have doses.

    A series of doses starts from its own dose of 0 or, if it has none, from the control. It needs three more.
    The curve is Hill's, baseline + (plateau − baseline) / (1 + (half_maximal_dose / dose) ** steepness).
    A control that has only one concentration, such as 0.1% DMSO, counts as a dose of 0.

    Returns
    -------
    pandas.DataFrame
        A row for each `series`, such as a drug, and each `quantity`. `responds` says whether the highest dose differs
        from none. `reached` says whether the doses also span the interval of the `half_maximal_dose`, which is NaN
        otherwise. `greatest_effect` is then that of the curve's plateau, and otherwise that at the highest dose. It is
        a ratio to no dose, or a difference if the quantity is signed. Both have `_low` and `_high` ends.

    Examples
    --------
    >>> import motilefit as mf
    >>> curves = mf.read_curves("plate.txt", layout="plate.PlateMap")  # doctest: +SKIP
    >>> dose_response(mf.compare_conditions(curves, seed=1))  # doctest: +SKIP
    """
    level = interval_level(level)
    return as_check(table_of(dose_curves(effects), level), "dose_response", {"level": level}, comparison_tree(effects))


def table_of(curves: list[DoseCurve], level: float) -> pd.DataFrame:
    shares = [0.5, (1 - level) / 2, (1 + level) / 2]
    rows = []
    for curve in curves:
        at_the_top = np.quantile(curve.effect(curve.at(curve.doses[-1:])[:, 0]), shares)
        seen = curve.responses[:, -1] - curve.responses[:, 0]
        no_effect = 1 if curve.is_ratio else 0
        responds = _excludes(np.quantile(seen, shares[1:]), 0) and _excludes(at_the_top[1:], no_effect)
        half = np.quantile(curve.half_dose, shares)
        reached = responds and curve.doses[1] <= half[0] and half[2] <= curve.doses[-1]
        greatest = np.quantile(curve.effect(curve.plateau), shares) if reached else at_the_top
        rows.append(
            {
                "series": curve.series,
                "quantity": curve.quantity,
                **_with_ends("half_maximal_dose", np.where(reached, half, np.nan)),
                "dose_unit": curve.dose_unit,
                **_with_ends("greatest_effect", np.where(greatest > _NOTHING**-0.5, np.inf, greatest)),
                "units": "ratio" if curve.is_ratio else curve.units,
                "responds": responds,
                "reached": bool(reached),
            }
        )
    return pd.DataFrame(rows)


def _excludes(interval: np.ndarray, value: float) -> bool:
    return bool(interval[0] > value or interval[1] < value)


def dose_curves(effects: Any) -> list[DoseCurve]:
    tree = comparison_tree(effects)
    matched, settings = tree["matched"].to_dataset(), json.loads(tree.attrs["settings"])
    if "dose" not in matched.coords:
        raise ValueError("These conditions have no doses. Give the wells or movies the label dose, and compare again.")
    labels = matched["condition"].to_dataframe().reindex(columns=["series", "dose", "dose_unit"])
    curves = []
    for name, rows in _series(labels.fillna({"series": "", "dose_unit": ""}), settings["control"]):
        for quantity, draws in matched.sel(condition=rows.index.to_numpy()).items():
            is_ratio = settings["replicate_scales"][quantity] == "log"
            known = draws[0, 0].notnull().to_numpy()
            if known[0] and known.sum() > _FEWEST_DOSES:
                curves.append(_fitted(name, draws[..., known], rows[known], is_ratio=is_ratio))
    if not curves:
        raise ValueError(
            f"A dose curve needs a dose of 0 and {_FEWEST_DOSES} others at which a quantity is known, but the "
            f"conditions are {list(labels.index)}."
        )
    return curves


def _series(labels: pd.DataFrame, control: str) -> Iterator[tuple[str, pd.DataFrame]]:
    if (labels["series"] == labels.loc[control, "series"]).sum() == 1:  # a vehicle, such as 0.1% DMSO, has no drug
        labels = labels.assign(dose=labels["dose"].mask(labels.index == control, 0.0))
    for name, rows in labels.dropna(subset="dose").sort_values("dose").groupby("series", sort=False):
        if rows["dose"][rows["dose"] > 0].duplicated().any():
            raise ValueError(
                f"Some of {list(rows.index)} have the same dose, so they are not one series. Give each drug one "
                "condition for all of its doses, or add a label such as drug."
            )
        untreated = rows.index[rows["dose"] == 0]
        first = control if control in untreated or not len(untreated) else untreated[0]
        if not labels.loc[first, "dose"] > 0:
            yield str(name), pd.concat([labels.loc[[first]].assign(dose=0.0), rows[rows["dose"] > 0]])


def _fitted(series: str, labelled: xr.DataArray, rows: pd.DataFrame, *, is_ratio: bool) -> DoseCurve:
    doses, responses = rows["dose"].to_numpy(), labelled.to_numpy().reshape(-1, len(rows))
    responses = responses[:: math.ceil(len(responses) / _MOST_DRAWS)]
    middle = np.median(responses, axis=0)
    # From quartiles, because few replicates give heavy tails.
    errors = np.ptp(np.quantile(responses, [0.25, 0.75], axis=0), axis=0) / 1.35 + 1e-9 * abs(middle).max() + 1e-100
    ranges = np.log([(doses[1] / _BEYOND, doses[-1] * _BEYOND), _STEEPNESS])
    # If the conditions lie further from any curve than their errors allow, the errors are taken to be that much larger.
    misfit = _zoomed(doses, middle[None], errors, ranges, is_ratio=is_ratio)[0][0] / max(len(doses) - 4, 1)
    widened = middle + np.sqrt(max(misfit, 1)) * (responses - middle)
    _, *parameters = _zoomed(doses, widened, errors, ranges, is_ratio=is_ratio)
    described = series, str(labelled.name), is_ratio, labelled.attrs["units"], rows["dose_unit"].iloc[-1]
    return DoseCurve(*described, list(rows.index), doses, responses, *parameters)


def _zoomed(
    doses: np.ndarray, responses: np.ndarray, errors: np.ndarray, ranges: np.ndarray, *, is_ratio: bool
) -> list[np.ndarray]:
    """The best curves on a second grid, which spans just those that were best on the first."""
    found = np.log(_best_curves(doses, responses, errors, ranges, is_ratio=is_ratio)[-2:])
    steps = np.ptp(ranges, axis=1) / (np.array(_GRID) - 1)
    near = np.column_stack([found.min(axis=1) - steps, found.max(axis=1) + steps]).clip(ranges[:, :1], ranges[:, 1:])
    return _best_curves(doses, responses, errors, near, is_ratio=is_ratio)


def _best_curves(
    doses: np.ndarray, responses: np.ndarray, errors: np.ndarray, ranges: np.ndarray, *, is_ratio: bool
) -> list[np.ndarray]:
    """For each row of responses: χ², and the four parameters. The response is linear in the first two of them."""
    axes = (np.exp(np.linspace(low, high, count)) for (low, high), count in zip(ranges, _GRID, strict=True))
    half, steepness = (grid.ravel() for grid in np.meshgrid(*axes))
    share = _share(doses, half[:, None], steepness[:, None])
    design, scaled = np.stack([1 - share, share], axis=1) / errors, responses / errors
    projected = design @ scaled.T
    ends = np.linalg.pinv(design @ design.mT, rcond=1e-30, hermitian=True) @ projected
    if is_ratio:  # neither end can be below 0, and if one would be, the other is fitted alone
        alone = np.maximum(projected, 0) / (design**2).sum(axis=2, keepdims=True)
        ends = np.where((ends < 0).any(axis=1, keepdims=True), alone * (ends >= 0), ends)
    misfit = (scaled**2).sum(axis=1) - (ends * projected).sum(axis=1)
    best, draws = misfit.argmin(axis=0), np.arange(len(responses))
    return [misfit[best, draws], *ends[best, :, draws].T, half[best], steepness[best]]


def _share(doses: np.ndarray, half: np.ndarray, steepness: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.asarray(expit(steepness * np.log(doses / half)))


def _with_ends(name: str, values: np.ndarray) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), values.tolist(), strict=True))
