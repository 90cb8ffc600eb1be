"""Files that earlier versions wrote must still open. They are never written again: see stored/write.py."""

import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import jobs

import motilefit as mf
from motilefit.running.job import Job
from motilefit.running.storage import FORMAT_VERSION, read_tree

STORED = Path(__file__).with_name("stored")
FILES = pytest.mark.parametrize("path", sorted(STORED.glob("*/*.nc")), ids=lambda path: "/".join(path.parts[-2:]))


@FILES
@pytest.mark.arviz
def test_a_stored_file_opens_with_all_that_it_holds(path, tmp_path):
    mf.save(mf.load(path), tmp_path / "again.nc")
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
    assert float(posterior["p_move"].median()) == pytest.approx(jobs.TRUTH["p_move"], abs=0.2)


def test_stored_progress_opens(tmp_path):
    with Job(checkpoint=shutil.copytree(STORED / "format_1" / "progress", tmp_path / "progress")) as job:
        assert job.streams.seed == 7


def test_every_kind_of_file_is_stored():
    source = "".join(path.read_text("utf8") for path in Path(mf.__file__).parent.rglob("*.py"))
    kinds = set(re.findall(r'(?:stamp\(|KIND = )"(\w+)"', source))
    assert kinds == {path.stem for path in (STORED / f"format_{FORMAT_VERSION}").iterdir()}
