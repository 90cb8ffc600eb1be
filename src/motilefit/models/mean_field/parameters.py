"""The parameters that curves need, and what each well can tell of them."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ...data.curves.scales import KINDS, PROFILE
from ..ranges import Parameter
from .well import WellModel

_POSITIVE, _FROM_ZERO, _SHARE = (1e-6, math.inf), (0, math.inf), (1e-3, 1)
RATES = {
    "diffusivity": Parameter(5, 200_000, "µm²/h", possible=_FROM_ZERO),
    "proliferation_rate": Parameter(0, 0.15, "1/h", possible=_FROM_ZERO),
}
#: What the data may leave unsaid about the experiment. It is much the same in all wells.
SET_UP = {
    "edge_density": Parameter(0.05, 0.8, possible=(1e-3, 0.95)),
    "edge_softness": Parameter(0.2, 1, possible=_SHARE),
    "monolayer_density": Parameter(0.1, 1, possible=_SHARE),
    "seeding_density": Parameter(0.01, 1, possible=_SHARE),
    "starting_width": Parameter(300, 1200, "µm", possible=_POSITIVE),
    "wound_share": Parameter(0.1, 0.7, possible=(0.02, 0.95)),
}
ERRORS = {
    f"{kind}_{name}": Parameter(low, high, possible=_FROM_ZERO)
    for kind in (*KINDS, PROFILE)
    for name, low, high in (("noise", 0.002, 0.3), ("misfit", 0.005, 0.5))
}
ALL = RATES | SET_UP | ERRORS
#: These are known only to within factors, so their priors are uniform in the log.
BY_FACTORS = ("diffusivity", "starting_width", *ERRORS)
#: Cells are taken to die in a well that ends with less than this share of those that it started with.
_FALLEN = 0.75

_ADVICE = {
    "proliferation_rate": (
        "A wound alone cannot tell motility from division, so report closure_speed, and no estimate of diffusivity or "
        "proliferation_rate. Any of these would resolve them: the confluence or counts of the same wells, or of "
        "unscratched wells of the same condition; a known doubling time, as model.fixing(proliferation_rate="
        "math.log(2) / hours) or as a prior; or model.fixing(proliferation_rate=0) if division was blocked."
    ),
    "starting_width": (
        "The curves do not give the wound's first width in µm, on which diffusivity and closure_speed depend. Their "
        "intervals allow for any usual width, which cancels when conditions are compared. Read the wound's width too, "
        "or give it as model.fixing(starting_width=700)."
    ),
}


def prior_of(name: str, low: float, high: float) -> Any:
    """A pyabc random variable for a parameter with this default range."""
    from pyabc import RV

    return RV("loguniform", low, high) if name in BY_FACTORS else RV("uniform", low, high - low)


def needed_by(wells: Sequence[WellModel]) -> list[str]:
    """In the order of `ALL`. Cells in an unscratched well are evenly spread, and show no diffusivity."""
    names = {"proliferation_rate"}
    for well in wells:
        names |= {*well.unknowns, *(f"{kind}_{name}" for kind in well.kinds for name in ("noise", "misfit"))}
        names |= {"diffusivity"} if well.is_scratched else set()
    return [name for name in ALL if name in names]


def fastest_fall(wells: Sequence[WellModel]) -> float:
    """The fastest net loss of cells in 1/h, or 0 if their confluence or count does not clearly fall.

    One well among several may have dried out or lost its focus, so it takes two.
    """
    falls = []
    for well in wells:
        if kind := next((kind for kind in ("count", "confluence") if kind in well.kinds), None):
            measure = well.image.measures[kind]
            time, values = well.well.series(measure)
            last = values[-3:] if len(values) > 4 else values[-1:]  # a median of three is safe from a spike
            change = float(np.median(well.scales[measure].scaled(last)))  # the log of a factor
            if change < math.log(_FALLEN):
                falls.append(-change / (time[-1] - time[0]))
    return max(falls) if len(falls) >= min(len(wells), 2) else 0.0


def borrowed_by(well: WellModel) -> tuple[str, ...]:
    """The rates that a well cannot give, because it does not show how the number of cells changes."""
    if {"confluence", "count", PROFILE} & set(well.kinds):
        return ()
    return ("proliferation_rate",) if "dead" in well.kinds else ("proliferation_rate", "death_rate")


def advice_on(names: Collection[str]) -> dict[str, str]:
    return {name: text for name, text in _ADVICE.items() if name in names}
