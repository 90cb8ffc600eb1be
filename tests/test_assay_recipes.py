import re

import pytest

import motilefit as mf


@pytest.mark.arviz
def test_scratch_assay_recovers_what_it_simulated(run_recipe, tmp_path, capsys):
    names = run_recipe("scratch_assay.py")
    assert re.search(r"truth +estimate.*\n +diffusivity +300 ", capsys.readouterr().out)
    saved = mf.load(tmp_path / "scratch_assay_results/posterior.nc")
    line = mf.summary(saved, level=0.999).set_index("quantity")
    for name, truth in names["truth"].items():
        assert line.loc[name, "low"] < truth < line.loc[name, "high"]
        wells = saved["wells"][name].mean("well")
        assert abs(wells.mean() - truth) < 4 * wells.std() < truth / 2
    assert len(list(tmp_path.glob("*/*.png"))) == 5


def test_scratch_assay_reads_the_users_files(run_recipe, tmp_path, capsys):
    simulated = mf.ExclusionProcess(replicates=1, cells=72).simulate({"p_move": 0.2, "p_divide": 0.003}, seed=1)
    for time, image in simulated.to_dataframe().groupby("time_h"):
        image[["x", "y"]].to_csv(tmp_path / f"{time:g}.csv")
    options = ["--well", "0.csv", "12.csv", "--field", 600, 450, "--cell-diameter", 18.75]
    names = run_recipe("scratch_assay.py", *options, "--times", "0 h", "12 h")
    assert mf.stats.cell_count(names["observed"]) == mf.stats.cell_count(simulated)
    with pytest.raises(SystemExit):
        run_recipe("scratch_assay.py", *options, "--times", "0", "12")
    assert "with a unit" in capsys.readouterr().err


def test_custom_statistic(run_recipe):
    names = run_recipe("custom_statistic.py")
    assert 300 < names["low"] < names["high"] < 800


def test_with_pyabc(run_recipe):
    names = run_recipe("with_pyabc.py")
    assert names["after"]["p_move"].std() < names["before"]["p_move"].std() / 2


def test_check_a_fit(run_recipe, tmp_path):
    assert (mf.checks.recovery(run_recipe("check_a_fit.py")["trials"])["contraction"] > 0.95).all()
    assert len(list(tmp_path.glob("*/*.png"))) == 5


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
def test_wound_curves_recovers_what_it_simulated(run_recipe, tmp_path):
    table = mf.summary(run_recipe("wound_curves.py")["posterior"], level=0.999).set_index(["quantity", "condition"])
    for condition, truth in (("control", 800), ("drug", 400)):
        assert table.loc[("diffusivity", condition), "low"] < truth < table.loc[("diffusivity", condition), "high"]
    assert len(list(tmp_path.glob("*/*.png"))) == 2
