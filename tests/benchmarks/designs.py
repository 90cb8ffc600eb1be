"""The paper's whole design study against plain C, and the other studies on small and large inputs."""

import sys
import warnings

import numpy as np
from support.shared import ABSENT, SHARED, yardstick
from support.varying_wells import varying_wells

import motilefit as mf

from .timing import peak_megabytes, seconds

TRUTH = {"p_move": 0.25, "p_divide": 0.0025}
QUIET = {"seed": 1, "progress": False}
STUDY = f"""
import motilefit as mf
sizes = [(rows, cells) for rows in (24, 12, 6) for cells in (24, 48, 72)]
designs = {{f"{{r}} rows, {{n}} cells": mf.ExclusionProcess(seeded_rows=r, cells=n) for r, n in sizes}}
mf.compare_designs(designs, truth={TRUTH}, workers=2, **{QUIET}).to_csv("design_study.csv")
"""


def study():
    """Timed from the start of a fresh Python. The ranking is left in design_study.csv."""
    peak = []
    print(f"The design study: {seconds(lambda: peak.append(peak_megabytes(STUDY)), 1):.0f} s, {peak[0]:.0f} MB")
    if not SHARED.exists():
        return print(f"Skipped the comparison with C: it {ABSENT}.")
    print(f"lattice.c, 180,000 simulations: {180 * min(yardstick('lattice.c', 2000, 1) for _ in range(3)):.0f} s")


def others():
    random, model = np.random.default_rng(1), mf.ExclusionProcess()
    observed = model.simulate(TRUTH, seed=1)
    posterior = mf.reference_table(model, ["cell_count", "displacement"], **QUIET).posterior(observed)
    jobs = {}
    for size, count in ((2, 2000), (6, 20_000)):
        draws = {f"p{index}": random.random(count) for index in range(size)}
        jobs[f"information_gain, {size} × {count}"] = lambda d=draws: mf.information_gain(d, dict.fromkeys(d, (0, 1)))
    for count in (4, 24):
        groups = {name: varying_wells(count, 0.3, seed)[0] for seed, name in enumerate("ab")}
        jobs[f"compare_conditions, 2 × {count} wells"] = lambda g=groups: mf.compare_conditions(g, **QUIET)
    jobs["data_cloning"] = lambda: mf.data_cloning(model, observed, **QUIET)
    jobs["predict, 10 wells"] = lambda: mf.studies.predict(posterior, observed, **QUIET)
    jobs["forecast, 10 wells"] = lambda: mf.studies.forecast(posterior, observed, **QUIET)
    jobs["optimise_design"] = lambda: mf.studies.optimise_design(TRUTH, **QUIET)
    for label, job in jobs.items():
        print(f"{label}: {seconds(job, 2 if label.startswith('info') else 1):.2f} s")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or ["study", "others"]:
        {"study": study, "others": others}[part]()
