"""What the lattice and the walks share: they take parts, and their default priors can widen."""

import contextlib
import copy
import inspect
import math
import pickle
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._jit import is_ours
from ..running.progress import compilation_bar
from ..running.seeds import Streams
from .base import Model, as_row
from .parts.assembly import NO_CALLS, Added, calls_at, packed_values
from .parts.base import Part
from .parts.for_wells import Death
from .parts.hooks import Calls, Hook
from .ranges import Parameter, Range, Ranges, moved_out


class CompiledModel(Model):
    """A model that one of our kernels simulates. Its default prior is ours, and so it may widen."""

    #: The parameters whose bounds the user chose.
    _chosen: frozenset[str]
    #: How many times further out a widened edge lies.
    _widening = 3.0
    #: The points at which the simulator calls on parts.
    _hooks: Mapping[str, Hook]
    _parts: tuple[Added, ...] = ()
    _on_trial = False
    #: Whether the first part is a `Death` that `like` added, because the data showed it.
    _assumed_death = False

    @cached_property
    def bounds(self) -> Mapping[str, Range]:  # type: ignore[override]
        """Each instance has its own, which hides any that a subclass declares. See `_set_bounds`."""
        return {}

    @abstractmethod
    def _kernel_parameters(self) -> Collection[str]:
        """The parameters that the simulation reads."""

    @abstractmethod
    def _widest(self, name: str) -> Range:
        """How far a parameter's default range may widen."""

    @classmethod
    @abstractmethod
    def _restored(cls, settings: Mapping[str, Any], data: Any) -> Self:
        """The model that recorded these `settings`, in the experiment that gave `data`, but without its parts."""

    def _one_batch(self, parameters: Mapping[str, float], seed: int | None, progress: bool) -> Any:
        """The batch of a single draw, from which `simulate` makes its data set."""
        theta = as_row(parameters, self.parameters, self.rates)[None]
        with compilation_bar(show=progress):
            return self.simulate_batch(theta, Streams.from_seed(seed).child("one data set").seeds(1))

    def _set_bounds(self, defaults: Mapping[str, Range], given: Mapping[str, Range]) -> None:
        """A subclass's `bounds` replace the defaults or add to them, and those `given` to the instance come last."""
        name, declared = type(self).__name__, inspect.getattr_static(type(self), "bounds")
        declared = declared if isinstance(declared, Mapping) else {}
        bounds = {**defaults, **declared}
        if unknown := [parameter for parameter in given if parameter not in bounds]:
            raise ValueError(f"bounds has {unknown}, but the parameters are {list(bounds)}.")
        self.__dict__.update(bounds=Ranges({**bounds, **given}), _chosen=frozenset({*declared, *given}))
        if not self.bounds:
            raise TypeError(f"{name} has no parameters. Give the class a dict called bounds.")
        ours = all(is_ours(getattr(type(self), method)) for method in ("simulate", "simulate_batch"))
        if ours and (unread := [p for p in self.parameters if p not in self._kernel_parameters()]):
            raise TypeError(
                f"{name} has bounds for {', '.join(unread)}, which nothing in its simulation reads. To give the "
                "cells a new behaviour, write a part and use model.adding(part)."
            )

    def _changed(self, **state: Any) -> Self:
        """A copy with some other attributes, which has forgotten whatever it worked out from the old ones."""
        model = copy.copy(self)
        for name in vars(self):
            if name != "bounds" and isinstance(inspect.getattr_static(type(self), name, None), cached_property):
                del model.__dict__[name]
        model.__dict__.update(state)
        return model

    def __getstate__(self) -> dict[str, Any]:
        """The parts' statistics are gathered again later, since pickle cannot name a decorated function."""
        return {name: value for name, value in vars(self).items() if name != "statistics"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._gather_statistics()

    def _columns(self, theta: np.ndarray, names: Collection[str]) -> np.ndarray:
        return theta.take(list(map(self.parameters.index, names)), axis=1)

    def widened(self, edges: Collection[tuple[str, str]]) -> Self | None:
        """The model with its default prior moved outwards at these edges, or None if none of them can move."""
        before = self.__dict__["bounds"]
        if type(self).prior is not Model.prior or self.bounds != before:  # a subclass works out a prior of its own
            return None
        bounds = dict(before)
        for name, side in {(self.rates[name].parameter if name in self.rates else name, side) for name, side in edges}:
            if name not in bounds:
                raise ValueError(f"The model has no parameter {name!r}. It has {', '.join(bounds)}.")
            if name not in self._chosen:
                of_part = self._part_parameters().get(name)
                limits = self._widest(name) if of_part is None else of_part.widest or bounds[name]
                bounds[name] = moved_out(bounds[name], side, self._widening, limits)
        return None if bounds == before else self._changed(bounds=Ranges(bounds))

    def adding(self, *parts: Any) -> Self:
        """This model with more `motilefit.parts`, whose parameters and statistics join its own.

        A part of your own is compiled and tried here, so that a fault in it shows before any long work. A part
        with a `death_rate` replaces any `Death` that `like` added.
        """
        model, named = self, (part.parameters_for(self) for part in parts if isinstance(part, Part))
        if self._assumed_death and any("death_rate" in parameters for parameters in named):
            bounds = Ranges({name: pair for name, pair in self.bounds.items() if name != "death_rate"})
            model = self._changed(_parts=self._parts[1:], bounds=bounds, _assumed_death=False)
        for part in parts:
            added = Added.to(model, copy.deepcopy(part), self._hooks)
            model = model._with(added)
            if not is_ours(type(part)):
                model._try(added)
        if "death_rate" in self.bounds and any(
            type(part) is Death for part in parts
        ):  # keep the range that suits the data
            return model._changed(bounds=Ranges({**model.bounds, "death_rate": self.bounds["death_rate"]}))
        return model

    @classmethod
    def _rebuilt(cls, settings: Mapping[str, Any], parts: Collection[Any], data: Any) -> Self:
        model = cls._restored(settings, data)
        bounds = model.bounds  # the parts' too
        for part in parts:
            added = Added.to(model, part, cls._hooks)
            others = {name: pair for name, pair in model.bounds.items() if name not in added.parameters}
            model = model._changed(bounds=Ranges(others))._with(added)
        return model._changed(bounds=bounds)

    def _with(self, added: Added) -> Self:
        new = added.parameters
        if taken := [name for name in new if name in self.parameters or name in self.rates]:
            raise ValueError(
                f"{self.model_name()} already has {', '.join(taken)}, so it cannot take {added.name}. Add each part "
                "once, and give each parameter a name of its own."
            )
        limited = {name: entry.possible for name, entry in new.items() if any(map(math.isfinite, entry.possible))}
        limits = [f"{name} must be from {low:g} to {high:g}" for name, (low, high) in limited.items()]
        scales = {name: entry.scale for name, entry in new.items() if entry.scale}
        model = self._changed(
            _parts=(*self._parts, added),
            bounds=Ranges({**self.__dict__["bounds"], **{name: entry.default for name, entry in new.items()}}),
            requirement="; ".join([self.requirement, *limits]),
            replicate_scales={**self.replicate_scales, **scales},
        )
        # This hides a plain attribute of the class. Where that is a property, it asks the parts itself.
        model.__dict__["units"] = model._with_units(self.units)
        model._gather_statistics()
        return model

    def _gather_statistics(self) -> None:
        declared = inspect.getattr_static(type(self), "statistics")
        if self._parts and isinstance(declared, Collection):
            self.__dict__["statistics"] = self._with_statistics(declared)

    def _with_statistics(self, statistics: Collection[Any]) -> tuple[Any, ...]:
        entries = [*statistics]
        for own in (added.part.statistics for added in self._parts):
            entries += [own] if isinstance(own, str) or callable(own) else own
        return tuple({getattr(entry, "name", entry): entry for entry in entries}.values())

    def _with_units(self, units: Mapping[str, str]) -> dict[str, str]:
        return {**units, **{name: entry.units for name, entry in self._part_parameters().items() if entry.units}}

    def _part_parameters(self) -> dict[str, Parameter]:
        return {name: entry for added in self._parts for name, entry in added.parameters.items()}

    def _try(self, added: Added) -> None:
        """Simulate the middle of the prior twice, with every index checked."""
        middle, seeds = np.array([[sum(self.bounds[name]) / 2 for name in self.parameters]]), Streams(0).seeds(1)
        trial = self._changed(_on_trial=True)
        with compilation_bar(show=True):
            first, second = (list(trial.simulate_batch(middle, seeds).replicates()) for _ in range(2))
        if pickle.dumps(first) != pickle.dumps(second):
            raise ValueError(
                f"{added.name} gave two results for one seed. Take its random numbers from the `random` of what its "
                "method is given, as in cells.random.normal(), and not from NumPy."
            )

    @abstractmethod
    def simulate_batch(self, theta: np.ndarray, seeds: np.ndarray) -> Any:
        """One data set for each row of parameters and each random 64-bit seed."""

    def _calls(self, hook: str) -> Calls:
        """Addresses hold in one process only, so a model never keeps them."""
        return calls_at(hook, self._parts, checked=self._on_trial) if self._parts else NO_CALLS

    def _values(self, theta: np.ndarray) -> np.ndarray:
        return (
            packed_values(self._parts, theta, self.parameters) if self._parts else np.empty((len(theta), 0), np.uint8)
        )

    @contextlib.contextmanager
    def _naming_parts(self) -> Iterator[None]:
        """Compiled code leaves no traceback, so an error in it must say where to look."""
        try:
            yield
        except Exception as error:
            if not self._parts:
                raise
            raise ValueError(f"A simulation of {self.model_name()} raised {type(error).__name__}: {error}.") from error

    def possible(self, theta: np.ndarray) -> np.ndarray:
        finite = super().possible(theta)
        return finite & self._within_limits(theta, self._part_parameters()) if self._parts else finite

    def _within_limits(self, theta: np.ndarray, parameters: Mapping[str, Parameter]) -> np.ndarray:
        low, high = np.reshape([parameter.possible for parameter in parameters.values()], (-1, 2)).T
        values = self._columns(theta, parameters)
        return np.asarray(((low <= values) & (values <= high)).all(axis=1))

    def model_name(self) -> str:
        return " + ".join([type(self).__name__, *(added.name for added in self._parts)])

    def settings(self) -> dict[str, Any]:
        own = [type(entry).__name__ for entry in (self, *(a.part for a in self._parts)) if not is_ours(type(entry))]
        prior = {"bounds": dict(self.bounds), "chosen bounds": sorted(self._chosen)}
        return {**self.design(), **prior, **CompiledModel.assumptions(self), "own code": own}

    def assumptions(self) -> dict[str, Any]:
        parts = [{"name": added.name, "options": added.options} for added in self._parts]
        return {"parts": parts} if parts else {}
