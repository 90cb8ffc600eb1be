"""Any data set as a batch, which is the form that statistics measure."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class _PlainBatch:
    """Data of a type that we know nothing about: a list of replicates, or else a single one."""

    data: Any

    def __len__(self) -> int:
        return 1

    def replicates(self) -> Iterator[list[Any]]:
        yield self.data if isinstance(self.data, list) else [self.data]


def as_batch(data: Any) -> Any:
    """A data set as a batch of one draw."""
    return data.batch if hasattr(type(data), "batch") else _PlainBatch(data)
