"""Normal random effects: each parameter varies between units and replicates independently, on its own scale."""

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ...models.interface import Scale
from ...running.seeds import Streams
from ..information import PriorScale
from ..prior import Prior
from .axis import Axis
from .estimates import IMPLAUSIBLE, Estimates, pool
from .evidence import likelihoods, under_prior
from .grouping import Grouping
from .interface import Population, Populations, Roles
from .unknowns import Unknowns

_MOST_TRIES = 50
#: A rate may be 0 if its 95% interval starts below this share of where it ends.
_NEAR_ZERO = 0.05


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
    is_log = np.array(scales) == "log"
    theta, unsettled = centre.copy(), np.arange(len(centre))
    for _ in range(_MOST_TRIES):
        step = spread[unsettled] * generator.standard_normal((len(unsettled), len(scales)))
        drawn = np.where(is_log, centre[unsettled] * np.exp(step * is_log), centre[unsettled] + step)
        allowed = possible(drawn)
        theta[unsettled[allowed]], unsettled = drawn[allowed], unsettled[~allowed]
    return theta.reshape(population.centre.shape)


class NormalHierarchy:
    """The median unit of each condition has the fit's prior.

    The columns in `shared` are unknowns that have one value in all units, such as a property of the microscope, but
    that each unit was fitted for. What the other parameters owe to them does not average out over units. It moves
    all conditions together, and so it largely cancels when they are compared. Columns that are a `nuisance` are not
    worth a population, and get the units' draws together. Any columns beyond the prior's are positive quantities that
    were derived from the data.
    """

    def __init__(
        self, prior: Prior, scales: Sequence[Scale], shared: Sequence[int] = (), nuisance: Sequence[int] = ()
    ) -> None:
        self.prior, self.scales, self._marginals = prior, scales, PriorScale(prior)
        self.shared, self.nuisance = list(shared), list(nuisance)

    def population(
        self,
        units: Sequence[np.ndarray],
        count: int,
        generator: np.random.Generator,
        replicates: Sequence[object] | None = None,
    ) -> Population:
        found = self.populations(units, Grouping.of([0] * len(units), replicates), count, generator)
        return Population(found.centre[:, 0], found.spread)

    def populations(
        self,
        units: Sequence[np.ndarray],
        grouping: Grouping,
        count: int,
        generator: np.random.Generator,
        roles: Roles | None = None,
    ) -> Populations:
        silent, entangled = roles or np.zeros((2, len(units), len(self.scales)), bool)
        unknown = ~silent & (entangled | np.isin(np.arange(len(self.scales)), self.shared))
        unknowns = Unknowns(units, unknown, self.shared, grouping, count, generator)
        columns = []
        for column in range(len(self.scales)):
            own = [theta[:, column] for theta in units]
            members = np.flatnonzero(~silent[:, column] & ~unknown[:, column] & (column not in self.nuisance))
            found = self._of_members(column, own, members, unknowns, grouping, generator)
            # A condition in which no unit knows the parameter has its units' draws together.
            for condition in np.setdiff1d(grouping.condition, grouping.condition[members]):
                among = (grouping.condition == condition) | (column in self.shared)
                among &= ~silent[:, column] | silent[among, column].all()
                values = unknowns.values(condition, column, np.concatenate(list(itertools.compress(own, among))))
                found.centre[:, condition] = found.matched[:, condition] = values
            columns.append(found)
        together = Populations(*(np.stack(draws, axis=-1) for draws in zip(*columns, strict=True)))
        return self._allowed(together, generator)

    def _allowed(self, found: Populations, generator: np.random.Generator) -> Populations:
        """The parameters were drawn one at a time, and a prior may rule out some of their combinations."""
        count, size = len(found.centre), len(self.prior.bounds)
        allowed = (self.prior.density(found.centre[..., :size].reshape(-1, size)) > 0).reshape(count, -1).all(axis=1)
        rows = np.where(allowed, np.arange(count), generator.choice(np.flatnonzero(allowed | ~allowed.any()), count))
        return Populations(*(draws[rows] for draws in found))

    def _of_members(
        self,
        column: int,
        units: list[np.ndarray],
        members: np.ndarray,
        unknowns: Unknowns,
        grouping: Grouping,
        generator: np.random.Generator,
    ) -> Populations:
        """One column's populations from some of the units. A condition that has none of them is left NaN."""
        centre, matched = np.full((2, len(unknowns.drawn), grouping.condition.max() + 1), np.nan)
        if not len(members):
            return Populations(centre, matched, *np.zeros((2, len(centre))))
        own, draws = grouping.among(members), [units[member] for member in members]
        if column < len(self.prior.bounds):
            found = self._one_parameter(column, draws, members, unknowns, own, generator)
        else:
            logs, slopes = unknowns.taken_from(members, [np.log(values) for values in draws])
            value, error = np.transpose([(values.mean(), values.std()) for values in logs])
            found = pool(Estimates(value, error, slopes), own, IMPLAUSIBLE, unknowns.drawn, generator)
            found = found._replace(centre=np.exp(found.centre), matched=np.exp(found.matched))
        places = list(dict.fromkeys(grouping.condition[members]))
        centre[:, places], matched[:, places] = found.centre, found.matched
        return found._replace(centre=centre, matched=matched)

    def _one_parameter(
        self,
        column: int,
        units: list[np.ndarray],
        members: np.ndarray,
        unknowns: Unknowns,
        grouping: Grouping,
        generator: np.random.Generator,
    ) -> Populations:
        bounds, is_log = self.prior.bounds[column], self.scales[column] == "log"
        low, middle, high = np.transpose([np.quantile(values, [0.025, 0.5, 0.975]) for values in units])
        may_be_zero = bool(bounds[0] <= 0 and (low <= _NEAR_ZERO * high).any())
        axis = Axis.of_rate(middle, (high - low) / 4, may_be_zero=may_be_zero) if is_log else Axis(None)

        def log_density(values: np.ndarray) -> np.ndarray:
            return np.log(np.maximum(self._marginals.marginal_density(column, np.clip(values, *bounds)), 1e-300))

        def unit_prior(places: np.ndarray) -> np.ndarray:
            return log_density(axis.values(places)) + axis.log_stretch(places)

        places, slopes = unknowns.taken_from(members, [axis.places(values) for values in units])
        places = [np.clip(values, *axis.places(bounds)) for values in places]
        from_prior = axis.places(self._prior_draws[:, column])
        prior_sd = np.ptp(np.quantile(from_prior, [0.16, 0.84])) / 2  # from quantiles, because a heavy tail has no SD
        estimates = Estimates(*likelihoods(places, unit_prior, axis.places(bounds)), slopes)
        means = pool(estimates, grouping, IMPLAUSIBLE * (1 if is_log else prior_sd), unknowns.drawn, generator)

        # A range says nothing of a rate's size, and yet it would read the units' scatter by factors as a pull
        # upwards. So it is taken as flat in the log, unless the units say nothing: then it stays as it is.
        is_range = np.isfinite(bounds).all() and np.ptp(log_density(np.linspace(bounds[0], bounds[1], 12)[1:-1])) < 1e-9
        tilt = max(1 - np.mean([each.var() for each in places]) / from_prior.var(), 0) if is_range else 0

        def centre_prior(places: np.ndarray) -> np.ndarray:
            return unit_prior(places) - tilt * axis.log_stretch(places)

        ends = np.where(np.isfinite(bounds), axis.places(bounds), [means.centre.min(), means.centre.max()])
        points = np.union1d(np.quantile(from_prior, np.linspace(0, 1, 101)), ends)
        centre, matched = (
            np.clip(axis.values(np.apply_along_axis(under_prior, 0, draws, centre_prior, points)), *bounds)
            for draws in (means.centre, means.matched)
        )
        return Populations(centre, matched, means.spread, means.scatter)

    @functools.cached_property
    def _prior_draws(self) -> np.ndarray:
        return self.prior.sample(4000, Streams(0).generator())
