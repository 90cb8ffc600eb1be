"""Files that earlier versions wrote must still open. They are never written again: see stored/write.py."""

import json
import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.stats import lognorm
from support import jobs
from support.paragraphs import checked_paragraph

import motilefit as mf
from motilefit.running.job import Job
from motilefit.running.storage import FORMAT_VERSION, read_tree

STORED = Path(__file__).with_name("stored")
FILES = pytest.mark.parametrize("path", sorted(STORED.glob("*/*.nc")), ids=lambda path: "/".join(path.parts[-2:]))


@FILES
@pytest.mark.arviz
def test_a_stored_file_opens_with_all_that_it_holds(path, tmp_path):
    mf.save(result := mf.load(path), tmp_path / "again.nc")
    assert "motilefit" in checked_paragraph(result)
    stored, again = read_tree(path), read_tree(tmp_path / "again.nc")
    assert again.attrs["motilefit_kind"] == path.stem
    for node in stored.subtree:
        for name, values in node.data_vars.items():
            np.testing.assert_array_equal(again[node.path][name], values)


@FILES
def test_a_newer_format_is_explained(path, tmp_path):
    newer = shutil.copy(path, tmp_path)
    with h5py.File(newer, "r+") as file:
        file.attrs["motilefit_format"] = FORMAT_VERSION + 1
    with pytest.raises(ValueError, match=f"has format {FORMAT_VERSION + 1}, and this motilefit reads up to .* Upgrade"):
        mf.load(newer)


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
def test_a_stored_table_still_gives_a_posterior():
    table = mf.load(STORED / "format_1" / "reference_table.nc")
    posterior = table.posterior(jobs.assay()).posterior
    assert float(posterior["p_move"].std()) < 0.2  # the prior's is 0.29
    assert abs(posterior["p_move"].mean() - jobs.TRUTH["p_move"]) < 3.5 * posterior["p_move"].std()


@pytest.mark.arviz
def test_a_stored_front_is_exported_but_not_as_a_posterior():
    exported = mf.load(STORED / "format_2" / "front.nc").to_inference_data()
    assert all("units" in values.attrs for values in exported["pareto_front"].data_vars.values())
    assert not hasattr(exported, "posterior")


def test_stored_progress_opens(tmp_path):
    with Job(checkpoint=shutil.copytree(STORED / "format_1" / "progress", tmp_path / "progress")) as job:
        assert job.streams.seed == 7


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
def test_a_stored_table_with_a_users_statistic_is_checked_by_simulating_and_remembers_its_prior():
    path, prior = STORED / "format_1_release" / "reference_table.nc", {"diffusivity": lognorm(0.5, scale=300)}
    front, edited = (mf.statistic(lambda well, f=f: f(well.final.y), name="front") for f in (np.max, np.mean))
    with pytest.warns(match="cannot show whether front is as it was.*Give model="):
        mf.load(path, statistics=[front])
    with pytest.raises(ValueError, match="front does not give the values"):
        mf.load(path, statistics=[edited], model=jobs.lattice(), prior=prior)
    with pytest.warns(match="cannot show whether front is as it was"):  # since the kernel draws other numbers now
        posterior = mf.load(path, statistics=[front], model=jobs.lattice(), prior=prior).posterior(jobs.assay())
    recorded = json.loads(posterior.attrs["settings"])["prior"]["diffusivity"]
    assert recorded == {"distribution": "lognorm", "s": 0.5, "loc": 0, "scale": 300}


def test_a_stored_posterior_remembers_its_prior():
    posterior = mf.load(STORED / "format_1" / "posterior.nc")
    assert mf.information_gain(posterior).equals(mf.information_gain(posterior, jobs.lattice()))


def test_a_stored_fit_of_a_plate_still_gives_the_cell_line_and_each_wells_own_rates():
    posterior, cells = mf.load(STORED / "format_1_release" / "posterior.nc"), {"slow": 30, "middle": 31, "fast": 32}
    found = mf.summary(posterior).set_index("quantity")["estimate"]
    assert found["diffusivity"] == pytest.approx(float(posterior.posterior["diffusivity_population"].median()))
    wells = {
        name: mf.ExclusionProcess(replicates=1, cells=count, duration="6 h")
        .simulate({"diffusivity": diffusivity, "proliferation_rate": 0.05}, seed=count)
        .wells[0]
        for (name, count), diffusivity in zip(cells.items(), (100, 300, 900), strict=True)
    }
    for names in (("slow", "middle", "fast"), ("fast", "slow")):
        observed = mf.Assay(tuple(wells[name] for name in names), mf.ExclusionProcess().lattice, names)
        result = mf.studies.predict(posterior, observed, statistics="displacement", draws=200, progress=False)
        predicted = result["posterior_predictive"]["displacement"]
        mean, spread = predicted.mean(("chain", "draw")), predicted.std(("chain", "draw"))
        assert (abs(mean - result["observed_data"]["displacement"]) < 3.5 * spread).all()
        assert (spread < 0.4 * mean).all()  # with the population's spread of over 1 in the log, it would be near 1
    mf.plots.well_estimates(posterior).canvas.draw()


@pytest.mark.parametrize("folder", ["format_1", "format_2"])
def test_a_stored_comparison_gives_its_table(folder):
    comparison = mf.load(STORED / folder / "comparison.nc")
    assert mf.summary(comparison)["quantity"].tolist() == ["diffusivity", "proliferation_rate"]
    mf.plots.well_estimates(comparison).canvas.draw()
    mf.plots.effects(comparison).canvas.draw()
    with pytest.raises(ValueError, match="earlier version"):
        mf.plots.conditions(comparison)


def copy_of_progress(tmp_path, source=f"format_{FORMAT_VERSION}"):
    folder = shutil.copytree(STORED / source / "progress", tmp_path / "progress")
    return folder, {path: path.read_bytes() for path in folder.glob("*.nc")}


def test_stored_progress_is_resumed(tmp_path):
    folder, _ = copy_of_progress(tmp_path)
    expected = mf.reference_table(jobs.lattice(), "cell_count", draws=30, seed=7, progress=False)
    for new in (10, 0):
        with jobs.counting() as counts:
            table = mf.reference_table(jobs.lattice(), "cell_count", draws=30, checkpoint=folder, progress=False)
        jobs.assert_same(table, expected)
        assert counts == [new]


@pytest.mark.parametrize(
    ("source", "change"),
    [
        ("format_1", {}),  # these two were made with earlier kernels, which drew other random numbers
        ("format_1_release", {}),
        ("format_2", {"model": jobs.lattice(cells=13)}),
        ("format_2", {"statistics": "gyration"}),
        ("format_2", {"prior": {"p_move": (0, 0.5)}}),
    ],
)
def test_stored_progress_of_other_simulations_is_refused_and_left_whole(tmp_path, source, change):
    folder, before = copy_of_progress(tmp_path, source)
    options = {"model": jobs.lattice(), "statistics": "cell_count", "draws": 30, "progress": False} | change
    with pytest.raises(ValueError, match="was made with another"):
        mf.reference_table(checkpoint=folder, **options)
    assert {path: path.read_bytes() for path in folder.glob("*.nc")} == before


def test_every_kind_of_file_is_stored():
    source = "".join(path.read_text("utf8") for path in Path(mf.__file__).parent.rglob("*.py"))
    kinds = set(re.findall(r'(?:stamp\(|assemble\(|KIND = )"(\w+)"', source))
    assert kinds == {path.stem for path in (STORED / f"format_{FORMAT_VERSION}").iterdir()}
