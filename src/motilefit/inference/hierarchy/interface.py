"""What every method may ask of a hierarchy: units, such as wells or movies, within replicates within conditions."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...models.interface import Scale
from .grouping import Grouping


class Population(NamedTuple):
    """Draws of a population, with the parameters along the last axis."""

    #: The parameters of the median unit.
    centre: np.ndarray
    #: The SD between units, on each parameter's scale.
    spread: np.ndarray


class Populations(NamedTuple):
    """Draws for several conditions. They have the same spread. If there are several parameters, those come last."""

    #: By (draw, condition): the median unit of all the replicates that there might be.
    centre: np.ndarray
    #: By (draw, condition): the median unit of the replicates that were seen. Conditions are compared by this, since
    #: what their replicates share cancels in it.
    matched: np.ndarray
    #: The SD between the units of a condition, on each parameter's scale.
    spread: np.ndarray
    #: The SD of a replicate's estimate, with its errors, but without what pairing removes.
    scatter: np.ndarray


class Roles(NamedTuple):
    """What each unit can tell of each parameter, by (unit, parameter)."""

    #: It says nothing of the parameter.
    silent: np.ndarray
    #: It confuses the parameter with others, as all units like it do, so more of them would not sort that out.
    entangled: np.ndarray


class Hierarchy(Protocol):
    """Each condition has a population, and each of its units has parameters of its own."""

    @property
    def scales(self) -> Sequence[Scale]:
        """The scale on which each parameter varies between units and between replicates."""

    def populations(
        self,
        units: Sequence[np.ndarray],
        grouping: Grouping,
        count: int,
        generator: np.random.Generator,
        roles: Roles | None = None,
    ) -> Populations:
        """`count` draws for each condition, from the posterior draws that each unit gave alone."""

    def population(
        self,
        units: Sequence[np.ndarray],
        count: int,
        generator: np.random.Generator,
        replicates: Sequence[object] | None = None,
    ) -> Population:
        """The same for a single condition. Without the labels of `replicates`, each unit is a replicate."""
