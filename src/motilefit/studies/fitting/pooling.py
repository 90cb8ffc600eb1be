"""The populations of all conditions, from the fits of their wells."""

from collections.abc import Sequence

import numpy as np

from ...inference.hierarchy.grouping import Grouping
from ...inference.hierarchy.interface import Hierarchy, Population, Populations, Roles
from ...inference.hierarchy.normal import NormalHierarchy
from .plate_fit import PlateFit


class Pool:
    """The wells of several plates, each of which is a condition. Parameters are in the first plate's units.

    Each chain's populations come from that chain's own fits of the wells, so R-hat sees the noise in those.
    """

    def __init__(self, plates: Sequence[PlateFit]) -> None:
        self.plates, first = plates, plates[0]
        card, shared = first.simulator.card, first.simulator.model.shared
        columns = [[card.parameters.index(name) for name in names] for names in (shared, card.nuisance)]
        self.hierarchy: Hierarchy = NormalHierarchy(first.simulator.prior, first.scales, *columns)
        #: For each well, by (chain, draw, column of `PlateFit.values`).
        self.units = [values * plate.factors / first.factors for plate in plates for values in plate.values]
        self.roles = Roles(*np.concatenate([plate.roles for plate in plates], axis=1))
        conditions = [number for number, plate in enumerate(plates) for _ in plate.wells]
        replicates = [name for plate in plates for name in plate.labels.reindex(columns=["replicate"])["replicate"]]
        self.grouping = Grouping.of(conditions, replicates)

    def populations(self, count: int, generator: np.random.Generator) -> Populations:
        """By (chain, draw) and then as the hierarchy gives them."""
        chains = [
            self.hierarchy.populations(
                [unit[chain] for unit in self.units], self.grouping, count, generator, self.roles
            )
            for chain in range(len(self.units[0]))
        ]
        return Populations(*(np.stack(draws) for draws in zip(*chains, strict=True)))

    def population_of_each(self, count: int, generator: np.random.Generator) -> list[Population]:
        """In each plate's own units. One well alone stands for itself, and has no spread."""
        if len(self.units) == 1:
            return [Population(self.units[0], np.full_like(self.units[0], np.nan))]
        found, is_log, each = self.populations(count, generator), np.equal(self.hierarchy.scales, "log"), []
        for number, plate in enumerate(self.plates):
            factors = self.plates[0].factors / plate.factors
            each.append(Population(found.centre[:, :, number] * factors, found.spread * np.where(is_log, 1, factors)))
        return each
