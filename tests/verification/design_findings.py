"""Information gain against known values, and the findings of Parker et al. (2018).

Arguments choose parts: gains, findings, shortcut. `findings` reads what `python -m benchmarks.designs` wrote.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from support.closed_forms import CLOSED_FORMS, joint
from support.shared import parker_observed

import motilefit as mf

TRUTH = {"p_move": 0.25, "p_divide": 0.0025}
QUIET = {"workers": 1, "progress": False}


def gains():
    for name, make in CLOSED_FORMS.items():
        samples = [make(np.random.default_rng(seed), 2000) for seed in range(20)]
        errors, (columns, exact) = [joint(own)["gain"] - exact for own, exact in samples], samples[0]
        grid = joint(columns, method="grid")["gain"] - exact if len(columns) == 2 else np.nan
        print(f"{name}: exact {exact:.2f}, error {np.mean(errors):+.3f} (SD {np.std(errors):.3f}), grid {grid:+.2f}")
    table = mf.reference_table(mf.ExclusionProcess(), ["cell_count", "displacement", "pair_counts"], seed=1, **QUIET)
    for name in table.layout.names:
        posterior = table.posterior(parker_observed(), [name], learn=False, adjustment=None, accept=0.01, chains=1)
        print(
            name,
            [mf.information_gain(posterior, method=m).loc["joint"].round(2).tolist() for m in ("neighbours", "grid")],
        )


def findings():
    table = pd.read_csv("design_study.csv", index_col=[0, 1])
    table["weaker"] = table[["gain_p_move", "gain_p_divide"]].min(axis=1)
    singles = table[table["size"] == 1]
    print(
        table[table["best"]].droplevel(1).pivot(columns=["tracks", "size"], values="gain").sort_index(axis=1).round(2)
    )
    print("Largest standard error of a winner:", table[table["best"]]["standard_error"].max())
    print(
        "The single statistic that says most of both:",
        singles.loc[singles.groupby("design")["weaker"].idxmax()],
        sep="\n",
    )
    print(
        "The most about p_move without tracks:",
        table[~table["tracks"]].groupby("design")["gain_p_move"].max(),
        sep="\n",
    )
    by_design = singles["gain"].unstack("design")
    for rows in (24, 12, 6):
        more = by_design[f"{rows} rows, 72 cells"] - by_design[f"{rows} rows, 24 cells"]
        print(f"{rows} rows, 72 cells against 24:", more.round(2).to_dict())


def shortcut():
    """compare_designs against the whole of ReferenceTable.posterior, and against the paper's adjustment."""
    model, names = (
        mf.ExclusionProcess(),
        ["cell_count", "displacement", "pair_counts", "row_pair_counts", "pair_correlation"],
    )
    options = {"statistics": names, "truth": TRUTH, "seed": 1, **QUIET}
    rankings = {a: mf.compare_designs({"": model}, adjustment=a, **options).loc[""] for a in ("bounded", "plain", None)}
    table, data = mf.reference_table(model, names, seed=2, **QUIET), [model.simulate(TRUTH, seed=s) for s in range(10)]
    for chosen in (names[:1], names[2:3], names[:2], names[2:]):
        whole = np.mean([mf.information_gain(table.posterior(d, chosen)).loc["joint", "gain"] for d in data])
        print(chosen, f"{whole:.2f}", {a: f"{r.loc[' + '.join(chosen), 'gain']:.2f}" for a, r in rankings.items()})


if __name__ == "__main__":
    warnings.simplefilter("ignore", mf.FitWarning)
    pd.set_option("display.width", 200, "display.max_columns", 20)
    for part in sys.argv[1:] or ["gains", "findings", "shortcut"]:
        {"gains": gains, "findings": findings, "shortcut": shortcut}[part]()
