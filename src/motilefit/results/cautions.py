"""What a user must be told about a posterior."""

from collections.abc import Iterator

import numpy as np

from ..stats.selection import Layout
from .goodness import Goodness, goodness
from .labels import ModelCard

_UNINFORMED = 0.8  # of the prior's width
_AT_EDGE = 0.04  # of the posterior's width: a normal curve is this close when the edge cuts it at 1 SD
_MOST_R_HAT = 1.2
MISFIT_LEVEL = 0.01


class FitWarning(UserWarning):
    """A posterior needs care. The same text is kept in its `cautions` attribute."""


def about_parameters(card: ModelCard, draws: np.ndarray, prior_draws: np.ndarray, bounds: np.ndarray) -> Iterator[str]:
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    left = (high - low) / np.ptp(np.quantile(prior_draws, [0.025, 0.975], axis=0), axis=0)
    for index, parameter in enumerate(card.parameters):
        rates = {name: rate for name, rate in card.rates.items() if rate.parameter == parameter}
        name = parameter + "".join(f" ({rate})" for rate in rates)
        if left[index] > _UNINFORMED:
            yield (
                f"{name} is not informed by these data: its 95% interval is {left[index]:.0%} as wide as the "
                "prior's. Report no estimate of it. More data, or another statistic, may inform it."
            )
            continue
        for side, bound, end in zip(("lower", "upper"), bounds[index], (low[index], high[index]), strict=True):
            if abs(end - bound) < _AT_EDGE * (high[index] - low[index]):
                physical = "".join(f" ({bound * rate.factor:.4g} {rate.units})" for rate in rates.values())
                yield (
                    f"{name} lies against the {side} edge of its prior, {bound:.4g}{physical}, so the data "
                    f"limit it on one side only. {'It may be 0' if bound == 0 else 'Widen the prior if you can'}."
                )


def about_chains(card: ModelCard, draws: np.ndarray) -> Iterator[str]:
    """Gelman and Rubin's R-hat, of (chain, draw, parameter) values."""
    if len(draws) > 1:
        between, within = draws.mean(axis=1).var(axis=0, ddof=1), draws.var(axis=1).mean(axis=0)
        if apart := np.array(card.parameters)[within + between > _MOST_R_HAT**2 * within].tolist():
            yield (
                f"The chains disagree on {', '.join(apart)} (R-hat is above {_MOST_R_HAT}), so there were too few "
                "simulations near the data. Use more, or use fit in place of a table."
            )


def about_misfit(layout: Layout, observed: np.ndarray, predicted: np.ndarray) -> Iterator[str]:
    """Test the fit against its predictions, and name the statistics that fail."""
    return about_goodness(goodness(layout, observed, predicted))


def about_goodness(test: Goodness) -> Iterator[str]:
    if missed := test.missed(MISFIT_LEVEL):
        yield (
            f"The model cannot reproduce these data (p = {test.p_value:.1g}): they differ from its simulations in "
            f"{', '.join(missed)}. The estimates are the model's best compromise, and their intervals "
            "leave out that error. plots.predictions shows where the data lie."
        )
