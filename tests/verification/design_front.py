"""The optimiser's front against the paper's tracked growth-to-confluence assay, scored again by rejection."""

import itertools

import motilefit as mf
from motilefit.studies import AssayDesign, DesignProblem, LabCost

from .verdict import holds, near, within

TRUTH = {"p_move": 0.25, "p_divide": 0.0025}
QUIET = {"workers": 1, "progress": False}
FITTED = ["cell_count", "robust_invasion_depth", "profile_decay", "robust_displacement"]
PAPER = AssayDesign()
HALF = LabCost()(PAPER) / 2


def front():
    whole = mf.studies.optimise_design(TRUTH, seed=1, **QUIET)
    problem = DesignProblem(TRUTH, seed=99, workers=1)
    gain = problem.score([PAPER], fresh=True)["gain"].item()
    precise = mf.studies.optimise_design(TRUTH, precision={"diffusivity": 0.1}, seed=1, **QUIET)
    designs = {
        "the paper's": PAPER,
        "cheapest that is as good": AssayDesign.from_row(whole[whole["gain"] >= gain].iloc[0]),
        "best at half the cost": AssayDesign.from_row(whole[whole["cost"] <= HALF].iloc[-1]),
        "cheapest for ±10%": AssayDesign.from_row(precise.iloc[0]),
    }
    table = problem.score(list(designs.values()), fresh=True).set_axis(list(designs))
    models = {name: design.model() for name, design in designs.items()}
    options = {"statistics": FITTED, "truth": TRUTH, "largest_set": 4, "data_sets": 30, "seed": 99, "draws": 10_000}
    best = mf.compare_designs(models, **options, **QUIET).groupby("design").head(1).droplevel("statistics")
    print(table.assign(by_rejection=best["gain"], standard_error=best["standard_error"]).round(3).to_string())
    for name, row in table.iterrows():
        near(f"{name}: the gain by rejection, beside Fisher's", best.loc[name, "gain"], row["gain"], 0.3)
    as_good = table.loc["cheapest that is as good"]
    within("the share of the paper's cost that buys its gain", as_good["cost"] / LabCost()(PAPER), high=0.75)
    within("that design's gain, scored again", as_good["gain"], low=gain - 0.15)
    within("the precision of the cheapest for ±10%", table.loc["cheapest for ±10%", "diffusivity_precision"], high=0.11)


def grid():
    """With no search: every design of a grid, with as many replicates as half of the paper's cost buys."""
    times = [(8,), (14,), (20,), (28,), (4, 14), (5, 22)]
    wells = itertools.product((0, 12, 18), (50, 100, 150, 250), times, (1,), (0, 2, 4, 7, 12, 24))
    designs = []
    for well in (AssayDesign(*values) for values in wells if values[1] <= 0.8 * 32 * (24 - values[0])):
        designs += [d for n in range(1, 10) if LabCost()(d := well._replace(replicates=n)) <= HALF][-1:]
    problem = DesignProblem(TRUTH, seed=1, workers=1)
    leaders = problem.score(designs).nlargest(12, "gain")
    best = problem.score([AssayDesign.from_row(row) for _, row in leaders.iterrows()], fresh=True).nlargest(3, "gain")
    print(f"Of {len(designs)} designs:", best.to_string(), sep="\n")
    found = AssayDesign.from_row(mf.studies.optimise_design(TRUTH, budget=HALF, seed=1, **QUIET).iloc[-1])
    searched, paper = problem.score([found, PAPER], fresh=True)["gain"]
    within("the optimiser's gain, which is within 0.2 of the grid's best", searched, low=best["gain"].max() - 0.2)
    within("the grid's best, which is below the paper's gain", best["gain"].max(), high=paper)


def dear_tracks():
    cost = LabCost(tracked_hour=0.5)
    best = AssayDesign.from_row(
        mf.studies.optimise_design(TRUTH, cost=cost, budget=cost(PAPER) / 2, seed=1, **QUIET).iloc[-1]
    )
    table = DesignProblem(TRUTH, cost=cost, seed=99, workers=1).score([PAPER, best], fresh=True)
    print(table.to_string())
    holds("the best design at half the cost is a scratch with no tracks", best.scratch_rows and not best.tracked_cells)
    within("its gain, which is above the paper's", table["gain"].iloc[1], low=table["gain"].iloc[0])


PARTS = (front, grid, dear_tracks)
