"""What turns counts of cells into shares of a confluent layer."""

from typing import NamedTuple

from .scales import LIVING


class Optics(NamedTuple):
    """The size of a cell and of an image in µm, as far as they are known."""

    cell_diameter: float | None
    across: float | None
    along: float | None

    def when_full(self, measure: str, across: float | None = None) -> float | None:
        """The value of a measure of cells if every site is filled, in the image or in a strip so wide."""
        measure, across = LIVING.get(measure, measure), across or self.across
        if measure == "confluence":
            return 100.0
        if not self.cell_diameter:
            return None
        if measure == "cell_density":
            return 1 / self.cell_diameter**2
        return across * self.along / self.cell_diameter**2 if across and self.along else None
