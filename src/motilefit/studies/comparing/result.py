"""From the conditions' populations to their effects, as a result."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...results.cautions import warn_of
from ...results.effects import DIMS, effect_name, verdicts
from ...results.origin import extent_of
from ...results.posterior import assemble
from ...results.replicates import SPREAD, with_labels
from ...running.seeds import Streams
from .conditions import Conditions, grouping_of
from .findings import CHAINS, Findings, Quantity

_THINNING = 4  # of the groups other than the effects, whose tails decide nothing


def comparison(conditions: Conditions, findings: Findings, cautions: list[str], streams: Streams) -> Any:
    names, control, quantities = list(conditions.data), conditions.control, findings.quantities
    effects = _contrasts(quantities, names, {name: ([name], [control]) for name in names if name != control})
    crossed = {name: ([both, control], [first, second]) for name, both, first, second in conditions.crossings()}
    series = conditions.factors.drop(columns="dose", errors="ignore").apply(", ".join, axis=1)
    described = conditions.doses.assign(series=series)
    groups = {
        "posterior": effects,
        "comparison": verdicts(effects),
        **({"interactions": _contrasts(quantities, names, crossed)} if crossed else {}),
        **_populations(quantities, described.dropna(axis=1, how="all")),
        "replicates": _replicates(findings),
        **findings.groups,
    }
    grouping = grouping_of(findings.labels)
    settings = {
        "method": "compare_conditions",
        "control": control,
        "paired": bool(grouping.paired),
        "one_replicate": grouping.one_replicate or len(grouping.condition) == len(names),
        "simultaneous": True,
        "replicate_scales": {name: quantity.scale for name, quantity in quantities.items()},
        "observed": [extent_of(data) for data in conditions.data.values()],
        **findings.settings,
    }
    cautions = [
        *cautions,
        *_about_replicates(conditions, findings),
        *findings.cautions,
        *_about_withheld(effects, control),
    ]
    warn_of(cautions)
    return assemble("comparison", groups, findings.card, streams, settings, cautions)


def _contrasts(
    quantities: dict[str, Quantity], conditions: list[str], contrasts: dict[str, tuple[list[str], list[str]]]
) -> xr.Dataset:
    """Each contrast is the product of some conditions over that of others or, if signed, a difference of sums."""
    above, below = (
        np.array([[conditions.index(name) for name in sides[side]] for sides in contrasts.values()]) for side in (0, 1)
    )
    variables = {}
    for name, quantity in quantities.items():
        values, is_log = quantity.populations.matched, quantity.scale == "log"
        withheld = quantity.unknown[above].any(axis=1) | quantity.unknown[below].any(axis=1)
        if is_log:
            withheld |= quantity.may_be_zero[above].any(axis=1) & quantity.may_be_zero[below].any(axis=1)
            values = np.log(np.maximum(values, 1e-100))
        effects = np.where(withheld, np.nan, values[:, above].sum(axis=2) - values[:, below].sum(axis=2))
        draws = (np.exp(effects) if is_log else effects).reshape(CHAINS, -1, len(contrasts))
        variables[effect_name(name, quantity.scale)] = (DIMS, draws, {"units": "1" if is_log else quantity.units})
    return _counted(xr.Dataset(variables, {"condition": list(contrasts)}))


def _populations(quantities: dict[str, Quantity], conditions: pd.DataFrame) -> dict[str, xr.Dataset]:
    def variable(draws: np.ndarray, units: str) -> tuple[Any, ...]:
        kept = draws[::_THINNING]
        return DIMS[: 1 + draws.ndim], kept.reshape(CHAINS, -1, *kept.shape[1:]), {"units": units}

    populations, matched, scatter = {}, {}, {}
    for name, (units, scale, found, _, unknown, _) in quantities.items():
        of_spread = "1" if scale == "log" else units
        populations[name] = variable(found.centre, units)
        populations[name + SPREAD] = variable(np.repeat(found.spread[:, None], len(conditions), axis=1), of_spread)
        matched[name] = variable(np.where(unknown, np.nan, found.matched), units)
        scatter[name] = variable(np.where(unknown.all(), np.nan, found.scatter), of_spread)
    return {
        "populations": _counted(with_labels(xr.Dataset(populations), "condition", conditions)),
        "matched": _counted(with_labels(xr.Dataset(matched), "condition", conditions)),
        "scatter": _counted(xr.Dataset(scatter)),
    }


def _counted(draws: xr.Dataset) -> xr.Dataset:
    return draws.assign_coords({dim: np.arange(draws.sizes[dim]) for dim in DIMS[:2]})


def _replicates(findings: Findings) -> xr.Dataset:
    """Each replicate's own estimate in each condition: the mean of its wells or movies."""
    labels = findings.labels.reindex(columns=["condition", "replicate"]).reset_index(drop=True)
    estimates = pd.DataFrame({name: quantity.estimates for name, quantity in findings.quantities.items()})
    numbered = labels.groupby(list(labels), dropna=False).ngroup()
    sample = np.where(labels["replicate"].isna(), -1 - labels.index, numbered)  # with no replicate, each is its own
    means = estimates.groupby(sample, sort=False).mean()
    variables = {
        name: ("sample", means[name].to_numpy(), {"units": q.units}) for name, q in findings.quantities.items()
    }
    of_samples = labels.groupby(sample, sort=False).first().reset_index(drop=True)
    return with_labels(xr.Dataset(variables), "sample", of_samples)


def _about_replicates(conditions: Conditions, findings: Findings) -> Iterator[str]:
    grouping, unit = grouping_of(findings.labels), conditions.unit
    counts = pd.Series(grouping.replicate).groupby(grouping.condition).nunique().to_numpy()
    if counts.max() == 1:
        yield (
            f"Each condition has one {unit}, so the intervals hold only the errors within those {unit}s. The result "
            "holds for that one replicate alone. Repeat the experiment to learn whether it holds for others."
        )
    elif grouping.one_replicate:
        yield (
            f"Each condition has one replicate, so the intervals hold only the variation between its {unit}s. The "
            "result holds for that replicate alone. Repeat the experiment to learn whether it holds for others."
        )
    elif lone := [name for name, count in zip(conditions.data, counts, strict=True) if count == 1]:
        yield f"{lone} have one replicate each, and are taken to vary between replicates as the other conditions do."


def _about_withheld(effects: xr.Dataset, control: str) -> Iterator[str]:
    for name, draws in effects.items():
        if withheld := effects["condition"].to_numpy()[draws[0, 0].isnull().to_numpy()].tolist():
            yield (
                f"{str(name).rpartition('_')[0]} is not compared between {control!r} and "
                f"{', '.join(map(repr, withheld))}, because the data do not determine it, or it may be 0 in both."
            )
