"""Default fits of real wells."""

import json
import time

import arviz as az
import numpy as np
from support.shared import PC3_WELLS, pc3, wm983c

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
    """Two fits of one data set differ by the noise in their learned summaries, about a quarter of an SD each."""
    near(what, float(np.median(first)), float(np.median(second)), float(np.std(second)))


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


PARTS = (six_wells, melanoma)
