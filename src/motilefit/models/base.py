"""The base class of models, and the forms in which users give values for their parameters."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from numbers import Real
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..data.assay import Assay
from ..data.curves.curves import Curves
from ..data.plain import as_batch
from .interface import Likelihood, ModelInterface, Rate, Scale

if TYPE_CHECKING:
    import pyabc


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
    replicate_scales : mapping
        "log" or "linear" for any parameter: whether replicates differ in it by factors or by differences. By
        default it is "linear" if the prior reaches below 0, and otherwise "log".
    statistics : sequence
        The statistics, or names from `motilefit.stats`, that methods use by default.

    Examples
    --------
    >>> class Noisy(Model):
    ...     bounds = {"mean": (0, 10)}
    ...     statistics = (np.mean,)
    ...     def simulate(self, parameters, *, seed=None):
    ...         return np.random.default_rng(seed).normal(parameters["mean"], 1, size=20)
    >>> Noisy().parameters
    ('mean',)
    """

    bounds: Mapping[str, tuple[float, float]] = MappingProxyType({})
    units: Mapping[str, str] = MappingProxyType({})
    rates: Mapping[str, Rate] = MappingProxyType({})
    replicate_scales: Mapping[str, Scale] = MappingProxyType({})
    statistics: Sequence[Any] = ()
    #: See `ModelInterface` for these four.
    usual_parts: Sequence[str] = ()
    nuisance: Sequence[str] = ()
    shared: Sequence[str] = ()
    derived: Mapping[str, str] = MappingProxyType({})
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

    @cached_property
    def thread_safe(self) -> bool:
        """Whether the model has a `simulate_batch` of its own, which must then be safe on threads.

        A subclass that changes `simulate` alone must not be bypassed through the `simulate_batch` that it inherits.
        """
        return _has_own_batches(type(self))

    @cached_property
    def largest_batch(self) -> int:
        """How many draws `simulate_batch` can be given while its arrays stay small."""
        return 1000

    def model_name(self) -> str:
        return type(self).__name__

    def batches(self, theta: np.ndarray, seeds: np.ndarray) -> list[Any]:
        """A data set for each row of parameters and its seed, from `simulate_batch` if the model has one."""
        if self.thread_safe:
            return [self.simulate_batch(theta, seeds)]  # type: ignore[attr-defined]
        points = (dict(zip(self.parameters, row, strict=True)) for row in theta.tolist())
        data = (self.simulate(point, seed=seed) for point, seed in zip(points, seeds.tolist(), strict=True))
        # Plain data are copied at once, since a model may fill the same arrays in its next simulation.
        return [as_batch(deepcopy(one) if isinstance(one, np.ndarray | list | tuple | dict) else one) for one in data]

    def likelihood(self) -> Likelihood | None:
        """That of the one well which the model mirrors, if it is known. Most models can only be simulated."""
        return None

    def possible(self, theta: np.ndarray) -> np.ndarray:
        """Which rows of parameter values can be simulated."""
        return np.isfinite(theta).all(axis=1)

    def design(self) -> dict[str, Any]:
        """The entries of `data.design()` and `data.sizes()` that this model fixes. Data that differ are refused."""
        return {}

    def settings(self) -> dict[str, Any]:
        """What results record of the model, in terms that JSON can hold."""
        return {}

    def assumptions(self) -> dict[str, Any]:
        """The entries of `settings` that give the parameters their meaning. A posterior holds only under these."""
        return {}

    def for_data(self, data: Any) -> Self | None:
        """This model in the experiment that gave `data`. By default it is `like(data)`, if the class has that."""
        return self.like(data) if hasattr(self, "like") else None

    def adding(self, *parts: Any) -> Self:
        """This model with more `motilefit.parts`, whose parameters and statistics join its own."""
        raise TypeError(
            f"Parts can be added to ExclusionProcess and to walks, whose simulators call on them, but not to "
            f"{self.model_name()}. Write the behaviour into its simulate."
        )

    def parts_to_try(self, data: Any) -> Sequence[Any]:
        """The parts that `find_model` weighs for these data by default. The model has none of them yet."""
        return ()

    def fixing(self, **values: float) -> "Model":
        """This model with some parameters, or their rates, held at given values. It no longer has them to fit.

        Examples
        --------
        >>> import motilefit as mf
        >>> mf.ExclusionProcess().fixing(proliferation_rate=0).parameters
        ('p_move',)
        """
        from .fixed import FixedModel  # which is a Model, and so imports this module

        return FixedModel(self, values) if values else self

    def replicates_vary(self, data: Any) -> bool:
        """Whether a fit should give each replicate of `data` parameters of its own. By default, wells get them."""
        return isinstance(data, Assay | Curves)

    def widened(self, edges: Collection[tuple[str, str]]) -> Self | None:
        """The model with its default prior moved outwards at these edges. Bounds that a user chose never move."""
        return None

    def checked_batch(self, theta: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The arguments of `simulate_batch`, made safe for a kernel that checks nothing."""
        theta, seeds = np.array(theta, float, order="C"), np.array(seeds, np.uint64)
        self.require_possible(theta)
        if seeds.shape != (len(theta),):
            raise ValueError(f"Expected {len(theta)} seeds, but got an array of shape {seeds.shape}.")
        return theta, seeds

    def require_rows(self, theta: np.ndarray) -> None:
        if theta.ndim != 2 or theta.shape[1] != len(self.parameters):
            raise ValueError(f"Expected rows of {self.parameters}, but got an array of shape {theta.shape}.")

    def require_possible(self, theta: np.ndarray) -> None:
        self.require_rows(theta)
        if not (possible := self.possible(theta)).all():
            values = dict(zip(self.parameters, theta[~possible][0].tolist(), strict=True))
            raise ValueError(f"{self.model_name()} cannot be run with {values}: {self.requirement}.")


class _Adapted(Model):
    """Any object with `parameters`, `prior` and `simulate`, and with whatever else of `Model` it happens to have."""

    def __init__(self, source: Any) -> None:
        self.source = source
        self.thread_safe = _has_own_batches(type(source))
        for name in (*vars(ModelInterface), "simulate_batch", "like"):
            if not name.startswith("_") and name != "parameters" and hasattr(source, name):
                setattr(self, name, getattr(source, name))

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(self.source.parameters)

    def model_name(self) -> str:
        return type(self.source).__name__

    def simulate(self, parameters: Mapping[str, float], *, seed: int | None = None) -> Any:
        return self.source.simulate(parameters, seed=seed)


def as_model(model: Any) -> ModelInterface:
    """What a user gave as a model, with defaults for whatever it leaves out."""
    if isinstance(model, type) or not all(hasattr(model, name) for name in ("parameters", "simulate")):
        raise TypeError(
            f"Expected a model, such as ExclusionProcess.like(observed), but got {model!r:.80}. A model is "
            "an object with parameters, prior and simulate."
        )
    return model if isinstance(model, Model) else _Adapted(model)


def _has_own_batches(kind: type) -> bool:
    for owner in kind.__mro__:
        if "simulate_batch" in vars(owner) or "simulate" in vars(owner):
            return "simulate_batch" in vars(owner)
    return False


def as_row(values: Mapping[str, float], parameters: Sequence[str], rates: Mapping[str, Rate]) -> np.ndarray:
    """Check named values, given as parameters or as rates, and put them in the order of `parameters`."""
    if not isinstance(values, Mapping) or not all(isinstance(value, Real) for value in values.values()):
        raise TypeError(f"Expected a dict with a number for each of {', '.join(parameters)}, but got {values!r}.")
    given = by_parameter(values, parameters, rates)
    if missing := [name for name in parameters if name not in given]:
        raise ValueError(f"No value was given for {', '.join(missing)}.")
    return np.array([given[name][0] / given[name][1] for name in parameters], float)


def reported_rates(parameters: Sequence[str], rates: Mapping[str, Rate], units: Mapping[str, str]) -> dict[str, Rate]:
    """Each parameter in turn, by the name under which it is reported: that of its rate, if it has one."""
    physical = {rate.parameter: (name, rate) for name, rate in rates.items()}
    return dict(physical.get(name, (name, Rate(name, 1.0, units.get(name, "1")))) for name in parameters)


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
