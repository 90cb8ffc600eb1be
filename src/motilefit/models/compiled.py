"""What the lattice and the walks share: they are cells, in an experiment that can be exchanged for another."""

import copy
import inspect
from abc import abstractmethod
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from .base import Model
from .ranges import Range, Ranges, moved_out


class CompiledModel(Model):
    """A model that one of our kernels simulates. Its default prior is ours, and so it may widen."""

    #: The parameters whose bounds the user chose.
    _chosen: frozenset[str]
    #: How many times further out a widened edge lies.
    _widening = 3.0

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
        """The model that recorded these `settings`, in the experiment that gave `data`."""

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

    def _columns(self, theta: np.ndarray, names: Collection[str]) -> np.ndarray:
        return theta.take([self.parameters.index(name) for name in names], axis=1)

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
                bounds[name] = moved_out(bounds[name], side, self._widening, self._widest(name))
        return None if bounds == before else self._changed(bounds=Ranges(bounds))

    def settings(self) -> dict[str, Any]:
        own = [] if is_ours(type(self)) else [type(self).__name__]
        return {**self.design(), "bounds": dict(self.bounds), "chosen bounds": sorted(self._chosen), "own code": own}


def is_ours(code: Any) -> bool:
    """Whether a class or function is motilefit's, and not a user's."""
    return str(code.__module__).startswith("motilefit.")
