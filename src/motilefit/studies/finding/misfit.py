"""What a fitted model still misses, by how much, and whether that touches its estimates."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import xarray as xr

from ...inference.synthetic.posterior import SyntheticFit
from ...results.cautions import MISFIT_LEVEL
from ...results.goodness import Goodness
from ...results.labels import ModelCard

#: A quantity is touched if the misfit makes its interval this many times as wide, or moves it by this many SDs.
_WIDER, _MOVED = 1.25, 1.0
_MOST_NAMED = 3


def misfit_effects(card: ModelCard, fitted: SyntheticFit) -> xr.Dataset:
    """The misfit's `size` and, for each quantity, the `widening` of its interval and its `shift` in SDs."""
    allowed, ignored = (np.quantile(x, [0.16, 0.5, 0.84], axis=0) for x in (fitted.with_misfit, fitted.without_misfit))
    widths = [np.maximum(high - low, 1e-300) / 2 for low, _, high in (allowed, ignored)]
    values = {
        "size": fitted.misfit_size,
        "widening": ("quantity", widths[0] / widths[1]),
        "shift": ("quantity", (allowed[1] - ignored[1]) / widths[0]),
    }
    return xr.Dataset(values, {"quantity": list(card.reported)})


def misfit_table(groups: Mapping[str, xr.Dataset]) -> pd.DataFrame:
    """For each statistic, the value of it that lies furthest from the simulations. The worst statistic comes first."""
    rows, tests = {}, groups["goodness_of_fit"]["p_value"].to_series()
    for name, observed in groups["observed_data"].items():
        predicted = groups["posterior_predictive"][name].to_numpy().reshape(-1, observed.size)
        low, middle, high = pd.DataFrame(predicted).quantile([0.16, 0.5, 0.84]).to_numpy()
        spread = np.where(high > low, (high - low) / 2, pd.DataFrame(predicted).std())
        gaps = abs(observed.to_numpy().ravel() - middle)
        with np.errstate(divide="ignore", invalid="ignore"):
            distances = np.where(gaps == 0, 0, gaps / spread)
        if not np.isnan(distances).all():
            worst = int(np.nanargmax(distances))
            values = observed.to_numpy().flat[worst], middle[worst], observed.attrs["units"]
            rows[name] = (_place(observed, worst), *values, distances[worst], tests[name])
    columns = ["at", "observed", "simulated", "units", "distance_in_sds", "p_value"]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("statistic")
    return table.sort_values("distance_in_sds", ascending=False)


def _place(values: xr.DataArray, index: int) -> str:
    where = zip(values.dims, np.unravel_index(index, values.shape), strict=True)
    labels = {str(dim): values[dim].item(at) for dim, at in where if values.sizes[dim] > 1}
    return ", ".join(f"{dim.removeprefix(f'{values.name}_')} {label}" for dim, label in labels.items())


def about_misfit(groups: Mapping[str, xr.Dataset]) -> Iterator[str]:
    """A caution about what the model misses, unless it passes the test of fit and no interval was widened."""
    test, effects = Goodness.from_dataset(groups["goodness_of_fit"]), groups.get("misfit")
    size = 1.0 if effects is None else float(effects["size"])
    if not test.missed(MISFIT_LEVEL) and size < _WIDER:
        return
    worst = [_in_words(str(name), row) for name, row in misfit_table(groups)[:_MOST_NAMED].iterrows()]
    overall = f" They lie {size:.1f} times as far from it as its own simulations do." if size >= _WIDER else ""
    yield (
        f"The model cannot reproduce everything in these data (the test of fit gives p = {test.p_value:.1g}).{overall} "
        f"It misses these by the most: {'; '.join(worst)}. {_about_effects(effects)}"
    )


def _in_words(name: str, row: pd.Series) -> str:
    place = f" ({row['at']})" if row["at"] else ""
    units = "" if row["units"] == "1" else f" {row['units']}"
    distance = f", {row['distance_in_sds']:.1f} SDs away" if np.isfinite(row["distance_in_sds"]) else ""
    values = f"{row['observed']:.3g}{units} in the data and {row['simulated']:.3g} in the model"
    return f"{name}{place} is {values}{distance}"


def _about_effects(effects: xr.Dataset | None) -> str:
    """Which intervals the misfit widened. The first few are named, since those are the base's parameters."""
    if effects is None:
        return "The intervals may leave out that error."
    table = effects.to_dataframe()
    touched = table["widening"][(table["widening"] > _WIDER) | (table["shift"].abs() > _MOVED)]
    if touched.empty:
        return "The intervals allow for this misfit, which touches none of the estimates."
    factors = ", ".join(f"{name} {factor:.1f} times" for name, factor in touched[:_MOST_NAMED].items())
    others = f", and touched {len(touched) - _MOST_NAMED} more" if len(touched) > _MOST_NAMED else ""
    return f"The intervals allow for this misfit, which has widened those of {factors}{others}."
