"""Random streams, all derived from one seed."""

import contextlib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._checks import whole_number


@dataclass(frozen=True)
class Streams:
    """A tree of independent random streams, grown from one seed."""

    seed: int
    path: tuple[int, ...] = ()

    @classmethod
    def from_seed(cls, seed: int | None) -> "Streams":
        """Start a tree. With no seed a fresh one is drawn, so that results can still record it."""
        if seed is None:
            return cls(int(np.random.default_rng().integers(2**63)))
        return cls(whole_number(seed, "seed", least=0, most=2**64 - 1))

    def child(self, *labels: int | str) -> "Streams":
        keys = (zlib.crc32(label.encode()) if isinstance(label, str) else label for label in labels)
        return Streams(self.seed, (*self.path, *keys))

    def generator(self) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=self.path))

    def seeds(self, count: int) -> np.ndarray:
        """One 64-bit seed for each simulation. The i-th depends on i, but not on `count`."""
        return self.child("simulations").generator().bit_generator.random_raw(count)


@contextlib.contextmanager
def borrowed_global_state(generator: np.random.Generator) -> Iterator[None]:
    """Seed NumPy's global generator, which is all that pyabc's own parts draw from, and then put it back."""
    with kept_global_state():
        seed_global_state(generator)
        yield


def seed_global_state(generator: np.random.Generator) -> None:
    """Seed NumPy's global generator. Use this only within `kept_global_state`, which puts the user's state back."""
    np.random.seed(generator.integers(2**32, size=4))  # noqa: NPY002


@contextlib.contextmanager
def kept_global_state() -> Iterator[None]:
    """Put NumPy's global generator back afterwards. That takes far longer than to seed it."""
    state = np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002
