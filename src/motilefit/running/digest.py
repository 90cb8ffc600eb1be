"""A short digest of any value, the user's own code included, that is the same in every process.

A pickle will not do. It holds only the name of a function that can be imported, so it misses an edit, and it holds
the line numbers of one that cannot, so it changes with every comment.
"""

import copyreg
import dis
import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_INSTALLED = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
#: What Python writes into a class or an object, and which has no bearing on what it does.
_BOOKKEEPING = {"__dict__", "__doc__", "__firstlineno__", "__module__", "__slotnames__", "__weakref__", "_abc_impl"}


def digest(value: Any) -> str:
    """Installed code counts by its name. The user's counts by its instructions, and all that they refer to."""
    return _digest(value, {}).hex()


def _digest(value: Any, seen: dict[int, tuple[Any, bytes]]) -> bytes:
    """`seen` holds on to each object, so that its id cannot pass to another."""
    if value is None or isinstance(value, bool | int | float | complex | str):
        return _hash(repr(value).encode())
    if isinstance(value, bytes):
        return _hash(value)
    if id(value) not in seen:
        seen[id(value)] = value, _hash(b"refers back to %d" % len(seen))
        parts = [_digest(part, seen) for part in _parts(value)]
        seen[id(value)] = value, _hash(b"".join(sorted(parts) if isinstance(value, set | frozenset) else parts))
    return seen[id(value)][1]


def _hash(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=12).digest()


def _parts(value: Any) -> Iterator[Any]:
    if type(value) in (tuple, list, set, frozenset):
        yield from value
    elif isinstance(value, Mapping) and _is_installed(type(value).__module__):
        yield from value.items()
    elif isinstance(value, np.ndarray):
        yield from (value.dtype.str, value.shape, value.tolist() if value.dtype.hasobject else value.tobytes())
    elif isinstance(value, FunctionType):
        yield from _of_function(value)
    elif isinstance(value, type):
        yield value.__qualname__
        if not _is_installed(value.__module__):
            yield from (value.__bases__, {k: v for k, v in vars(value).items() if k not in _BOOKKEEPING})
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, property):
        yield value.fget
    elif isinstance(value, cached_property):
        yield value.func
    elif hasattr(value, "__wrapped__"):  # compiled by numba, cached, or a static method
        yield value.__wrapped__
    else:
        yield from _of_instance(value)


def _of_function(function: FunctionType) -> Iterator[Any]:
    yield [cell.cell_contents for cell in function.__closure__ or ()]
    if _is_installed(function.__module__):
        yield from (function.__module__, function.__qualname__)
        return
    steps = list(_instructions(function.__code__))
    yield from (repr(steps), function.__defaults__, function.__kwdefaults__)
    names = sorted({argument for _, argument in steps if isinstance(argument, str)})
    used = {argument for operation, argument in steps if operation in ("LOAD_GLOBAL", "LOAD_NAME")}
    found = [function.__globals__.get(name) for name in sorted(used)]
    modules = set()
    for value in found:  # which grows, to take in `helpers.speed` as well as `speed`
        if isinstance(value, ModuleType) and value not in modules and not _is_installed(value.__name__):
            modules.add(value)
            found += [vars(value)[name] for name in names if name in vars(value)]
    yield found


def _instructions(code: CodeType) -> Iterator[tuple[str, Any]]:
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            yield from _instructions(step.argval)
        elif step.opname != "NOP":
            yield step.opname, sorted(map(repr, step.argval)) if isinstance(step.argval, frozenset) else step.argval


def _of_instance(value: Any) -> Iterator[Any]:
    """What pickle would keep of an object, less what it has only cached."""
    kind = type(value)
    yield kind
    # Every SciPy distribution holds NumPy's global generator, whose state is no part of the distribution.
    if isinstance(value, np.random.RandomState):
        return
    try:
        reduced = copyreg.dispatch_table[kind](value) if kind in copyreg.dispatch_table else value.__reduce_ex__(4)
    except (TypeError, RuntimeError):  # a lock or an open file, which has no value to compare
        return
    for part in [reduced] if isinstance(reduced, str) else reduced[1:]:
        if isinstance(part, dict):
            cached = {key for key in part if isinstance(getattr(kind, str(key), None), cached_property)}
            yield {key: entry for key, entry in part.items() if key not in cached | _BOOKKEEPING}
        else:
            yield list(part) if isinstance(part, Iterator) else part


def _is_installed(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    if package == "motilefit" or package in sys.stdlib_module_names:
        return True
    return package != "__main__" and (getattr(sys.modules.get(package), "__file__", None) or "").startswith(_INSTALLED)
