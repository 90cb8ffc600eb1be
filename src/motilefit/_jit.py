"""How our numba kernels are compiled and cached."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.extending import is_jitted


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile a function so that it releases the GIL, and cache it on disk where that is possible."""
    # numba checks only a function's own file for changes, so a helper edited elsewhere would leave a stale
    # cache. The cache is filed under the qualified name, which therefore carries the helpers' fingerprint.
    helpers = [value.py_func for value in function.__globals__.values() if is_jitted(value)]
    foreign = sorted(
        _digest(inspect.getfile(helper)) + helper.__qualname__
        for helper in helpers
        if helper.__module__ != function.__module__
    )
    if foreign:
        function.__qualname__ += "_" + hashlib.sha256("".join(foreign).encode()).hexdigest()[:8]
    njit: Any = functools.partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        return njit(cache=True)(function)
    except RuntimeError:  # no writable cache folder
        return njit()(function)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a helper that allocates nothing, keeps no reference counts, and dissolves into its callers.

    The counts are atomic, so they are slow, and slower still on arrays that threads share. Were it not inlined, a
    process that had just compiled would run another copy than one that read the cache, and their sums would differ
    in the last bit.
    """
    return kernel(function, forceinline=True, _nrt=False)


def vectorised(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `inlined`, and free to fuse and reorder arithmetic, which loops need if they are to use SIMD."""
    return kernel(function, forceinline=True, _nrt=False, fastmath={"contract", "reassoc", "nsz"})


@functools.cache
def _digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
