"""Variation between wells, and predictions by well. Arguments choose parts: alike, unlike, real."""

import sys
import warnings

import arviz as az
import numpy as np
from support.shared import pc3
from support.varying_wells import RATES, varying_wells

import motilefit as mf

SPREAD = (0.5, 0.2)  # about that of the PC-3 wells' diffusivities
QUIET = {"workers": 1, "progress": False}


def trials(count, wells, factor, spread=SPREAD):
    """Two groups of wells, of which the second moves `factor` times as fast."""
    rows, faster = [], RATES | {"diffusivity": factor * RATES["diffusivity"]}
    for trial in range(count):
        groups = [varying_wells(wells, spread, [trial, n], rates=rates) for n, rates in enumerate((RATES, faster))]
        result = mf.compare_conditions({"a": groups[0][0], "b": groups[1][0]}, seed=trial, **QUIET)
        row = [*result["comparison"]["different"].values[0]]
        for column, name in enumerate(RATES):
            low, high = result["populations"][f"{name}_population"].quantile([0.05, 0.95], ("chain", "draw")).values
            truths = [RATES[name], faster[name]]
            row.append(((low < truths) & (truths < high)).mean())
            low, high = result["wells"][name].quantile([0.05, 0.95], ("chain", "draw")).values
            truths = np.concatenate([own[:, column] for _, own in groups])
            row.append(((low < truths) & (truths < high)).mean())
        rows.append(row)
    shares, either = np.mean(rows, axis=0).round(3), np.array(rows)[:, :2].any(axis=1).mean()
    print(f"{count} trials, {wells} wells a group, factor {factor}, spread {spread}: called different {shares[:2]}, "
          f"either {either}; 90% intervals cover populations {shares[2::2]} and wells {shares[3::2]}")  # fmt: skip


def alike():
    trials(100, 4, 1)


def unlike():
    trials(20, 4, 2, spread=(0.2, 0.2))


def real():
    early, whole = pc3(hours=(0, 18)), pc3()
    posterior = mf.fit(mf.ExclusionProcess.like(early), early, seed=1, **QUIET)
    print(az.summary(posterior, round_to=4).to_string())
    print({name: posterior["wells"][name].median(("chain", "draw")).values.round(3) for name in RATES})
    prediction = mf.studies.predict(posterior, whole, statistics=["cell_count"], **QUIET)
    counts = prediction["posterior_predictive"]["cell_count"].quantile([0.025, 0.5, 0.975], ("chain", "draw"))
    seen = prediction["observed_data"]["cell_count"]
    print(counts.to_series().unstack("quantile").assign(observed=seen.to_series()))
    print(mf.studies.forecast(posterior, early, **QUIET).round(1))
    mf.plots.replicates(prediction).savefig("pc3_prediction.png")


if __name__ == "__main__":
    warnings.simplefilter("ignore", mf.FitWarning)
    for part in sys.argv[1:] or ["alike", "unlike", "real"]:
        {"alike": alike, "unlike": unlike, "real": real}[part]()
