"""What every method may ask of a hierarchy, in which replicates such as wells vary about their population."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...models.interface import Scale


class Population(NamedTuple):
    """Draws of a population, with the parameters along the last axis."""

    #: The parameters of the median replicate.
    centre: np.ndarray
    #: The SD between replicates, on each parameter's scale.
    spread: np.ndarray


class Hierarchy(Protocol):
    """Each condition has a population, and each of its replicates has parameters of its own."""

    @property
    def scales(self) -> Sequence[Scale]:
        """The scale on which each parameter varies between replicates."""

    def population(self, replicates: Sequence[np.ndarray], count: int, generator: np.random.Generator) -> Population:
        """`count` draws of a population, from the posterior draws that each of its replicates gave alone."""

    def effects(self, population: Population, control: Population) -> np.ndarray:
        """Each parameter's ratio to the control's if its scale is "log", and otherwise its difference."""
