"""Variation between wells, and predictions by well."""

import numpy as np
from support.shared import pc3
from support.varying_wells import RATES, varying_wells

import motilefit as mf

from .verdict import needs_reference_data, share, within

SPREAD = (0.5, 0.2)  # about that of the PC-3 wells' diffusivities
QUIET = {"progress": False}


def holds_truths(draws, truths):
    low, high = draws.quantile([0.05, 0.95], ("chain", "draw")).values
    return (low < truths) & (truths < high)


def trials(count, factor, spread):
    """Two groups of four wells, of which the second moves `factor` times as fast. Which rates were called different?"""
    faster, different = RATES | {"diffusivity": factor * RATES["diffusivity"]}, []
    populations, wells = {name: [] for name in RATES}, {name: [] for name in RATES}
    for trial in range(count):
        groups = [varying_wells(4, spread, [trial, n], rates=rates) for n, rates in enumerate((RATES, faster))]
        result = mf.compare_conditions({"a": groups[0][0], "b": groups[1][0]}, seed=trial, **QUIET)
        different.append(result["comparison"]["different"].values[0])
        for column, name in enumerate(RATES):
            populations[name].extend(holds_truths(result["populations"][name], [RATES[name], faster[name]]))
            wells[name].extend(holds_truths(result["wells"][name], np.hstack([own[:, column] for _, own in groups])))
    for name in RATES:
        share(f"90% intervals that hold the population's {name}", populations[name], low=0.87)
        share(f"90% intervals that hold a well's {name}", wells[name], 0.87, 0.93)
    return np.transpose(different)


def alike():
    for name, different in zip(RATES, trials(30, 1, SPREAD), strict=True):
        share(f"{name} called different", different, high=0.05)


def unlike():
    moves, divides = trials(20, 1 / 4, (0.2, 0.2))
    share("a quarter of the diffusivity called different", moves, low=0.5)
    share("an equal proliferation rate called different", divides, high=0.05)


def real():
    needs_reference_data()
    early, whole = pc3(hours=(0, 18)), pc3()
    posterior = mf.fit(mf.ExclusionProcess.like(early), early, seed=1, **QUIET)
    print(mf.summary(posterior).to_string())
    print({name: posterior["wells"][name].median(("chain", "draw")).values.round(3) for name in RATES})
    prediction = mf.studies.predict(posterior, whole, statistics=["cell_count"], **QUIET)
    counts = prediction["posterior_predictive"]["cell_count"].quantile([0.025, 0.5, 0.975], ("chain", "draw"))
    seen = prediction["observed_data"]["cell_count"]
    print(counts.to_series().unstack("quantile").assign(observed=seen.to_series()))
    errors = (counts.sel(quantile=0.5) / seen - 1).sel(time_h=36)
    within("largest error of a count at 36 h", float(abs(errors).max()), high=0.2)
    (low, middle, high), last = counts.sel(time_h=36).values, seen.sel(time_h=36).values
    within("intervals that hold the count at 36 h", ((low <= last) & (last <= high)).sum(), low=5)
    within("largest half-width, as a share of the count", ((high - low) / 2 / middle).max(), high=0.25)
    print(mf.studies.forecast(posterior, early, **QUIET).round(1))
    mf.plots.replicates(prediction).savefig("pc3_prediction.png")


PARTS = (alike, unlike, real)
