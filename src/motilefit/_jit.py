"""How our numba kernels are compiled and cached."""

import functools
import hashlib
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numba
from numba.core import cgutils
from numba.extending import intrinsic, is_jitted


def kernel(function: Callable[..., Any], *, also_uses: Sequence[Any] = (), **options: Any) -> Callable[..., Any]:
    """Compile a function so that it releases the GIL, and cache it on disk where that is possible.

    `also_uses` are compiled helpers that the function reaches without naming them in its own module.
    """
    # numba checks only a function's own file for changes, so a helper edited elsewhere would leave a stale
    # cache. The cache is filed under the qualified name, which therefore carries the helpers' fingerprint.
    helpers = [value.py_func for value in (*function.__globals__.values(), *also_uses) if is_jitted(value)]
    foreign = sorted(
        _digest(inspect.getfile(helper)) + helper.__qualname__
        for helper in helpers
        if helper.__module__ != function.__module__
    )
    if foreign:
        function.__qualname__ += "_" + hashlib.sha256("".join(foreign).encode()).hexdigest()[:8]
    njit: Any = functools.partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        return njit(cache=not options.get("forceinline"))(function)
    except RuntimeError:  # no writable cache folder
        return njit()(function)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a helper that allocates nothing, keeps no reference counts, and dissolves into its callers.

    The counts are atomic, so they are slow, and slower still on arrays that threads share. Were it not inlined, a
    process that had just compiled would run another copy than one that read the cache, and their sums would differ
    in the last bit. For the same reason it is cached only as a part of its callers: a copy read from the cache has
    been optimised once more than a fresh one.
    """
    return kernel(function, forceinline=True, _nrt=False)


def allocating(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `inlined`, for a helper that makes arrays."""
    return kernel(function, forceinline=True)


def vectorised(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `inlined`, and free to fuse and reorder arithmetic, which loops need if they are to use SIMD."""
    return kernel(function, forceinline=True, _nrt=False, fastmath={"contract", "reassoc", "nsz"})


def address_of(compiled: Any, signature: Any) -> int:
    """Where the code of a compiled function starts in this process, for `caller(signature)` to call."""
    compiled.compile(signature)
    result = compiled.overloads[signature.args]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def caller(signature: Any) -> Any:
    """For use in kernels: `call(address, first, second)` calls any compiled function that has this signature.

    A kernel that is given the function itself is compiled anew for each, in every process. A `cfunc` avoids that
    too, but swallows exceptions.
    """

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        convention, result = context.call_conv, signature.return_type
        pointer = builder.inttoptr(arguments[0], convention.get_function_type(result, signature.args).as_pointer())
        status, value = convention.call_function(builder, pointer, result, signature.args, arguments[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return value

    def call(typing_context: Any, address: Any, first: Any, second: Any) -> Any:
        return signature.return_type(numba.uintp, *signature.args), generate

    return intrinsic(call)


def is_ours(code: Any) -> bool:
    """Whether a class or function is motilefit's, and not a user's."""
    return str(code.__module__).startswith("motilefit.")


@functools.cache
def _digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
