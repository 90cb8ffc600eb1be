import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from support.seen_with_noise import NOISE, SeenWithNoise, clutter, first

import motilefit as mf
from motilefit.inference.simulator import Simulator
from motilefit.running.seeds import Streams
from motilefit.studies import AssayDesign, DesignProblem, LabCost, optimise_design
from motilefit.studies.design.assay import fisher_information

TRUTH = {"p_move": 0.25, "p_divide": 0.0025}
SMALL = {"population": 8, "generations": 2, "simulations": 400, "cells": (10, 40), "duration": ("3 h", "6 h")}
SMALL |= {"seed": 1, "progress": False}


@pytest.fixture(scope="module")
def problem():
    return DesignProblem(TRUTH, seed=1)


def test_fisher_information_is_not_inflated_by_statistics_that_mean_nothing():
    simulator, truth = Simulator(SeenWithNoise(), [first, clutter]), np.array([0.5, 0.5])
    found = np.array([fisher_information(simulator, truth, 400, Streams(seed)) for seed in range(100)])
    assert abs(found[:, 0, 0].mean() - (0.5 / NOISE) ** 2) < 4 * found[:, 0, 0].std() / 10
    assert found[:, 1, 1].mean() < 1  # with the excess left in, 30 / (400 × 0.15²) = 3.3


def test_the_papers_assay_scores_as_its_real_posteriors_do(problem):
    design = AssayDesign()
    row = problem.score([design], fresh=True).iloc[0]
    options = {"statistics": ["cell_count", "displacement"], "truth": TRUTH, "draws": 10_000, "seed": 1}
    best = mf.compare_designs({"paper": design.model()}, **options).iloc[0]
    assert row["gain"] == pytest.approx(best["gain"], abs=0.2)
    sd = 0.99 * np.exp(-best["gain_p_move"]) / np.sqrt(2 * np.pi * np.e)
    assert row["diffusivity_precision"] == pytest.approx(1.645 * sd / 0.25, rel=0.15)


@given(st.lists(st.floats(0, 1), min_size=7, max_size=7))
def test_every_point_is_an_assay_within_the_ranges(problem, x):
    design = problem.design(np.array(x))
    values = design._asdict() | {"duration": design.times_h[-1], "images": len(design.times_h)}
    assert all(low <= values[name] <= high for name, (low, high) in problem.ranges.items())
    assert design.model().design()["initial cell counts"] == [design.cells] * design.replicates


def test_the_front_rises_meets_its_limits_and_does_not_depend_on_workers(tmp_path):
    limits = {"precision": {"diffusivity": 0.15}, "budget": 400}
    one, two = (optimise_design(TRUTH, workers=workers, **limits, **SMALL) for workers in (1, 2))
    mf.save(one, tmp_path / "front.nc")
    assert mf.load(tmp_path / "front.nc").equals(two)
    assert (one[["cost", "gain"]].diff()[1:] > 0).all(axis=None)
    assert one["diffusivity_precision"].max() <= 0.15 < 1 < len(one)
    assert LabCost()(AssayDesign.from_row(one.iloc[-1])) == one["cost"].max() <= 400
    assert len(mf.plots.design_front(one).axes) == 3


def test_a_lab_that_cannot_afford_tracks_is_told_to_scratch():
    options = SMALL | {"population": 24, "cost": LabCost(tracked_hour=1000), "precision": {"diffusivity": 0.25}}
    cheapest = optimise_design(TRUTH, **options).iloc[0]
    assert cheapest["tracked_cells"] == 0 < cheapest["scratch_rows"]


def test_the_problem_works_in_pymoos_own_driver(problem):
    result = minimize(problem, NSGA2(pop_size=4), ("n_gen", 1), seed=1)
    np.testing.assert_allclose(np.exp(result.F[:, 0]), [LabCost()(problem.design(x)) for x in result.X])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"precision": {"speed": 0.1}}, "must be a dict for some of"),
        ({"precision": 0.1}, "must be a dict for some of"),
        ({"precision": {"diffusivity": 1e-4}}, "No design was found"),
        ({"replicates": 3}, r"must be \(least, most\)"),
        ({"duration": (4, 12)}, "with a unit"),
        ({"cells": (500, 600)}, "do not fit"),
        ({"microscope": {"cells": 3}}, "microscope takes"),
        ({"cost": lambda design: -1}, "The cost of"),
        ({"truth": {"diffusivity": 5000, "proliferation_rate": 0.05}}, "inside the prior"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        optimise_design(**{"truth": TRUTH} | SMALL | options)
