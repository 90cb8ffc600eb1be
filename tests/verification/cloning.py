"""Data cloning on the paper's scratch."""

import json

import numpy as np
from support.shared import parker_observed

import motilefit as mf

from .verdict import near, needs_reference_data, share, within

TRUTH = {"p_move": 0.25, "p_divide": 0.0025}
MODEL = mf.ExclusionProcess()
#: The rejection intervals of Table 2 of Parker et al. (2018).
TABLE_2 = {
    "displacement": {"p_move": (0.231, 0.300)},
    "pair_counts": {"p_move": (0.174, 0.310), "p_divide": (0.00215, 0.00270)},
    "cell_count": {"p_divide": (0.00220, 0.00282)},
}
QUIET = {"workers": 1, "progress": False}


def clone(observed, statistics, seed):
    result = mf.data_cloning(MODEL, observed, statistics=statistics, seed=seed, **QUIET)
    table = mf.studies.summary_table(result).loc[list(TRUTH)]
    return table, json.loads(result.attrs["settings"])["simulations"]


def coverage(data_sets=100):
    """A run that gives no interval counts as a miss."""
    truth, rows = np.array(list(TRUTH.values())), []
    for seed in range(data_sets):
        table, _ = clone(MODEL.simulate(TRUTH, seed=seed), ["pair_counts"], seed)
        low, high = table["low_90"].to_numpy(), table["high_90"].to_numpy()
        rows.append([(low <= truth) & (truth <= high), high - low])
    covered, widths = np.moveaxis(rows, 0, -1)
    for name, hits, width, widest in zip(TRUTH, covered, widths, (0.3, 0.001), strict=True):
        share(f"90% intervals that hold {name}", hits, low=0.9)
        within("their mean width", np.nanmean(width), high=widest)
    share("runs with no interval", np.isnan(widths).any(axis=0), high=0.02)


def table_2():
    needs_reference_data()
    for statistic, intervals in TABLE_2.items():
        table, _ = clone(parker_observed(), [statistic], 1)
        print(table.to_string())
        for name, interval in intervals.items():
            within(f"{name} from {statistic}", table.loc[name, "mle"], *interval)


def cost(seeds=12):
    """The Monte Carlo scatter of each estimate of one data set, which falls as the root of the simulations."""
    observed, paper = MODEL.simulate(TRUTH, seed=1), {"learn": False, "adjustment": "plain", "accept": 0.01}
    runs = [clone(observed, ["pair_counts"], seed) for seed in range(seeds)]
    found = [table["mle"] for table, _ in runs if table["mle"].notna().all()]
    share("runs with no estimate", np.arange(seeds) >= len(found), high=0.02)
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
    # With so few seeds an SD is good to about a fifth, and the ratio of two variances to a factor of two.
    (_, cloning), (rejection, draws), (default, _) = results.values()
    needed = draws * (np.std(rejection, axis=0, ddof=1) / ours) ** 2
    within("simulations that the paper's rejection needs for p_divide, over ours", needed[1] / cloning, low=2)
    for name, mle, mean, width in zip(TRUTH, np.mean(found, 0), np.mean(default, 0), (0.24, 0.0008), strict=True):
        near(f"the mean MLE of {name}, beside the posterior mean", mle, mean, width / 4)


PARTS = (coverage, table_2, cost)
