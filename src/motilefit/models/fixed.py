"""Any model, with some of its parameters held at given values."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from .base import Model, by_parameter, reported_rates
from .interface import Likelihood, ModelInterface, Rate
from .ranges import Ranges


class FixedModel(Model):
    """What `fixing` returns. It has the other attributes of the model that it was made from.

    Values are kept in physical units, so they hold when the model moves to other data or takes a shorter step.
    """

    def __init__(self, whole: Any, values: Mapping[str, float]) -> None:
        given = by_parameter(values, whole.parameters, whole.rates)
        for name, value in values.items():
            if not isinstance(value, Real) or not math.isfinite(value):
                raise ValueError(f"{name} must be fixed at a finite number, but it is {value!r}.")
        if len(given) == len(whole.parameters):
            raise ValueError(f"That fixes all of {', '.join(given)}, and leaves nothing to fit. Use simulate instead.")
        fixed = {}
        for name, rate in reported_rates(whole.parameters, whole.rates, whole.units).items():
            if rate.parameter in given:
                value, factor = given[rate.parameter]
                fixed[name] = float(value) * (rate.factor / factor)
        self._set(_widened_to_hold(whole, fixed), fixed)
        if self.bounds:
            ends = np.array(list(self.bounds.values())).T
            if not self.possible(np.vstack([ends, ends.mean(axis=0)])).any():
                raise ValueError(f"{whole.model_name()} cannot be run with {dict(values)}: {whole.requirement}.")

    def _set(self, whole: Any, fixed: Mapping[str, float]) -> Self:
        held = {_rate(whole, name).parameter: value / _rate(whole, name).factor for name, value in fixed.items()}

        def free(entries: Mapping[str, Any]) -> dict[str, Any]:
            return {name: entry for name, entry in entries.items() if name not in held}

        self.__dict__.update(
            _whole=whole,
            _fixed=dict(fixed),
            _held=held,
            bounds=Ranges(free(whole.bounds)),
            units=free(whole.units),
            replicate_scales=free(whole.replicate_scales),
            nuisance=tuple(name for name in whole.nuisance if name not in held),
            shared=tuple(name for name in whole.shared if name not in held),
            derived=dict(whole.derived),
            rates={name: rate for name, rate in whole.rates.items() if rate.parameter not in held},
            **{name: getattr(whole, name) for name in ("requirement", "thread_safe", "largest_batch", "usual_parts")},
        )
        return self

    def _around(self, whole: Any) -> Self | None:
        return None if whole is None else type(self).__new__(type(self))._set(whole, self._fixed)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "like":  # `like` would start afresh, with nothing fixed
            raise AttributeError(name)
        return getattr(self._whole, name)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"A model cannot be changed. Make a new one to set {name}.")

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(name for name in self._whole.parameters if name not in self._held)

    @property
    def statistics(self) -> Sequence[Any]:  # type: ignore[override]
        return self._whole.statistics

    @cached_property
    def prior(self) -> Any:
        """The default prior of the parameters that are left."""
        import pyabc

        prior = self._whole.prior
        if type(prior) not in (dict, pyabc.Distribution):
            raise ValueError(
                f"The prior of {self._whole.model_name()} is joint, so it does not say what the prior is once "
                f"{', '.join(self._fixed)} is fixed. Pass prior= for all of {', '.join(self.parameters)}."
            )
        free = {name: entry for name, entry in prior.items() if _rate(self._whole, name).parameter not in self._held}
        return type(prior)(free)

    def _completed(self, theta: np.ndarray) -> np.ndarray:
        theta = np.asarray(theta, float)
        self.require_rows(theta)
        columns = dict(zip(self.parameters, theta.T, strict=True))
        columns |= {name: np.full(len(theta), value) for name, value in self._held.items()}
        return np.column_stack([columns[name] for name in self._whole.parameters])

    def simulate(self, parameters: Mapping[str, float], *, seed: int | None = None, **options: Any) -> Any:
        self._require_free(parameters)
        return self._whole.simulate({**parameters, **self._held}, seed=seed, **options)

    def simulate_batch(self, theta: np.ndarray, seeds: np.ndarray) -> Any:
        return self._whole.simulate_batch(self._completed(theta), seeds)

    def batches(self, theta: np.ndarray, seeds: np.ndarray) -> list[Any]:
        return self._whole.batches(self._completed(theta), seeds)

    def likelihood(self) -> Likelihood | None:
        if (whole := self._whole.likelihood()) is None:
            return None
        return whole._replace(
            log_density=lambda theta: whole.log_density(self._completed(theta)),
            derive=lambda theta, generator: whole.derive(self._completed(theta), generator),
        )

    def possible(self, theta: np.ndarray) -> np.ndarray:
        return self._whole.possible(self._completed(theta))

    def fixing(self, **values: float) -> Model:
        self._require_free(values)
        return FixedModel(self._whole, self._fixed | values)

    def adding(self, *parts: Any) -> Any:
        return self._around(self._whole.adding(*parts))

    def parts_to_try(self, data: Any) -> Sequence[Any]:
        return self._whole.parts_to_try(data)

    def for_data(self, data: Any) -> Self | None:
        return self._around(self._whole.for_data(data))

    def widened(self, edges: Collection[tuple[str, str]]) -> Self | None:
        free = [(name, side) for name, side in edges if _rate(self._whole, name).parameter not in self._held]
        return self._around(self._whole.widened(free))

    def replicates_vary(self, data: Any) -> bool:
        return self._whole.replicates_vary(data)

    def model_name(self) -> str:
        return f"{self._whole.model_name()} ({self._listed()})"

    def _listed(self) -> str:
        return ", ".join(f"{name}={value:g}" for name, value in self._fixed.items())

    def design(self) -> dict[str, Any]:
        return self._whole.design()

    def settings(self) -> dict[str, Any]:
        units = {name: _rate(self._whole, name).units or self._whole.units.get(name, "") for name in self._fixed}
        return {**self._whole.settings(), "fixed": dict(self._fixed), "fixed units": units}

    def assumptions(self) -> dict[str, Any]:
        return {**self._whole.assumptions(), "fixed": dict(self._fixed)}

    def _require_free(self, names: Collection[str]) -> None:
        if held := [name for name in names if _rate(self._whole, name).parameter in self._held]:
            raise ValueError(f"{', '.join(held)} is already fixed in {self.model_name()}. Leave it out.")

    def __repr__(self) -> str:
        return f"{self._whole!r}.fixing({self._listed()})"


def _rate(model: ModelInterface, name: str) -> Rate:
    """A parameter counts as a rate of itself."""
    return model.rates.get(name, Rate(name, 1.0, ""))


def _widened_to_hold(model: ModelInterface, fixed: Mapping[str, float]) -> ModelInterface:
    """A rate above the default prior may need a shorter step, which widening gives."""
    rates = {name: _rate(model, name) for name in fixed if name in model.rates and model.bounds}
    above = [
        rate.parameter for name, rate in rates.items() if fixed[name] / rate.factor > model.bounds[rate.parameter][1]
    ]
    wider = model.widened([(parameter, "upper") for parameter in above]) if above else None
    return model if wider is None else _widened_to_hold(wider, fixed)
