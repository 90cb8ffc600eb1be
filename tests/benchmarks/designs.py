"""The paper's whole design study against plain C."""

from support.shared import ABSENT, SHARED, yardstick

from .cases import QUIET, TRUTH
from .timing import peak_megabytes, seconds

STUDY = f"""
import motilefit as mf
sizes = [(rows, cells) for rows in (24, 12, 6) for cells in (24, 48, 72)]
designs = {{f"{{r}} rows, {{n}} cells": mf.ExclusionProcess(seeded_rows=r, cells=n) for r, n in sizes}}
mf.compare_designs(designs, truth={TRUTH}, workers=2, **{QUIET})
"""


def study():
    """Timed from the start of a fresh Python."""
    peak = []
    print(f"The design study: {seconds(lambda: peak.append(peak_megabytes(STUDY)), 1):.0f} s, {peak[0]:.0f} MB")
    if not SHARED.exists():
        return print(f"Skipped the comparison with C: it {ABSENT}.")
    print(f"lattice.c, 180,000 simulations: {180 * min(yardstick('lattice.c', 2000, 1) for _ in range(3)):.0f} s")


if __name__ == "__main__":
    study()
