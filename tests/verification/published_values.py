"""Parker, Simpson & Baker (2018): the values in their Table 2 and in their saved simulations."""

import numpy as np
import pandas as pd
from support.shared import SHARED, parker_observed

import motilefit as mf

from .verdict import near, needs_reference_data

QUIET = {"progress": False}


def means():
    """The third pair count lies 1.6% from its published value. These draws put the 2% limit 6 standard errors away."""
    model, truth = mf.ExclusionProcess(), {"p_move": (0.25, 0.250001), "p_divide": (0.0025, 0.002500001)}
    names = ["cell_count", "displacement", "pair_counts"]
    at_truth = mf.reference_table(model, names, draws=30_000, prior=truth, seed=1, **QUIET).values.mean(axis=0)
    labels = [*names[:2], *(f"pair count {distance}" for distance in range(1, 5))]
    for label, ours, theirs in zip(labels, at_truth[:6], [44.0, 41.4, 10.2, 18.7, 26.1, 31.3], strict=True):
        near(f"mean {label} at the truth", ours, theirs, 0.02 * theirs)
    over_the_prior = mf.reference_table(model, ["cell_count"], seed=2, **QUIET).values.mean()
    near("mean cell_count over the prior", over_the_prior, 89.4, 0.02 * 89.4)


def prior_mads():
    needs_reference_data()
    published = pd.read_csv(SHARED / "data/assays/parker2018/prior_mads.csv").groupby(["seeded_rows", "cells"])
    for rows, cells in [(6, 24), (6, 72), (24, 24), (24, 72)]:
        model, mads = mf.ExclusionProcess(seeded_rows=rows, cells=cells), published.get_group((rows, cells))
        summaries = mf.reference_table(model, mf.stats.PARKER_2018, draws=5000, seed=1, **QUIET).summaries
        for name, values in summaries.items():
            expected = mads[mads["statistic"] == name]["mad"].to_numpy() * (36 / 35 if name == "displacement" else 1)
            found = np.atleast_1d(abs(values - values.median("draw")).median("draw"))
            for ours, theirs in zip(found[:2], expected[:2], strict=True):
                near(f"MAD of {name}, {rows} rows and {cells} cells", ours, theirs, 0.15 * theirs)


def rejection_intervals():
    """From random first lattices. The ends of an interval from 200 draws are noisy, so six tables are averaged."""
    needs_reference_data()
    rows = [
        ("displacement", "p_move", (0.231, 0.300), 0.015),
        ("pair_counts", "p_move", (0.174, 0.310), 0.025),
        ("pair_counts", "p_divide", (0.00215, 0.00270), 0.00012),
        ("cell_count", "p_divide", (0.00220, 0.00282), 0.00012),
    ]
    names, paper = ["displacement", "pair_counts", "cell_count"], {"learn": False, "adjustment": "plain", "chains": 1}
    tables = [mf.reference_table(mf.ExclusionProcess(), names, seed=seed, **QUIET) for seed in range(6)]
    for statistic, parameter, interval, tolerance in rows:
        results = [table.posterior(parker_observed(), [statistic], accept=0.01, **paper) for table in tables]
        found = np.mean([np.quantile(result.posterior[parameter], [0.05, 0.95]) for result in results], axis=0)
        for side, ours, theirs in zip(("low", "high"), found, interval, strict=True):
            near(f"{side} end for {parameter} from {statistic}", ours, theirs, tolerance)


PARTS = (means, prior_mads, rejection_intervals)
