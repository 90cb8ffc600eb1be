"""What a fit may ask of wells, whether they were measured as cells' positions or as curves."""

from collections.abc import Sequence
from typing import Any, Protocol, Self, runtime_checkable

import pandas as pd


@runtime_checkable
class Plate(Protocol):
    """`Assay` and `Curves` are plates."""

    @property
    def names(self) -> tuple[str, ...]:
        """One for each well."""

    @property
    def labels(self) -> pd.DataFrame:
        """A row for each well."""

    @property
    def batch(self) -> Any:
        """The wells as statistics measure them."""

    def take(self, indices: Sequence[int]) -> Self:
        """The wells at these places."""

    def first_images(self) -> list[str]:
        """For each well, a short text that tells it from others, whichever later images come with it."""

    def fingerprints(self) -> list[str]:
        """For each well, a short text that changes with its data and not with its name."""

    def unusable(self) -> dict[str, str]:
        """The wells that a fit must leave out, and why."""
