"""Parker, Simpson & Baker (2018): the values in their Table 2 and in their saved simulations."""

import numpy as np
import pandas as pd
import pytest
from support.shared import parker_observed

import motilefit as mf


def test_means_at_the_truth_and_over_the_prior(scratch, table):
    # The third pair count lies 1.6% from its published value. These draws put the 2% limit 6 standard errors away.
    truth, names = {"p_move": (0.25, 0.250001), "p_divide": (0.0025, 0.002500001)}, ["cell_count", "displacement"]
    at_truth = mf.reference_table(scratch, [*names, "pair_counts"], draws=30_000, prior=truth, seed=1, progress=False)
    count, path, *pairs = at_truth.values.mean(axis=0)
    np.testing.assert_allclose([count, path, *pairs[:4]], [44.0, 41.4, 10.2, 18.7, 26.1, 31.3], rtol=0.02)
    assert table.summaries["cell_count"].mean() == pytest.approx(89.4, rel=0.02)


@pytest.mark.parametrize(("rows", "cells"), [(6, 24), (6, 72), (24, 24), (24, 72)])
def test_prior_mads(shared, rows, cells):
    published = pd.read_csv(shared / "data/assays/parker2018/prior_mads.csv")
    published = published[(published["seeded_rows"] == rows) & (published["cells"] == cells)]
    model = mf.ExclusionProcess(seeded_rows=rows, cells=cells)
    summaries = mf.reference_table(model, mf.stats.PARKER_2018, draws=5000, seed=1, progress=False).summaries
    for name, values in summaries.items():
        expected = published[published["statistic"] == name]["mad"].to_numpy() * (
            36 / 35 if name == "displacement" else 1
        )
        found = np.atleast_1d(abs(values - values.median("draw")).median("draw"))
        np.testing.assert_allclose(found[:2], expected[:2], rtol=0.15, err_msg=name)


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
def test_table_2_rejection_intervals(shared):
    rows = [
        ("displacement", "p_move", (0.231, 0.300), 0.015),
        ("pair_counts", "p_move", (0.174, 0.310), 0.025),
        ("pair_counts", "p_divide", (0.00215, 0.00270), 0.00012),
        ("cell_count", "p_divide", (0.00220, 0.00282), 0.00012),
    ]
    # The ends of an interval from 200 draws are noisy, so six tables are averaged.
    names, model = ["displacement", "pair_counts", "cell_count"], mf.ExclusionProcess()
    tables = [mf.reference_table(model, names, seed=seed, progress=False) for seed in range(6)]
    for statistic, parameter, interval, tolerance in rows:
        options = {"learn": False, "adjustment": "plain", "accept": 0.01, "chains": 1}
        results = [table.posterior(parker_observed(), [statistic], **options) for table in tables]
        found = np.mean([np.quantile(result.posterior[parameter], [0.05, 0.95]) for result in results], axis=0)
        np.testing.assert_allclose(found, interval, atol=tolerance)
