"""Many draws of the same curves, which is the form in which models give them and statistics measure them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..assay import fingerprint
from .curve import Curve
from .scales import Scale, profile_scale, scales_of


@dataclass(frozen=True, eq=False)
class CurveBatch:
    """The measures and profiles of its `wells` have the draws along a first axis."""

    draws: int
    wells: tuple[Curve, ...]
    #: For each well, by measure. Simulations keep the scales of the wells that they mirror.
    scales: tuple[dict[str, Scale], ...]
    profile_scales: tuple[tuple[str, Scale] | None, ...]

    @classmethod
    def of(cls, wells: Sequence[Curve]) -> "CurveBatch":
        """A batch of one draw."""
        drawn = tuple(_indexed(well, None) for well in wells)
        return cls(1, drawn, tuple(map(scales_of, wells)), tuple(map(profile_scale, wells)))

    def __len__(self) -> int:
        return self.draws

    def replicates(self) -> Iterator[list[Curve]]:
        return ([_indexed(well, draw) for well in self.wells] for draw in range(self.draws))

    def of_well(self, number: int) -> "CurveBatch":
        return CurveBatch(self.draws, (self.wells[number],), (self.scales[number],), (self.profile_scales[number],))


def design_of(wells: Sequence[Curve]) -> dict[str, Any]:
    """How curves were measured. A model that is fitted to them must agree."""
    return {
        "number of wells": len(wells),
        "measures": sorted({name for well in wells for name in (*well.measures, *well.profiles)}),
        "times and positions": fingerprint([axis.round(6) for well in wells for axis in (well.time, well.position_um)]),
    }


def _indexed(well: Curve, index: int | None) -> Curve:
    measures, profiles = ({name: v[index] for name, v in own.items()} for own in (well.measures, well.profiles))
    return Curve(well.time, measures, well.position_um, profiles)
