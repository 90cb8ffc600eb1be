"""Default fits of real wells, and the paper's Table 2."""

import json
import time
import warnings

import arviz as az
import numpy as np
from support.shared import ABSENT, PC3_WELLS, SHARED, parker_model, parker_observed, pc3, wm983c

import motilefit as mf

RATES = ["diffusivity", "proliferation_rate"]


def report(label, observed, seed=1):
    began = time.perf_counter()
    result = mf.fit(mf.ExclusionProcess.like(observed), observed, seed=seed, progress=False)
    print(f"{label}: {time.perf_counter() - began:.0f} s", *json.loads(result.attrs["cautions"]), sep="\n  ")
    for name in RATES:
        low, middle, high = np.quantile(result.posterior[name], [0.05, 0.5, 0.95])
        checks = f"MCSE {float(az.mcse(result)[name]):.2g}, R-hat {float(az.rhat(result)[name]):.3f}"
        print(f"  {name} {middle:.4g} ({low:.4g} to {high:.4g}), {checks}")


def table_2():
    rows = [
        ("displacement", "p_move"),
        ("pair_counts", "p_move"),
        ("pair_counts", "p_divide"),
        ("cell_count", "p_divide"),
    ]
    paper = {"learn": False, "adjustment": "plain", "accept": 0.01, "chains": 1}
    for label, model in (("random seeding", mf.ExclusionProcess()), ("the author's lattices", parker_model())):
        tables = [mf.reference_table(model, list(parker_observed()), seed=s, progress=False) for s in range(10)]
        for statistic, parameter in rows:
            results = [table.posterior(parker_observed(), [statistic], **paper) for table in tables]
            ends = [np.quantile(result.posterior[parameter], [0.05, 0.95]) for result in results]
            print(f"{label}, {parameter} from {statistic}: {np.mean(ends, 0).round(5)}, SD {np.std(ends, 0).round(5)}")


if __name__ == "__main__":
    if not SHARED.exists():
        raise SystemExit(f"This {ABSENT}.")
    warnings.simplefilter("ignore", mf.FitWarning)
    for seed in (1, 2, 3):
        report(f"PC-3, seed {seed}", pc3(), seed)
        report(f"PC-3 with x and y swapped, seed {seed}", pc3(swapped=True), seed)
    for well in PC3_WELLS:
        report(well, pc3([well]))
    report("WM983C", wm983c(tracks=False))
    report("WM983C with tracks", wm983c(tracks=True))
    table_2()
