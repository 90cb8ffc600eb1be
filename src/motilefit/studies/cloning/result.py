"""What the chains of data cloning say: whether they mixed, the estimate, and whether it is identifiable."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from scipy.stats import norm
from tqdm import tqdm

from ...inference.simulator import Simulator
from ...results.cautions import cautions_about, limits_of
from ...results.goodness import goodness
from ...results.labels import DRAW_DIMS, ModelCard, label_predictive
from ...results.posterior import assemble, import_arviz, to_arviz, to_tree
from ...running.seeds import Streams
from .chains import Stage

az = import_arviz()
_LEAST_ESS, _MOST_R_HAT, _FEWEST_MOVES = 80, 1.08, 10
#: Halfway between a variance that falls as 1/K and one that does not fall.
_STEEP = -0.5
_PREDICTIONS_A_CHAIN = 100
_ESTIMATES = ("mle", "standard_error", "low_90", "high_90", "monte_carlo_error")


def cloning_stage(estimate: Any, name: str) -> Any:
    """One stage of `data_cloning`, such as "clones_4", as a posterior for ArviZ's diagnostics and trace plots.

    Examples
    --------
    >>> import arviz  # doctest: +SKIP
    >>> arviz.summary(cloning_stage(estimate, "clones_4"))  # doctest: +SKIP
    """
    tree = to_tree(estimate)
    stages = [group for group in tree.children if group.startswith(("tolerance_", "clones_"))]
    if name not in stages:
        raise ValueError(f"There is no stage {name!r}. This result has {', '.join(stages) or 'none'}.")
    return to_arviz(xr.DataTree.from_dict({"posterior": tree[name].to_dataset()}))


def _diagnostic(function: Any, values: np.ndarray) -> np.ndarray:
    """One of ArviZ's, for each parameter of (chain, draw, parameter) values."""
    draws = xr.Dataset({"theta": ((*DRAW_DIMS, "parameter"), values)})
    return function(to_arviz(xr.DataTree.from_dict({"posterior": draws})))["theta"].to_numpy()


def trouble_with(stage: Stage) -> str | None:
    """Why a stage's chains have not mixed, or None if they have."""
    if (moves := stage.moved.sum(axis=1).min()) < _FEWEST_MOVES:
        return f"a chain moved {moves} times in {stage.theta.shape[1]} steps, and {_FEWEST_MOVES} are needed"
    if (r_hat := _diagnostic(az.rhat, stage.theta).max()) > _MOST_R_HAT:
        return f"R-hat is {r_hat:.2f}, above {_MOST_R_HAT}"
    if (ess := _diagnostic(az.ess, stage.theta).min()) < _LEAST_ESS:
        return f"the effective sample size is {ess:.0f}, below {_LEAST_ESS}"
    return None


def build_estimate(
    simulator: Simulator,
    observed: np.ndarray,
    walks: Sequence[Stage],
    stages: Sequence[Stage],
    streams: Streams,
    settings: dict[str, Any],
    workers: int,
    bar: tqdm,
) -> tuple[Any, list[str]]:
    """The result, and the cautions that it holds."""
    card, layout, last = simulator.card, simulator.layout, stages[-1]
    prior_draws = simulator.prior.recorded_draws(streams)
    groups = {"observed_data": label_predictive(layout, observed, ())}
    if stuck := [(stage.clones, trouble) for stage in stages if (trouble := trouble_with(stage))]:
        draws, rows = last.theta * np.nan, np.full((len(_ESTIMATES) + 2, len(card.parameters)), np.nan)
        cautions = [
            f"The chains are stuck, so there is no estimate: with {stuck[0][0]} clones {stuck[0][1]}. Raise "
            "iterations or tolerance, or use fewer clones."
        ]
    else:
        slope, slope_error = _fall_in_variance(stages)
        draws, rows = _corrected(stages, slope < _STEEP, simulator.prior.bounds, prior_draws)
        rows = np.vstack([rows, slope, slope_error])
        central = draws[:, :: max(1, draws.shape[1] // _PREDICTIONS_A_CHAIN)]
        predicted = simulator.predict(central.reshape(-1, draws.shape[2]), streams, workers=workers, bar=bar)
        groups["posterior_predictive"] = label_predictive(layout, predicted.reshape(*central.shape[:2], -1), DRAW_DIMS)
        # Simulations that lack the measurement noise are not meant to look like the data, so none are tested.
        test = goodness(layout, observed, predicted[:0] if settings["measurement_noise"] else predicted)
        groups["goodness_of_fit"] = test.to_dataset()
        cautions = cautions_about(card, draws, limits_of(draws, prior_draws, simulator.prior.bounds), test) + [
            f"{name} is not identifiable from these data: its variance goes as K^{power:.2f} with K clones, where "
            "1/K is expected. Many values fit equally well, and its interval is that of one clone."
            for name, power in zip(card.parameters, slope, strict=True)
            if power >= _STEEP
        ]
    groups |= {
        "posterior": card.label(draws, DRAW_DIMS),
        "estimate": _table(card, rows),
        "prior": card.label(prior_draws[None], DRAW_DIMS),
        **{f"tolerance_{number}": _labelled(card, walk) for number, walk in enumerate(walks, 1)},
        **{f"clones_{stage.clones}": _labelled(card, stage) for stage in stages},
    }
    return assemble("estimate", groups, card, streams, settings, cautions), cautions


def _fall_in_variance(stages: Sequence[Stage]) -> tuple[np.ndarray, np.ndarray]:
    """The slope of each parameter's log variance against log K, and its Monte Carlo error."""
    squares = [(stage.theta - stage.pooled.mean(axis=0)) ** 2 for stage in stages]
    variances = np.array([values.mean(axis=(0, 1)) for values in squares])
    errors = np.array([_diagnostic(az.mcse, values) for values in squares]) / variances
    x = np.log([stage.clones for stage in stages])
    leverage = (x - x.mean()) / (len(x) * x.var())
    return leverage @ np.log(variances), np.sqrt(leverage**2 @ errors**2)


def _corrected(
    stages: Sequence[Stage], identifiable: np.ndarray, bounds: np.ndarray, prior_draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The last stage's draws with K times their variance, and a row for each of `_ESTIMATES`.

    Where the variance does not fall as 1/K, K says nothing of the uncertainty, and one clone's spread is used.
    """
    first, last = stages[0].pooled, stages[-1]
    mean, spread = last.pooled.mean(axis=0), last.pooled.std(axis=0)
    error = np.where(identifiable, np.sqrt(last.clones) * spread, first.std(axis=0))
    ends = np.clip(mean + np.outer(norm.ppf([0.05, 0.95]), error), *bounds.T)
    ends = np.where(identifiable, ends, np.quantile(first, [0.05, 0.95], axis=0))
    draws = mean + error / spread * (last.theta - mean)
    draws = np.clip(2 * np.clip(draws, *bounds.T) - draws, *bounds.T)  # reflected at the bounds
    # A short ridge still confines a parameter. The middle of a long one is only the middle of the prior.
    confined = np.ptp(ends, axis=0) < np.ptp(np.quantile(prior_draws, [0.05, 0.95], axis=0), axis=0) / 2
    estimate = np.where(identifiable | confined, [mean, error, _diagnostic(az.mcse, last.theta)], np.nan)
    return draws, np.vstack([estimate[:2], ends, estimate[2]])


def _table(card: ModelCard, rows: np.ndarray) -> xr.Dataset:
    """`rows` are the `_ESTIMATES`, and then the slope of the variance and its error."""
    values = card.label(rows[: len(_ESTIMATES)], ("row",)).drop_vars("row").to_dataarray("parameter")
    owner = [card.parameters.index(name) for name in (*card.parameters, *(r.parameter for r in card.rates.values()))]
    slope, slope_error = rows[len(_ESTIMATES) :, owner]
    return xr.Dataset({name: values.isel(row=index) for index, name in enumerate(_ESTIMATES)}).assign(
        variance_slope=("parameter", slope),
        variance_slope_error=("parameter", slope_error),
        identifiable=("parameter", slope < _STEEP),
    )


def _labelled(card: ModelCard, stage: Stage) -> xr.Dataset:
    facts = {"tolerance": stage.tolerance, "clones": stage.clones, "acceptance": stage.moved.mean()}
    return card.label(stage.theta, DRAW_DIMS).assign_attrs(facts)
