"""Priors in the forms that users give them, turned into one form that works on arrays."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import scipy.stats

from .._work import Streams, borrowed_global_state
from ..models.base import Model, by_parameter

_CHUNK = 50_000
_PROBE = 2000
#: A prior may put this much of its mass on impossible values, as a log-normal's tail does. It is cut off.
_MOST_IMPOSSIBLE = 0.01


class _Independent(NamedTuple):
    """One SciPy distribution for each parameter, in units that are `factors` times the model's."""

    marginals: Sequence[Any]
    factors: np.ndarray

    def bounds(self) -> np.ndarray:
        return np.array([marginal.support() for marginal in self.marginals], float) / self.factors[:, None]

    def draw(self, count: int, box: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        uniform, edges = generator.random((count, len(box))), box * self.factors[:, None]
        for column, marginal in enumerate(self.marginals):
            low, high = marginal.cdf(edges[column])
            uniform[:, column] = marginal.ppf(low + (high - low) * uniform[:, column])
        return uniform / self.factors

    def density(self, theta: np.ndarray) -> np.ndarray:
        columns = zip(self.marginals, (theta * self.factors).T, strict=True)
        return np.prod([marginal.pdf(values) for marginal, values in columns], axis=0)


class _Joint(NamedTuple):
    """Any pyabc distribution. It is asked about one point at a time."""

    distribution: Any
    keys: Sequence[str]
    factors: np.ndarray

    def bounds(self) -> np.ndarray:
        # All that can be known is where draws fall, and that the density ends at some point beyond them.
        theta = self._unrestricted(_PROBE, Streams(0).generator())
        edges = np.column_stack([theta.min(axis=0), theta.max(axis=0)])
        for column in range(len(edges)):
            width = np.ptp(edges[column])
            for side, start in enumerate((theta[:, column].argmin(), theta[:, column].argmax())):
                step = np.eye(len(edges))[column] * (2 * side - 1) * width
                edges[column, side] = self._last_possible(theta[start], step)[column]
        return edges

    def _last_possible(self, point: np.ndarray, step: np.ndarray) -> np.ndarray:
        if self.density((point + step)[None])[0] > 0:
            return np.copysign(np.inf, step)
        for _ in range(40):
            step = step / 2
            point = point + step * (self.density((point + step)[None])[0] > 0)
        return point

    def draw(self, count: int, box: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        """Up to `count` draws, of which those in the box are spread as the prior is."""
        probe = self._unrestricted(min(count, 200), generator)
        if _inside(probe, box).mean() > 0.1 or not np.isfinite(box).all():
            return np.vstack([probe, self._unrestricted(count - len(probe), generator)])
        # Few draws would land in so small a box, and the density changes little across it.
        theta = generator.uniform(box[:, 0], box[:, 1], size=(max(count, _PROBE), len(box)))
        density = self.density(theta)
        return theta[generator.random(len(theta)) * density.max() < density]

    def density(self, theta: np.ndarray) -> np.ndarray:
        from pyabc import Parameter

        points = (Parameter(dict(zip(self.keys, row, strict=True))) for row in (theta * self.factors).tolist())
        return np.array([self.distribution.pdf(point) for point in points], float)

    def _unrestricted(self, count: int, generator: np.random.Generator) -> np.ndarray:
        with borrowed_global_state(generator):
            points = [self.distribution.rvs() for _ in range(count)]
        return np.array([[p[key] for key in self.keys] for p in points]).reshape(-1, len(self.keys)) / self.factors


@dataclass(frozen=True, eq=False)
class Prior:
    """A prior over rows of a model's parameters, cut to a box and to what the model can simulate."""

    source: _Independent | _Joint
    bounds: np.ndarray
    possible: Callable[[np.ndarray], np.ndarray]
    description: dict[str, str]

    def within(self, box: np.ndarray) -> "Prior":
        return dataclasses.replace(self, bounds=np.clip(box, self.bounds[:, :1], self.bounds[:, 1:]))

    def contains(self, theta: np.ndarray) -> np.ndarray:
        return _inside(theta, self.bounds) & self.possible(theta)

    def sample(self, count: int, generator: np.random.Generator) -> np.ndarray:
        theta, filled, failures = np.empty((count, len(self.bounds))), 0, 0
        while filled < count:
            drawn = self.source.draw(min(_CHUNK, max(count - filled, 20)), self.bounds, generator)
            kept = drawn[self.contains(drawn)][: count - filled]
            theta[filled : filled + len(kept)] = kept
            filled, failures = filled + len(kept), 0 if len(kept) else failures + 1
            if failures == 100:
                raise ValueError(f"The prior has no mass within {self.bounds.tolist()}.")
        return theta

    def density(self, theta: np.ndarray) -> np.ndarray:
        """Up to a constant."""
        density, inside = np.zeros(len(theta)), self.contains(theta)
        density[inside] = self.source.density(theta[inside])
        return density

    @property
    def fills_its_bounds(self) -> bool:
        """Whether `bounds` alone tells which values are allowed."""
        corners = np.where(Streams(0).generator().random((256, len(self.bounds))) < 0.5, *self.bounds.T)
        return isinstance(self.source, _Independent) and bool(self.possible(np.clip(corners, -1e300, 1e300)).all())


def prior_of(model: Any, given: Any = None) -> Prior:
    """The model's prior, with what the user gave in place of all or part of it."""
    parameters, rates = tuple(model.parameters), getattr(model, "rates", {})
    if given is None or isinstance(given, Mapping):
        entries = by_parameter(given or {}, parameters, rates)
        if len(entries) < len(parameters):
            default = _default_of(model)
            if entries and not isinstance(default, Mapping):
                raise ValueError(f"The model's prior is joint, so prior must cover all of {parameters}.")
            given = _fill_in(given or {}, default, entries) if isinstance(default, Mapping) else default
    prior = read_prior(given, parameters, rates)
    if not callable(getattr(model, "possible", None)):
        return prior
    return _cut_to_model(prior, model)


def read_prior(given: Any, parameters: Sequence[str], rates: Mapping[str, Any]) -> Prior:
    """A mapping of ranges or distributions, or a pyabc distribution, for parameters or their rates."""
    if not isinstance(given, Mapping) and not (hasattr(given, "rvs") and hasattr(given, "pdf")):
        raise TypeError(
            f'prior must be a dict such as {{"diffusivity": (0, 1000)}} or a pyabc distribution, but it is {given!r}.'
        )
    if isinstance(given, Mapping):
        keys = list(given)
    else:
        with borrowed_global_state(Streams(0).generator()):
            point = given.rvs()
        keys = list(point) if isinstance(point, Mapping) else []
    found = by_parameter({key: key for key in keys}, parameters, rates)
    if missing := [name for name in parameters if name not in found]:
        raise ValueError(f"The prior says nothing about {', '.join(missing)}.")
    keys, factors = [found[name][0] for name in parameters], np.array([found[name][1] for name in parameters])
    source: _Independent | _Joint = _Joint(given, keys, factors)
    description = {"joint": type(given).__name__}
    if isinstance(given, Mapping):
        marginals = [_marginal(key, given[key]) for key in keys]
        if all(marginals) and not _overrides_pyabc(given):
            source = _Independent(marginals, factors)
            description = {key: _describe(marginal) for key, marginal in zip(keys, marginals, strict=True)}
        elif not hasattr(given, "pdf"):
            from pyabc import Distribution

            source = _Joint(
                Distribution({k: m or given[k] for k, m in zip(keys, marginals, strict=True)}), keys, factors
            )
    return Prior(source, source.bounds(), _anything, description)


def _default_of(model: Any) -> Any:
    # `bounds` says the same as the base class's prior, without the seconds that importing pyabc takes.
    plain = getattr(type(model), "prior", None) is Model.prior and "prior" not in vars(model)
    return model.bounds if plain else model.prior


def _fill_in(given: Mapping[str, Any], default: Mapping[str, Any], covered: Mapping[str, Any]) -> Any:
    return {**{key: value for key, value in default.items() if key not in covered}, **given} if given else default


def _overrides_pyabc(given: Any) -> bool:
    """A subclass of pyabc's Distribution may add a constraint that its marginals do not show."""
    return any(
        not getattr(given, name).__module__.startswith("pyabc.") for name in ("rvs", "pdf") if hasattr(given, name)
    )


def _marginal(name: str, entry: Any) -> Any:
    """A frozen SciPy distribution, or None for a random variable that is not one."""
    if isinstance(entry, tuple | list | np.ndarray) and len(entry) == 2 and all(isinstance(x, Real) for x in entry):
        if not -np.inf < entry[0] < entry[1] < np.inf:
            raise ValueError(f"The prior of {name} is {entry}, but a range must be finite and have low < high.")
        return scipy.stats.uniform(entry[0], entry[1] - entry[0])
    frozen = getattr(entry, "distribution", entry)
    if isinstance(getattr(frozen, "dist", None), scipy.stats.rv_continuous):
        if np.isnan(frozen.support()).any():
            raise ValueError(f"The prior of {name}, {_describe(frozen)}, has invalid arguments.")
        return frozen
    if hasattr(frozen, "rvs") and hasattr(frozen, "pdf") and not hasattr(frozen, "dist"):
        return None
    raise ValueError(
        f"The prior of {name} is {entry!r}, but it must be a (low, high) range or a continuous distribution, "
        "such as scipy.stats.lognorm(1, scale=200). To hold a parameter still, give it a narrow range."
    )


def _describe(marginal: Any) -> str:
    arguments = [*map(str, marginal.args), *(f"{key}={value}" for key, value in marginal.kwds.items())]
    return f"{marginal.dist.name}({', '.join(arguments)})"


def _cut_to_model(prior: Prior, model: Any) -> Prior:
    theta = prior.sample(_PROBE, Streams(0).generator())
    impossible = ~model.possible(theta)
    if impossible.mean() > _MOST_IMPOSSIBLE:
        example = dict(zip(model.parameters, theta[impossible][0].tolist(), strict=True))
        raise ValueError(
            f"{impossible.mean():.0%} of the prior is impossible, such as {example}: "
            f"{getattr(model, 'requirement', 'the model rules it out')}."
        )
    return dataclasses.replace(prior, possible=model.possible)


def _inside(theta: np.ndarray, box: np.ndarray) -> np.ndarray:
    return np.asarray(((theta >= box[:, 0]) & (theta <= box[:, 1])).all(axis=1))


def _anything(theta: np.ndarray) -> np.ndarray:
    return np.ones(len(theta), bool)
