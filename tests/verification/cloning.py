"""Data cloning on the paper's scratch. Arguments choose parts: coverage, table_2, cost."""

import json
import sys
import warnings

import numpy as np
from support.shared import parker_observed

import motilefit as mf

TRUTH = {"p_move": 0.25, "p_divide": 0.0025}
MODEL = mf.ExclusionProcess()
QUIET = {"workers": 1, "progress": False}


def clone(observed, statistics, seed):
    result = mf.data_cloning(MODEL, observed, statistics=statistics, seed=seed, **QUIET)
    table = mf.studies.summary_table(result).loc[list(TRUTH)]
    return table, json.loads(result.attrs["settings"])["simulations"]


def coverage(first=0, last=100):
    """A run that gives no interval counts as a miss."""
    truth, rows = np.array(list(TRUTH.values())), []
    for seed in range(first, last):
        table, simulations = clone(MODEL.simulate(TRUTH, seed=seed), ["pair_counts"], seed)
        low, high = table["low_90"].to_numpy(), table["high_90"].to_numpy()
        rows.append([*(low <= truth) & (truth <= high), *table["identifiable"].values, *high - low, simulations])
    covered, identifiable, width, simulations = np.split(np.nanmean(rows, axis=0), [2, 4, 6])
    print(f"{len(rows)} data sets: covered {covered}, identifiable {identifiable}, width {width}, {simulations} sims")
    print(f"stuck: {np.isnan(rows).any(axis=1).sum()}")


def table_2():
    for statistic in ("displacement", "pair_counts", "cell_count"):
        print(statistic, clone(parker_observed(), [statistic], 1)[0].to_string(), sep="\n")


def cost(seeds=12):
    """The Monte Carlo scatter of each estimate of one data set, which falls as the root of the simulations."""
    observed, paper = MODEL.simulate(TRUTH, seed=1), {"learn": False, "adjustment": "plain", "accept": 0.01}
    runs = [clone(observed, ["pair_counts"], seed) for seed in range(seeds)]
    found = [table["mle"] for table, _ in runs if table["mle"].notna().all()]
    print(f"{seeds - len(found)} of {seeds} runs of data cloning gave no estimate")
    results = {"data cloning": (found, np.mean([count for _, count in runs]))}
    tables = [mf.reference_table(MODEL, ["pair_counts"], seed=seed, **QUIET) for seed in range(seeds)]
    for label, options in (("the paper's rejection", paper | {"chains": 1}), ("default rejection", {})):
        posteriors = [table.posterior(observed, **options).posterior for table in tables]
        results[label] = ([[posterior[name].mean() for name in TRUTH] for posterior in posteriors], 20_000)
    ours = np.std(results["data cloning"][0], axis=0, ddof=1)
    for label, (estimates, simulations) in results.items():
        scatter = np.std(estimates, axis=0, ddof=1)
        print(f"{label}: {simulations:.0f} simulations, mean {np.mean(estimates, axis=0)}, SD {scatter}")
        print(f"  simulations to equal data cloning: {(simulations * (scatter / ours) ** 2).round(-2)}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", mf.FitWarning)
    for part in sys.argv[1:] or ["coverage", "table_2", "cost"]:
        {"coverage": coverage, "table_2": table_2, "cost": cost}[part]()
