"""A short digest of plain data, which is the same in every process. Checkpoints file their rows under these.

Code has no digest. It is recognised by what it computes: see `spot_checks`.
"""

import dataclasses
import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np


def digest(value: Any) -> str:
    """Of numbers, text, arrays, and lists, dicts, named tuples and dataclasses of those."""
    return _digest(value).hex()


def _digest(value: Any) -> bytes:
    if value is None or isinstance(value, bool | int | float | str | np.generic):
        content = repr(value).encode()
    else:
        content = value if isinstance(value, bytes) else b"".join(map(_digest, _parts(value)))
    return hashlib.blake2b(content, digest_size=12).digest()


def _parts(value: Any) -> Iterable[Any]:
    """Stored checkpoints depend on these forms, which follow those of pickle."""
    kind = [type(value).__qualname__]
    if type(value) in (tuple, list):
        return value
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tolist() if value.dtype.hasobject else value.tobytes()
    if isinstance(value, tuple):
        return kind, (kind, *value), None, None, None
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return kind, (kind,), fields, None, None
    raise TypeError(f"A checkpoint can record only plain data, and not a {kind[0]}.")
