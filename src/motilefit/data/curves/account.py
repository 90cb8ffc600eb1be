"""The short account that curves give of themselves when they are printed."""

from collections.abc import Sequence

import numpy as np

from ..account import counted, some_of
from .curve import Curve
from .faults import Faults
from .measures import MEASURES


def describe_wells(wells: Sequence[Curve]) -> list[str]:
    fewest, most = (pick(len(well.time) for well in wells) for pick in (min, max))
    times = f"{fewest} to {most:,} times" if fewest < most else counted(most, "times")
    span = f"from {min(well.time[0] for well in wells):.4g} to {max(well.time[-1] for well in wells):.4g} h"
    lines = [f"Curves of {counted(len(wells), 'wells')}: {times} {span}"]
    for name, measure in MEASURES.items():
        if ends := [well.series(name)[1][[0, -1]] for well in wells if name in well.measures]:
            first, last = np.median(ends, axis=0)
            change = f"from a median of {first:.4g} to {last:.4g} {measure.unit}".strip()
            lines.append(f"  {name}{_in_some(len(ends), wells)}: {change}")
        if positions := [well.position_um for well in wells if name in well.profiles]:
            span = f"from {min(own[0] for own in positions):.4g} to {max(own[-1] for own in positions):.4g} µm"
            lines.append(f"  {name}{_in_some(len(positions), wells)}: {max(map(len, positions))} positions {span}")
    return lines


def facts_of_well(well: Curve) -> dict[str, str]:
    """Its times, the first and the last value of each measure, and the size of each profile."""
    facts = {"times": f"{len(well.time)} from {well.time[0]:.4g} to {well.time[-1]:.4g} h"}
    for name in well.measures:
        facts[name] = "{:.4g} to {:.4g}".format(*well.series(name)[1][[0, -1]])
    return facts | {f"profile of {name}": counted(len(well.position_um), "positions") for name in well.profiles}


def describe_faults(faults: Faults) -> list[str]:
    lines = []
    if len(faults.spikes):
        spiking = list(dict.fromkeys(faults.spikes["well"]))
        lines.append(f"{counted(len(faults.spikes), 'spikes')} in {counted(len(spiking), 'wells')}: {some_of(spiking)}")
    if faults.dead:
        lines.append(f"{counted(len(faults.dead), 'wells')} dead, with nothing measured: {some_of(faults.dead)}")
    if faults.copies:
        pairs = [f"{copy} is a copy of {original}" for copy, original in faults.copies.items()]
        lines.append(f"{counted(len(pairs), 'wells')} copied: {some_of(pairs)}")
    return [f"  Found: {line}" for line in lines]


def _in_some(count: int, wells: Sequence[Curve]) -> str:
    return f" in {counted(count, 'wells')}" if count < len(wells) else ""
