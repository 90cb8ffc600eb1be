import pytest
from support.walks import HOMOGENEOUS

import motilefit as mf


def test_motility_models_finds_that_its_simulated_cells_differ(run_recipe, tmp_path):
    assert "HeteroCRW" in run_recipe("motility_models.py")["best"]
    assert (len(list(tmp_path.glob("*/*.nc"))), len(list(tmp_path.glob("*/*.png")))) == (6, 4)


def test_motility_models_reads_the_users_files(run_recipe, tmp_path):
    mf.HomoCRW(replicates=1, cells=40, duration="10 min").simulate(HOMOGENEOUS, seed=1).to_csv(tmp_path / "cells.csv")
    assert "CRW" in run_recipe("motility_models.py", "cells.csv")["best"]


def test_with_pymoo(run_recipe):
    assert run_recipe("with_pymoo.py")["best"]["speed_mean"] == pytest.approx(7, rel=0.15)


def test_custom_walk(run_recipe):
    comparison = run_recipe("custom_walk.py")["comparison"]
    assert comparison.ranking.index[0] == "StopAndGo"
    assert comparison.fronts["StopAndGo"].best["pause_chance"] == pytest.approx(0.3, abs=0.08)


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
def test_choose_a_walk(run_recipe):
    assert run_recipe("choose_a_walk.py", "--draws", 1000)["best"] == "InverseHomoCRW"


def test_read2016(run_recipe, tmp_path):
    names = run_recipe("read2016.py", "--quick")
    assert names["variation"].p_value <= 0.05
    assert names["comparison"].ranking.index[0] != "Brownian"
    assert len(list(tmp_path.glob("*/*.png"))) == 10


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
def test_describe_tracks(run_recipe, tmp_path):
    names = run_recipe("describe_tracks.py")
    assert names["found"].parts["Bias"] > 0.99
    for name, value in names["truth"].items():
        draws = names["found"].posterior.posterior[name]
        assert abs(draws.mean() - value) < 4 * draws.std()
    assert len(list(tmp_path.glob("*/*.png"))) == 4
