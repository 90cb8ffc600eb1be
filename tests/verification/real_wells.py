"""Default fits of real wells, and the paper's Table 2."""

import json
import time

import arviz as az
import numpy as np
from support.shared import PC3_WELLS, parker_model, parker_observed, pc3, wm983c

import motilefit as mf

from .verdict import near, needs_reference_data, within

RATES = ["diffusivity", "proliferation_rate"]


def fitted(label, observed):
    needs_reference_data()
    began = time.perf_counter()
    result = mf.fit(mf.ExclusionProcess.like(data := observed()), data, seed=1, progress=False)
    print(f"  {label}: {time.perf_counter() - began:.0f} s", *json.loads(result.attrs["cautions"]), sep="\n    ")
    print(mf.summary(result, level=0.9).to_string())
    within(f"{label}: R-hat", float(az.rhat(result)[RATES].to_dataarray().max()), high=1.05)
    return result


def assert_agree(what, first, second):
    """Half of an SD is about four Monte Carlo errors of the difference, for a well's 400 effective draws."""
    near(what, float(np.median(first)), float(np.median(second)), float(np.std(second)) / 2)


def six_wells():
    plate, swapped = fitted("PC-3", pc3), fitted("PC-3 with x and y swapped", lambda: pc3(swapped=True))
    for name in RATES:
        assert_agree(f"{name} with x and y swapped", swapped.posterior[name], plate.posterior[name])
    for well in PC3_WELLS:
        alone = fitted(well, lambda well=well: pc3([well]))
        for name in RATES:
            assert_agree(f"{name} of {well} in the plate", plate["wells"][name].sel(well=well), alone.posterior[name])


def melanoma():
    for tracks in (False, True):
        result = fitted(f"WM983C, tracks={tracks}", lambda tracks=tracks: wm983c(tracks=tracks))
        near("proliferation rate", float(result.posterior["proliferation_rate"].median()), 1 / 35, 0.2 / 35)


def table_2():
    """The paper used one table, so its ends are matched to within three SDs of those of ten."""
    needs_reference_data()
    published = {
        ("displacement", "p_move"): (0.231, 0.300),
        ("pair_counts", "p_move"): (0.174, 0.310),
        ("pair_counts", "p_divide"): (0.00215, 0.00270),
        ("cell_count", "p_divide"): (0.00220, 0.00282),
    }
    paper, observed = {"learn": False, "adjustment": "plain", "accept": 0.01, "chains": 1}, parker_observed()
    tables = [mf.reference_table(parker_model(), list(observed), seed=seed, progress=False) for seed in range(10)]
    for (statistic, parameter), interval in published.items():
        results = [table.posterior(observed, [statistic], **paper) for table in tables]
        ends = np.array([np.quantile(result.posterior[parameter], [0.05, 0.95]) for result in results])
        for side, ours, theirs in zip(("low", "high"), ends.T, interval, strict=True):
            near(f"{side} end for {parameter} from {statistic}", ours.mean(), theirs, 3 * ours.std(ddof=1))


PARTS = (six_wells, melanoma, table_2)
