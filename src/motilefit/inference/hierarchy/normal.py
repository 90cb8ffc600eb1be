"""Normal random effects: each parameter varies between replicates independently, on its own scale."""

import functools
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ...models.interface import Scale
from ...running.seeds import Streams
from ..information import PriorScale
from ..prior import Prior
from .grid import population_on_a_grid
from .interface import Population

#: Half of the prior of the spread lies below this. In the log, replicates that differ by a factor of 1.6 are no
#: surprise. On a linear scale it is in units of the prior's SD.
_USUAL_SPREAD = 0.5
_MOST_TRIES = 50


def scales_of(parameters: Sequence[str], declared: Mapping[str, Scale], bounds: np.ndarray) -> list[Scale]:
    """What a model declares, or else "log". A parameter whose prior reaches below 0 has no log."""
    pairs = zip(parameters, bounds[:, 0], strict=True)
    return ["linear" if low < 0 else declared.get(name, "log") for name, low in pairs]


def new_replicates(
    population: Population,
    scales: Sequence[Scale],
    possible: Callable[[np.ndarray], np.ndarray],
    generator: np.random.Generator,
) -> np.ndarray:
    """The parameters of a new replicate for each draw of a population, among those that are `possible`."""
    centre, spread = (values.reshape(-1, len(scales)) for values in population)
    theta, unsettled, is_log = centre.copy(), np.arange(len(centre)), np.array(scales) == "log"
    for _ in range(_MOST_TRIES):
        step = spread[unsettled] * generator.standard_normal((len(unsettled), len(scales)))
        drawn = np.where(is_log, centre[unsettled] * np.exp(step * is_log), centre[unsettled] + step)
        allowed = possible(drawn)
        theta[unsettled[allowed]], unsettled = drawn[allowed], unsettled[~allowed]
    return theta.reshape(population.centre.shape)


class NormalHierarchy:
    """The median replicate has the fit's prior, and the replicates are cut to what that prior allows."""

    def __init__(self, prior: Prior, scales: Sequence[Scale]) -> None:
        self.prior, self.scales, self._marginals = prior, scales, PriorScale(prior)
        self._is_log = np.array(scales) == "log"

    def population(self, replicates: Sequence[np.ndarray], count: int, generator: np.random.Generator) -> Population:
        columns = [self._one_parameter(column, replicates, count, generator) for column in range(len(self.scales))]
        centre, spread = np.stack(columns, axis=-1)
        # The parameters were drawn one at a time, and a prior may rule out some of their combinations.
        allowed = self.prior.density(centre) > 0
        rows = np.where(allowed, np.arange(count), generator.choice(np.flatnonzero(allowed | ~allowed.any()), count))
        return Population(centre[rows], spread[rows])

    def effects(self, population: Population, control: Population) -> np.ndarray:
        difference = population.centre - control.centre
        return np.divide(population.centre, control.centre, out=difference, where=self._is_log)

    def _one_parameter(
        self, column: int, replicates: Sequence[np.ndarray], count: int, generator: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        draws, bounds = [theta[:, column] for theta in replicates], self.prior.bounds[column]

        def log_density(values: np.ndarray) -> np.ndarray:
            return np.log(np.maximum(self._marginals.marginal_density(column, np.clip(values, *bounds)), 1e-300))

        if not self._is_log[column]:
            usual = _USUAL_SPREAD * self._prior_spread[column]
            return population_on_a_grid(draws, log_density, log_density, bounds, usual, count, generator)

        def of_logs(logs: np.ndarray) -> np.ndarray:
            return log_density(np.exp(logs)) + logs

        logs = [np.log(np.maximum(values, 1e-6 * values.mean() + 1e-300)) for values in draws]
        # A range says nothing of a rate's size, and yet it would read the replicates' scatter by factors as a pull
        # upwards. So it is taken as flat in the log, unless the replicates say nothing: then their logs have the
        # range's own variance of 1, and it stays as it is.
        is_range = np.isfinite(bounds).all() and np.ptp(log_density(np.linspace(bounds[0], bounds[1], 12)[1:-1])) < 1e-9
        tilt = max(1 - np.mean([values.var() for values in logs]), 0) if is_range else 0
        centre, spread = population_on_a_grid(
            logs,
            of_logs,
            lambda values: of_logs(values) - tilt * values,
            np.log(np.maximum(bounds, 1e-300)),
            _USUAL_SPREAD,
            count,
            generator,
        )
        return np.clip(np.exp(centre), *bounds), spread

    @functools.cached_property
    def _prior_spread(self) -> np.ndarray:
        """The SD if the prior is normal. It comes from quantiles, because a heavy tail has none."""
        draws = self.prior.sample(4000, Streams(0).generator())
        return np.asarray(np.ptp(np.quantile(draws, [0.16, 0.84], axis=0), axis=0) / 2)
