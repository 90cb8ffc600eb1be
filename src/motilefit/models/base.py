"""What every method expects of a model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import pyabc


class Rate(NamedTuple):
    """A parameter in physical units: `factor` times the model's own `parameter`."""

    parameter: str
    factor: float
    units: str


class Model(ABC):
    """An immutable description of an experiment, which can be simulated.

    A model of your own needs `bounds` and `simulate`. Any other object works too if it has `parameters`,
    `prior` and `simulate`.

    Attributes
    ----------
    bounds : mapping
        The (low, high) of each parameter's uniform prior, in the order of `parameters`.
    units : mapping
        The units of those parameters that have any.
    rates : mapping
        Parameters in physical units, by name. Results include them, and priors may be given for them.
    statistics : sequence
        The statistics, or names from `motilefit.stats`, that methods use by default.
    """

    bounds: Mapping[str, tuple[float, float]] = MappingProxyType({})
    units: Mapping[str, str] = MappingProxyType({})
    rates: Mapping[str, Rate] = MappingProxyType({})
    statistics: Sequence[Any] = ()
    #: What `possible` requires, as it is to be quoted in errors.
    requirement = "all values must be finite"

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(self.bounds)

    @cached_property
    def prior(self) -> "pyabc.DistributionBase":
        """The default prior, as a pyabc distribution."""
        import pyabc

        return pyabc.Distribution(
            {name: pyabc.RV("uniform", low, high - low) for name, (low, high) in self.bounds.items()}
        )

    @abstractmethod
    def simulate(self, parameters: Mapping[str, float], *, seed: int | None = None) -> Any:
        """One data set. All of its randomness must come from `seed`."""

    def possible(self, theta: np.ndarray) -> np.ndarray:
        """Which rows of parameter values can be simulated."""
        return np.isfinite(theta).all(axis=1)

    def design(self) -> dict[str, Any]:
        """The entries of `data.design()` and `data.sizes()` that this model fixes. Data that differ are refused."""
        return {}

    def settings(self) -> dict[str, Any]:
        """What results record of the model, in terms that JSON can hold."""
        return {}

    def checked_batch(self, theta: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The arguments of `simulate_batch`, made safe for a kernel that checks nothing."""
        theta, seeds = np.array(theta, float, order="C"), np.array(seeds, np.uint64)
        self.require_possible(theta)
        if seeds.shape != (len(theta),):
            raise ValueError(f"Expected {len(theta)} seeds, but got an array of shape {seeds.shape}.")
        return theta, seeds

    def require_possible(self, theta: np.ndarray) -> None:
        if theta.ndim != 2 or theta.shape[1] != len(self.parameters):
            raise ValueError(f"Expected rows of {self.parameters}, but got an array of shape {theta.shape}.")
        if not (possible := self.possible(theta)).all():
            values = dict(zip(self.parameters, theta[~possible][0].tolist(), strict=True))
            raise ValueError(f"{type(self).__name__} cannot be run with {values}: {self.requirement}.")


def as_row(values: Mapping[str, float], parameters: Sequence[str], rates: Mapping[str, Rate]) -> np.ndarray:
    """Check named values, given as parameters or as rates, and put them in the order of `parameters`."""
    if not isinstance(values, Mapping) or not all(isinstance(value, Real) for value in values.values()):
        raise TypeError(f"Expected a dict with a number for each of {', '.join(parameters)}, but got {values!r}.")
    given = by_parameter(values, parameters, rates)
    if missing := [name for name in parameters if name not in given]:
        raise ValueError(f"No value was given for {', '.join(missing)}.")
    return np.array([given[name][0] / given[name][1] for name in parameters], float)


def by_parameter(
    given: Mapping[str, Any], parameters: Sequence[str], rates: Mapping[str, Rate]
) -> dict[str, tuple[Any, float]]:
    """File what was given for parameters or their rates under the parameters, each with its rate's factor."""
    found: dict[str, tuple[Any, float]] = {}
    for name, value in given.items():
        if name not in parameters and name not in rates:
            raise ValueError(f"The model has no parameter {name!r}. It has {', '.join([*parameters, *rates])}.")
        parameter, factor, _ = rates.get(name, (name, 1.0, ""))
        if parameter in found:
            raise ValueError(f"{parameter} was given twice, once in physical units. Give one of the two.")
        found[parameter] = (value, factor)
    return found
