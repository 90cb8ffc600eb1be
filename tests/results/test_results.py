import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support import toys

import motilefit as mf
from motilefit.results.cautions import about_chains
from motilefit.results.labels import ModelCard
from motilefit.results.particles import Particles, resample
from motilefit.results.posterior import to_tree

pytestmark = pytest.mark.arviz


def test_arviz_works_on_a_result(posterior):
    assert list(az.summary(posterior).index) == ["p_move", "p_divide", "diffusivity", "proliferation_rate"]
    assert az.rhat(posterior)["p_move"] < 1.05
    assert az.ess(posterior)["p_move"] > 250
    az.plot_pair(posterior, var_names=["diffusivity", "proliferation_rate"])
    for plot in ["plot_ppc"] if az.__version__.startswith("0.") else ["plot_ppc_dist", "plot_ppc_interval"]:
        getattr(az, plot)(posterior)
    plt.close("all")


def test_rates_are_in_physical_units(posterior):
    group = posterior.posterior
    np.testing.assert_allclose(group["diffusivity"], group["p_move"] * 18.75**2 * 24 / 4)
    np.testing.assert_allclose(group["proliferation_rate"], group["p_divide"] * 24)
    assert (group["diffusivity"].attrs["units"], group["proliferation_rate"].attrs["units"]) == ("µm²/h", "1/h")


def test_ess_does_not_flatter_uneven_weights():
    generator, chains = np.random.default_rng(1), []
    for _ in range(4):
        theta = generator.normal(size=(1000, 1))
        chains.append(Particles(theta, theta, generator.lognormal(sigma=1.3, size=1000), np.zeros(1000)))
    draws = resample(chains, generator)[..., 0]
    assert az.ess(draws) < draws.size <= sum(chain.effective_size for chain in chains)


def test_a_posterior_comes_back_whole_through_us_or_arviz(posterior, tmp_path):
    path = tmp_path / "posterior.nc"
    mf.save(posterior, path)
    mf.save(mf.load(path), path)
    loaded = mf.load(path)
    assert type(loaded) is type(posterior) is type(az.from_netcdf(path))
    xr.testing.assert_identical(to_tree(loaded), to_tree(posterior))


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
def test_a_table_comes_back_and_gives_the_same_posterior(scratch, observed, tmp_path):
    front = mf.statistic(lambda well: well.final.y.max(), name="gyration")
    table = mf.reference_table(scratch, ["cell_count", "pair_counts", front], draws=500, seed=2**63, progress=False)
    mf.save(table, tmp_path / "table.nc")
    again = mf.load(tmp_path / "table.nc", statistics=[front]).posterior(observed)
    xr.testing.assert_identical(to_tree(again), to_tree(table.posterior(observed)))
    with pytest.raises(ValueError, match="needs your gyration again"):
        mf.load(tmp_path / "table.nc").posterior(observed)


def test_a_failed_save_leaves_the_earlier_file(posterior, tmp_path, monkeypatch):
    def fill_the_disk(descriptor):
        raise OSError("No space left on device")

    mf.save(posterior, tmp_path / "result.nc")
    monkeypatch.setattr("os.fsync", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        mf.save(posterior, tmp_path / "result.nc")
    assert [path.name for path in tmp_path.iterdir()] == ["result.nc"]
    assert mf.load(tmp_path / "result.nc").posterior.equals(posterior.posterior)


def test_foreign_cut_and_newer_files_are_explained(posterior, tmp_path):
    path = tmp_path / "result.nc"
    for attributes, message in (({}, "no result of motilefit"), ({"motilefit_format": 99}, "Upgrade")):
        xr.Dataset({"y": toys.seen(1)}, attrs=attributes).to_netcdf(path, engine="h5netcdf")
        with pytest.raises(ValueError, match=message):
            mf.load(path)
    mf.save(posterior, path)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(ValueError, match="not a whole netCDF file"):
        mf.load(path)


def test_tables_of_results_come_back_whole(posterior, scratch, tmp_path):
    options = {"statistics": ["cell_count", "displacement"], "draws": 1000, "data_sets": 2, "seed": 1}
    for table in (mf.information_gain(posterior), mf.compare_designs({"µ/1": scratch}, progress=False, **options)):
        mf.save(table, tmp_path / "table.nc")
        pd.testing.assert_frame_equal(loaded := mf.load(tmp_path / "table.nc"), table)
        assert loaded.attrs == table.attrs
    with pytest.raises(ValueError, match="not a whole result"):
        mf.save(pd.DataFrame({"a": [1]}), tmp_path / "table.nc")


def test_chains_that_disagree_are_named(scratch):
    draws = np.random.default_rng(1).normal(size=(2, 200, 2))
    assert list(about_chains(ModelCard.of(scratch), draws)) == []
    draws[0, :, 1] += 2
    (caution,) = about_chains(ModelCard.of(scratch), draws)
    assert "disagree on p_divide (" in caution
