"""Priors in the forms that users give them, turned into one form that works on arrays."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..models.base import Model, as_model, by_parameter
from ..models.interface import ModelInterface
from ..running.seeds import Streams, borrowed_global_state
from .estimator.support import Support
from .prior_forms import PROBE, Independent, Joint, LogRange, Range, as_marginal, inside_box
from .prior_record import Record, in_words, record_of

PRIOR_DRAWS = 1000
_CHUNK = 50_000
#: A prior may put this much of its mass on impossible values, as a log-normal's tail does. It is cut off.
_MOST_IMPOSSIBLE = 0.01


@dataclass(frozen=True, eq=False)
class Prior:
    """A prior over rows of a model's parameters, cut to a box and to what the model can simulate."""

    source: Independent | Joint
    bounds: np.ndarray
    possible: Callable[[np.ndarray], np.ndarray]
    description: Record

    def __str__(self) -> str:
        return in_words(self.description)

    def within(self, box: np.ndarray) -> "Prior":
        return dataclasses.replace(self, bounds=np.clip(box, self.bounds[:, :1], self.bounds[:, 1:]))

    def contains(self, theta: np.ndarray) -> np.ndarray:
        return inside_box(theta, self.bounds) & self.possible(theta)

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

    def recorded_draws(self, streams: Streams) -> np.ndarray:
        """The draws that a result keeps, and against which its posterior is judged."""
        return self.sample(PRIOR_DRAWS, streams.child("prior").generator())

    def middle(self) -> np.ndarray:
        """A typical draw, at which any statistic should be defined."""
        theta = self.sample(101, Streams(0).generator())
        return theta[abs(theta.argsort(axis=0).argsort(axis=0) - 50).sum(axis=1).argmin()]

    def density(self, theta: np.ndarray) -> np.ndarray:
        """Up to a constant."""
        density, inside = np.zeros(len(theta)), self.contains(theta)
        density[inside] = self.source.density(theta[inside])
        return density

    @property
    def support(self) -> Support:
        return Support(self.bounds, lambda theta: self.density(theta) > 0)

    @property
    def fills_its_bounds(self) -> bool:
        """Whether `bounds` alone tells which values are allowed."""
        corners = np.where(Streams(0).generator().random((256, len(self.bounds))) < 0.5, *self.bounds.T)
        return isinstance(self.source, Independent) and bool(self.possible(np.clip(corners, -1e300, 1e300)).all())


def prior_of(model: ModelInterface, given: Any = None) -> Prior:
    """The model's prior, with what the user gave in place of all or part of it."""
    model = as_model(model)
    parameters, rates = model.parameters, model.rates
    if given is None or isinstance(given, Mapping):
        entries = by_parameter(given or {}, parameters, rates)
        if len(entries) < len(parameters):
            default = _default_of(model)
            if entries and not isinstance(default, Mapping):
                raise ValueError(f"The model's prior is joint, so prior must cover all of {parameters}.")
            given = _fill_in(given or {}, default, entries) if isinstance(default, Mapping) else default
    return _cut_to_model(read_prior(given, parameters, rates), model)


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
    source: Independent | Joint = Joint(given, keys, factors)
    description: Record = {"joint": type(given).__name__}
    if isinstance(given, Mapping):
        marginals = [as_marginal(key, given[key]) for key in keys]
        if all(marginals) and not _overrides_pyabc(given):
            description = {key: record_of(marginal) for key, marginal in zip(keys, marginals, strict=True)}
            source = Independent(list(map(_quickest_form, marginals, description.values())), factors)
        elif not hasattr(given, "pdf"):
            from pyabc import Distribution

            source = Joint(
                Distribution({k: m or given[k] for k, m in zip(keys, marginals, strict=True)}), keys, factors
            )
    return Prior(source, source.bounds(), _anything, description)


def _quickest_form(marginal: Any, record: Record) -> Any:
    """Samplers ask for quantiles at every step, and SciPy's would cost as much as solving a model of curves."""
    if record.get("distribution") == "uniform":
        return Range(record["loc"], record["scale"])
    if record.get("distribution") == "loguniform" and record["loc"] == 0:
        return LogRange(*marginal.support())
    return marginal


def _default_of(model: ModelInterface) -> Any:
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


def _cut_to_model(prior: Prior, model: ModelInterface) -> Prior:
    theta = prior.sample(PROBE, Streams(0).generator())
    impossible = ~model.possible(theta)
    if impossible.mean() > _MOST_IMPOSSIBLE:
        example = dict(zip(model.parameters, theta[impossible][0].tolist(), strict=True))
        raise ValueError(f"{impossible.mean():.0%} of the prior is impossible, such as {example}: {model.requirement}.")
    return dataclasses.replace(prior, possible=model.possible)


def _anything(theta: np.ndarray) -> np.ndarray:
    return np.ones(len(theta), bool)
