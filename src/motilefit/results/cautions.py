"""What a user must be told about a posterior. Every call that fits makes these same checks."""

import inspect
import itertools
import traceback
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .goodness import Goodness
from .labels import ModelCard

_UNINFORMED, _UNTOUCHED = 0.8, 0.9  # of the prior's width
_AT_EDGE = 0.04  # of the posterior's width: a normal curve is this close when the edge cuts it at 1 SD
_REPLICATES_AT_EDGE = 0.25  # enough to pull their population's estimate
_NEAR_ZERO = 0.12  # of the median, which a normal curve's 2.5% point reaches when 0 cuts it at about 1.5 SDs
_MOST_R_HAT = 1.2
_RIDGE = 0.9  # the correlation beyond which the data fix only the difference of two parameters
MISFIT_LEVEL = 0.01


class FitWarning(UserWarning):
    """A posterior needs care. The same text is kept in its `cautions` attribute."""


class Limits(NamedTuple):
    """Where the prior, and not the data, limits each parameter."""

    bounds: np.ndarray
    #: The width of the 95% interval, as a share of the prior's.
    left: np.ndarray
    #: By (parameter, lower or upper edge). A parameter that is not informed is against neither.
    against: np.ndarray

    @property
    def uninformed(self) -> np.ndarray:
        return self.left > _UNINFORMED


def limits_of(draws: np.ndarray, prior_draws: np.ndarray, bounds: np.ndarray, *, margin: float = _AT_EDGE) -> Limits:
    """Compare a posterior with its prior. It is against an edge if its 95% interval ends within `margin` of it."""
    low, middle, high = np.quantile(draws.reshape(-1, len(bounds)), [0.025, 0.5, 0.975], axis=0)
    left = (high - low) / np.ptp(np.quantile(prior_draws, [0.025, 0.975], axis=0), axis=0)
    # A long tail on one side must not make the other side seem close to its edge.
    widths = np.minimum(2 * np.array([middle - low, high - middle]), high - low)
    near = (np.array([low - bounds[:, 0], bounds[:, 1] - high]) <= margin * widths).T
    return Limits(bounds, left, near & (left <= _UNINFORMED)[:, None])


def interval_of(draws: np.ndarray, level: float, of_wells: np.ndarray | None = None) -> tuple[float, float]:
    """A central interval or, for a rate that may be 0, one that starts there. No draw is ever exactly 0.

    A population of few wells has long tails, so its wells' own draws, with the wells along the last axis, decide.
    """
    own = draws.reshape(-1, 1) if of_wells is None else of_wells.reshape(-1, of_wells.shape[-1])
    (low, middle), (own_low, own_middle) = np.quantile(draws, [0.025, 0.5]), np.quantile(own, [0.025, 0.5], axis=0)
    if draws.min() >= 0 and low <= middle / 2 and np.mean(own_low <= _NEAR_ZERO * own_middle) > 0.5:
        return 0.0, float(np.quantile(draws, level))
    return float(np.quantile(draws, (1 - level) / 2)), float(np.quantile(draws, (1 + level) / 2))


def limits_of_population(population: Limits, replicates: Sequence[Limits]) -> Limits:
    """Where the prior limits a population, judged mostly by its replicates' own posteriors.

    A population of few replicates has long tails, which may reach an edge that limits none of them.
    Many replicates that each say little may inform it together, unless each leaves the prior nearly untouched.
    """
    usual = np.median([each.left for each in replicates], axis=0)
    left = np.where(usual > _UNTOUCHED, usual, np.minimum(usual, population.left))
    share = np.mean([each.against for each in replicates], axis=0)
    against = np.where(population.bounds == 0, population.against & (share >= 0.5), share >= _REPLICATES_AT_EDGE)
    return Limits(population.bounds, left, against & (left <= _UNINFORMED)[:, None])


def cautions_about(
    card: ModelCard, draws: np.ndarray, limits: Limits, test: Goodness, others: Sequence[str] = ()
) -> list[str]:
    """All cautions about (chain, draw, parameter) draws. `others` are those that the method of fitting raised."""
    return [*_about_goodness(test), *others, *about_chains(card, draws), *about_parameters(card, limits)]


def warn_of(cautions: Sequence[str]) -> None:
    """Raise a `FitWarning` for each caution, at the user's own line however many of our calls lie in between."""
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    ours = list(itertools.takewhile(lambda frame: frame.f_globals.get("__name__", "").startswith("motilefit."), frames))
    for caution in cautions:
        warnings.warn(caution, FitWarning, stacklevel=len(ours) + 1)


def about_parameters(card: ModelCard, limits: Limits) -> Iterator[str]:
    """A caution for each parameter that the data do not inform, or that lies against an edge of its prior."""
    for index, parameter in enumerate(card.parameters):
        rates = {name: rate for name, rate in card.rates.items() if rate.parameter == parameter}
        name = parameter + "".join(f" ({rate})" for rate in rates)
        if limits.uninformed[index]:
            yield (
                f"{name} is not informed by these data: its 95% interval is {limits.left[index]:.0%} as wide as the "
                "prior's. Report no estimate of it. More data, or another statistic, may inform it."
            )
        for side in np.flatnonzero(limits.against[index]):
            bound = limits.bounds[index, side]
            physical = "".join(f" ({bound * rate.factor:.4g} {rate.units})" for rate in rates.values())
            yield (
                f"{name} lies against the {('lower', 'upper')[side]} edge of its prior, {bound:.4g}{physical}, so the "
                f"data limit it on one side only. {'It may be 0' if bound == 0 else 'Widen the prior if you can'}."
            )


def about_ridges(card: ModelCard, draws: np.ndarray, limits: Limits) -> tuple[Limits, list[str]]:
    """The limits that no ridge explains, and a caution for each pair of parameters that rise together along one.

    Faster division with faster death gives the same counts. Such a ridge ends at the edge of any prior, however wide,
    so that edge says nothing of the cells. `draws` are by (well, chain, draw, parameter).
    """
    names, cautions = list(card.reported), []
    left, against = limits.left.copy(), limits.against.copy()
    for first, second in itertools.combinations(range(len(names)), 2):
        pair = [first, second]
        is_open = limits.against[pair, 1].any() or limits.uninformed[pair].any()
        if is_open and {names[first], names[second]} <= set(card.quantities):
            correlations = [np.corrcoef(well[..., pair].reshape(-1, 2).T)[0, 1] for well in draws]
            if np.median(correlations) > _RIDGE:
                left[pair], against[pair] = 0, False
                cautions.append(
                    f"These data cannot tell {names[first]} from {names[second]}: a rise in one makes up for a rise "
                    "in the other, as far as the prior allows. Report neither alone, unless you can measure one of "
                    "them, or hold it at a known value with model.fixing."
                )
    return limits._replace(left=left, against=against), cautions


def about_chains(card: ModelCard, draws: np.ndarray) -> Iterator[str]:
    """A caution if the chains disagree, as judged by Gelman and Rubin's R-hat."""
    if len(draws) > 1:
        between, within = draws.mean(axis=1).var(axis=0, ddof=1), draws.var(axis=1).mean(axis=0)
        if apart := np.array(card.parameters)[within + between > _MOST_R_HAT**2 * within].tolist():
            yield (
                f"The chains disagree on {', '.join(apart)} (R-hat is above {_MOST_R_HAT}), so there were too few "
                "simulations near the data. Use more, or use fit in place of a table."
            )


def _about_goodness(test: Goodness) -> Iterator[str]:
    if missed := test.missed(MISFIT_LEVEL):
        yield (
            f"The model cannot reproduce these data (p = {test.p_value:.1g}): they differ from its simulations in "
            f"{', '.join(missed)}. The estimates are the model's best compromise, in which a statistic far "
            "beyond the simulations has little weight, and their intervals may leave out that error. "
            "plots.predictions shows where the data lie."
        )
