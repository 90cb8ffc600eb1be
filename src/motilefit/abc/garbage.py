"""Keep Python's garbage collector out of the way of pyabc's History."""

import contextlib
import gc
from collections.abc import Iterator

_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@contextlib.contextmanager
def rare_collections() -> Iterator[None]:
    """A History makes dozens of objects for each particle.

    At Python's usual rate, looking for garbage among them takes three times as long as our simulations do.
    """
    usual = gc.get_threshold()
    if 0 < usual[0] < _OBJECTS_BETWEEN_COLLECTIONS:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
