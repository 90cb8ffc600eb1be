import arviz as az
import dask
import h5py
import pandas as pd
import pytest
import xarray as xr
from support import jobs

import motilefit as mf
from motilefit.running.storage import read_tree, write_tree


def small_table(**options):
    return mf.reference_table(jobs.lattice(), jobs.STATISTICS, draws=300, seed=1, progress=False, **options)


def damaged(content):
    for start in range(0, len(content), 1024):
        yield (content[:start] + bytes(1024) + content[start + 1024 :])[: len(content)]
        yield content[:start]
    for place in [*range(64), *range(64, len(content), 97)]:
        yield content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # h5netcdf's, if it cannot open a file
@pytest.mark.parametrize("pattern", ["table.nc", "progress-*.nc"])
def test_no_damaged_copy_opens_with_other_values(tmp_path, pattern):
    mf.save(small_table(checkpoint=tmp_path), tmp_path / "table.nc")
    (path,) = tmp_path.glob(pattern)
    whole, errors = read_tree(path), []
    for content in damaged(path.read_bytes()):
        path.write_bytes(content)
        try:
            xr.testing.assert_identical(read_tree(path), whole)
        except ValueError as error:
            errors.append(str(error))
    assert all("damaged" in error for error in errors)


def test_other_programs_verify_the_arrays_and_may_change_a_file(tmp_path):
    mf.save(small_table(), path := tmp_path / "table.nc")
    with h5py.File(path, "r+") as file:
        assert file["summaries/cell_count"].fletcher32
        file["parameters/p_move"][0] = 0.5
    assert mf.load(path).theta[0, 0] == 0.5


def test_saving_keeps_a_files_permissions(tmp_path):
    (path := tmp_path / "table.nc").touch(0o600)
    mf.save(small_table(), path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_saving_leaves_dasks_configuration_alone(tmp_path):
    seen = []

    class Watched(xr.DataTree):
        def to_dataset(self, inherit=True):
            seen.append(dask.config.get("scheduler", None))
            return super().to_dataset(inherit)

    write_tree(Watched(xr.Dataset({"a": ("x", [1])})), tmp_path / "result.nc")
    assert set(seen) == {dask.config.get("scheduler", None)}


def again(result, tmp_path):
    mf.save(result, tmp_path / "result.nc")
    return mf.load(tmp_path / "result.nc")


def test_a_profile_and_a_comparison_of_fronts_come_back(tmp_path):
    profile = mf.motility_profile(jobs.tracks(), min_displacement=8)
    loaded = again(profile, tmp_path)
    assert (repr(loaded), loaded.msd_slope) == (repr(profile), profile.msd_slope)
    pd.testing.assert_frame_equal(loaded.by_track, profile.by_track)
    comparison = mf.compare_fronts({f"Lévy/{seed}": jobs.run(jobs.calibrate, seed=seed) for seed in (1, 2)})
    assert repr(again(comparison, tmp_path)) == repr(comparison)


@pytest.mark.arviz
def test_the_tables_of_checks_come_back(table, posterior, observed, tmp_path):
    trials = mf.checks.rehearse(table, jobs.STATISTICS, trials=20, progress=False)
    checks = [check(trials) for check in (mf.checks.ranks, mf.checks.coverage, mf.checks.recovery)]
    for frame in (*checks, mf.checks.goodness_of_fit(posterior), mf.checks.tolerance(table, observed, jobs.STATISTICS)):
        pd.testing.assert_frame_equal(again(frame, tmp_path), frame)


@pytest.mark.arviz
def test_a_posterior_that_arviz_wrote_again_still_opens(posterior, tmp_path):
    mf.save(posterior, tmp_path / "ours.nc")
    az.from_netcdf(tmp_path / "ours.nc").to_netcdf(tmp_path / "theirs.nc", engine="h5netcdf")
    assert mf.load(tmp_path / "theirs.nc").posterior.equals(posterior.posterior)
