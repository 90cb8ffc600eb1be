"""Compile the parts of a model, and lay them out as the kernels read them.

Each effect is compiled alone, and a kernel calls it by its address. So adding a part recompiles nothing else.
"""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numba
import numpy as np

from ..._checks import number_from_zero, whole_number
from ..._jit import address_of, is_ours, kernel
from ..ranges import Parameter, checked_range
from .hooks import HOOKS, WALK_HOOKS, WELL_HOOKS, Calls, Hook, own_values
from .interface import PartInterface
from .random_numbers import many_normals


class Added(NamedTuple):
    """A part of one model. The ranges that it gave when it was added stay, whatever data the model moves to."""

    name: str
    part: PartInterface
    parameters: dict[str, Parameter]
    options: dict[str, Any]

    @classmethod
    def to(cls, model: Any, part: Any, hooks: Mapping[str, Hook]) -> "Added":
        """Check that a part suits a model whose simulator has these hooks."""
        if isinstance(part, type) or not isinstance(part, PartInterface):
            raise TypeError(f"adding takes parts, such as mf.parts.Death() with its brackets, but got {part!r:.80}.")
        name, effects = type(part).__name__, part.effects()
        if not effects:
            raise TypeError(f"{name} does nothing. Give it one of the methods {', '.join(hooks)}.")
        if foreign := [effect for effect in effects if effect not in hooks]:
            suited = "wells" if foreign[0] in WELL_HOOKS else "walks" if foreign[0] in WALK_HOOKS else "another model"
            raise TypeError(
                f"{name} is a part for {suited}, as it has {foreign[0]}, so it cannot be added to "
                f"{model.model_name()}. That model's parts have {', '.join(hooks)}."
            )
        whole_number(part.memory, f"{name}.memory", least=0, most=1000)
        number_from_zero(part.reach, f"{name}.reach")
        added = cls(name, part, dict(part.parameters_for(model)), dict(part.options()))
        for label, parameter in added.parameters.items():
            checked_range(label, parameter.default)
            if not str(label).isidentifier() or label in added.options:
                raise ValueError(f"{name} has a parameter {label!r}, which needs a name of its own, fit for self.name.")
            if parameter.scale not in (None, "log", "linear"):
                raise ValueError(f'The scale of {label} is {parameter.scale!r}, but it must be "log" or "linear".')
        return added

    @property
    def fields(self) -> np.dtype:
        """What `self` holds in the part's compiled effects. Every number takes 8 bytes, so all are aligned."""
        arrays = {name: np.asarray(value) for name, value in self.options.items()}
        options = [(name, "f8" if value.dtype.kind == "f" else "i8", value.shape) for name, value in arrays.items()]
        # A built-in part may read parameters that only some models have, such as those of z. Absent ones are 0.
        names = dict.fromkeys([*getattr(self.part, "_reads", ()), *self.parameters])
        return np.dtype([*((name, "f8") for name in names), *options] or [("_", "f8")])

    def address(self, hook: str, *, checked: bool) -> int:
        try:
            return _address(self.part.effects()[hook], self.fields, hook, checked)
        except Exception as error:
            reason = re.sub(r"\x1b\[\d+m", "", str(error)).strip()
            ends = "return a number" if HOOKS[hook].result == numba.float64 else "return nothing"
            raise TypeError(
                f"numba cannot compile {self.name}.{hook}. It must take self and one more argument, and {ends}. It "
                "may use arithmetic, loops, math, NumPy and functions compiled with numba.njit, and of self only "
                f"the numbers {', '.join([*self.parameters, *self.options]) or '(none)'}. numba said:\n{reason}"
            ) from None


def calls_at(hook: str, parts: Sequence[Added], *, checked: bool) -> Calls:
    """With `checked`, the effects raise an IndexError if they reach outside an array, and are slower."""
    starts = np.cumsum([0, *(added.fields.itemsize for added in parts)])
    acting = [(added, start) for added, start in zip(parts, starts, strict=False) if hook in added.part.effects()]
    return Calls(
        np.array([added.address(hook, checked=checked) for added, _ in acting], np.uintp),
        np.array([start for _, start in acting], np.int64),
        np.cumsum([0, *(added.part.memory for added, _ in acting)], dtype=np.int64),
        np.array([added.part.reach for added, _ in acting], float),
    )


NO_CALLS = calls_at("", (), checked=False)


def packed_values(parts: Sequence[Added], theta: np.ndarray, parameters: Sequence[str]) -> np.ndarray:
    """For each row of `theta`, the bytes of every part's `self`."""
    blocks = []
    for added in parts:
        records = np.zeros((len(theta), 1), added.fields)
        for name in added.parameters:
            records[name] = theta[:, [parameters.index(name)]]
        for name, value in added.options.items():
            records[name] = value
        blocks.append(records.view(np.uint8))
    return np.ascontiguousarray(np.hstack(blocks))


@functools.cache
def _address(effect: Callable[..., Any], fields: np.dtype, hook: str, checked: bool) -> int:
    effect = getattr(effect, "py_func", effect)  # if the user has put numba.njit on it
    return address_of(_compiler(effect, checked and not is_ours(effect)), HOOKS[hook].signature(fields))


@functools.cache
def _compiler(effect: Callable[..., Any], checked: bool) -> Any:
    """Python never calls an effect, and the code that would let it takes longer to compile than the effect."""
    if is_ours(effect):
        return kernel(effect, also_uses=(own_values, many_normals), no_cpython_wrapper=True)
    # A cache on disk would not notice a change in the user's other functions or constants.
    options: Any = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(boundscheck=checked, **options)(effect)
