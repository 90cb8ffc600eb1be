"""Information gain against known values, and the findings of Parker et al. (2018)."""

import numpy as np
from support.closed_forms import CLOSED_FORMS, joint
from support.shared import parker_observed

import motilefit as mf

from .verdict import near, needs_reference_data, within

TRUTH = {"p_move": 0.25, "p_divide": 0.0025}
QUIET = {"workers": 1, "progress": False}


def gains():
    for name, make in CLOSED_FORMS.items():
        samples = [make(np.random.default_rng(seed), 2000) for seed in range(20)]
        errors, (columns, exact) = [joint(own)["gain"] - exact for own, exact in samples], samples[0]
        grid = joint(columns, method="grid")["gain"] - exact if len(columns) == 2 else np.nan
        near(f"{name}: the mean error of a gain of {exact:.2f} (the grid's is {grid:+.2f})", np.mean(errors), 0, 0.08)
        within("its SD", np.std(errors), high=0.08)


def published_gains():
    """The ranges come from the first author's saved tables. Each is widened by 0.3, as we keep only 200 draws."""
    needs_reference_data()
    published = {"cell_count": (2.5, 2.6), "displacement": (2.8, 3.1), "pair_counts": (3.4, 3.7)}
    table = mf.reference_table(mf.ExclusionProcess(), list(published), seed=1, **QUIET)
    for name, (low, high) in published.items():
        posterior = table.posterior(parker_observed(), [name], learn=False, adjustment=None, accept=0.01, chains=1)
        for method in ("neighbours", "grid"):
            gain = mf.information_gain(posterior, method=method).loc["joint", "gain"]
            within(f"{name}, by {method}", gain, low - 0.3, high + 0.3)


def findings():
    """Gains are in nats. One below 1 narrows an interval by less than a factor of 3."""
    designs = {(rows, n): mf.ExclusionProcess(seeded_rows=rows, cells=n) for rows in (24, 12, 6) for n in (24, 48, 72)}
    named = {f"{rows} rows, {cells} cells": model for (rows, cells), model in designs.items()}
    table = mf.compare_designs(named, truth=TRUTH, seed=1, progress=False)
    table["weaker"] = table[["gain_p_move", "gain_p_divide"]].min(axis=1)
    best = table[table["best"]].droplevel(1).pivot(columns=["tracks", "size"], values="gain").sort_index(axis=1)
    print(best.round(2).to_string())
    within("the largest standard error of a winner", table[table["best"]]["standard_error"].max(), high=0.3)
    uniform = table[table.index.get_level_values("design").str.startswith("24 rows")]
    within("uniform: the most that one statistic gains for both", uniform[uniform["size"] == 1]["weaker"].max(), high=1)
    within("uniform: the most for p_move without tracks", uniform[~uniform["tracks"]]["gain_p_move"].max(), high=1)
    within("scratch: row_pair_counts, for both", table.loc[("6 rows, 24 cells", "row_pair_counts"), "weaker"], low=1.5)
    pairs, triples = (best.xs(size, axis=1, level="size").max(axis=1) for size in (2, 3))
    for rows in (24, 12, 6):
        more = pairs[f"{rows} rows, 72 cells"] - pairs[f"{rows} rows, 24 cells"]
        within(f"{rows} rows: what 72 cells add to the best pair's gain with 24", more, low=0)
    within("the most that a third statistic adds", (triples - pairs).max(), high=0.3)


def shortcut():
    """compare_designs against the whole of ReferenceTable.posterior, and against the paper's adjustment.

    Each side is a mean over ten data sets, so their difference has a standard error of about 0.1.
    """
    model, names = (
        mf.ExclusionProcess(),
        ["cell_count", "displacement", "pair_counts", "row_pair_counts", "pair_correlation"],
    )
    options = {"statistics": names, "truth": TRUTH, "seed": 1, **QUIET}
    rankings = {a: mf.compare_designs({"": model}, adjustment=a, **options).loc[""] for a in ("bounded", "plain", None)}
    table, data = mf.reference_table(model, names, seed=2, **QUIET), [model.simulate(TRUTH, seed=s) for s in range(10)]
    for chosen in (names[:1], names[2:3], names[:2], names[2:]):
        whole = np.mean([mf.information_gain(table.posterior(d, chosen)).loc["joint", "gain"] for d in data])
        gains = {adjustment: ranking.loc[" + ".join(chosen), "gain"] for adjustment, ranking in rankings.items()}
        others = f"plain gives {gains['plain']:.2f}, and no adjustment {gains[None]:.2f}"
        near(f"{' + '.join(chosen)} ({others})", gains["bounded"], whole, 0.35)


PARTS = (gains, published_gains, findings, shortcut)
