import pytest
from support.groups import labelled_tracks

import motilefit as mf

pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning")


def test_design_an_assay(run_recipe, tmp_path, capsys):
    names = run_recipe("design_an_assay.py", "--quick")
    assert "simulated" in capsys.readouterr().out
    assert names["front"]["diffusivity_precision"].max() <= 0.1
    assert len(list(tmp_path.glob("*/*.png"))) == 3


@pytest.mark.arviz
def test_data_cloning(run_recipe, tmp_path):
    truth = run_recipe("data_cloning.py")["truth"]
    found = mf.load(tmp_path / "data_cloning_results/estimate.nc")["estimate"].sel(parameter=list(truth))
    assert (abs(found["mle"] - list(truth.values())) < 4 * found["standard_error"]).all()


@pytest.mark.arviz
def test_compare_conditions_finds_the_halved_diffusivity(run_recipe, tmp_path):
    run_recipe("compare_conditions.py")
    found = mf.load(tmp_path / "conditions_results/comparison.nc")["comparison"].sel(rate="diffusivity")
    assert found["low_95"].item() < 0.5 < found["high_95"].item() < 1


def test_compare_conditions_reads_labelled_tracks(run_recipe, tmp_path):
    rows = [{"condition": name, "replicate": day, "speed": len(name)} for name in ("drug", "no") for day in "ABC"]
    labelled_tracks(rows).to_csv(path := tmp_path / "movies.csv")
    table = mf.summary(run_recipe("compare_conditions.py", "--tracks", path, "--control-name", "no")["result"])
    assert table.loc[0, "estimate"] == pytest.approx(2, rel=0.15)
    assert len(list(tmp_path.glob("*/*.png"))) == 2


def test_compare_conditions_reads_the_users_files(run_recipe, tmp_path, capsys):
    wells = mf.ExclusionProcess(replicates=4, duration="2 h").simulate({"p_move": 0.3, "p_divide": 0.005}, seed=1)
    arguments = ["--field", 600, 450, "--cell-diameter", 18.75, "--times", "0 h", "2 h"]
    for (well, time), image in wells.to_dataframe().groupby(["well", "time_h"]):
        image[["x", "y"]].to_csv(path := tmp_path / f"{well} {time}.csv")
        arguments += [] if time else ["--control" if well < "replicate 3" else "--treated"]
        arguments.append(path)
    assert run_recipe("compare_conditions.py", *arguments)["result"]["wells"].sizes["well"] == 4
    with pytest.raises(SystemExit):
        run_recipe("compare_conditions.py", *arguments[:-3])
    assert "two or more wells" in capsys.readouterr().err


def test_parker2018(run_recipe, tmp_path, capsys):
    names = run_recipe("parker2018.py", "--quick", "--large-domain", "--duration", "1 h")
    assert len(names["ranking"]) == 9 * 377
    assert len(list(tmp_path.glob("*/figure_*.png"))) == 17
    assert capsys.readouterr().out.count(" to ") == 8
