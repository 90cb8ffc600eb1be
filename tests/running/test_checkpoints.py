import os
import resource
import signal
import time

import h5py
import numpy as np
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from support import jobs
from support.jobs import JOBS, assert_same, counting, forked, lattice, run
from support.paragraphs import checked_paragraph

import motilefit as mf
from motilefit.inference.estimator.network import Networks
from motilefit.running.checkpoint import Checkpoint
from motilefit.running.job import Job, Task

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


def small_table(folder, model=None, statistics="cell_count", **options):
    options = {"draws": 50, "seed": 1, "progress": False, "checkpoint": folder} | options
    return mf.reference_table(model or lattice(), statistics, **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.nc")}


def exit_code(function):
    process = forked(function)
    process.join()
    return process.exitcode


@pytest.mark.parametrize("job", JOBS)
def test_a_killed_job_goes_on_to_the_same_result(job, tmp_path):
    with counting() as whole:
        expected = run(job, checkpoint=tmp_path / "whole")

    def die_half_way():
        keep, kept = Checkpoint.keep, []

        def keep_or_die(self, task, keys, rows):
            if sum(kept) > sum(whole) / 3:
                while not contents(self.folder):
                    time.sleep(0.01)
                os.kill(os.getpid(), signal.SIGKILL)
            kept.append(len(rows))
            keep(self, task, keys, rows)

        Checkpoint.keep = keep_or_die
        run(job, checkpoint=tmp_path / "killed", workers=1)

    assert exit_code(die_half_way) == -signal.SIGKILL
    with counting() as rest:
        assert_same(run(job, checkpoint=tmp_path / "killed", seed=None), expected)
    assert 0 < sum(rest) < sum(whole)
    assert "The random seed was 1." in checked_paragraph(expected, tmp_path)


def test_a_table_is_extended_with_the_seed_that_was_drawn(tmp_path):
    first = small_table(tmp_path, seed=None)
    with counting() as counts:
        longer, shorter = (small_table(tmp_path, seed=None, draws=draws) for draws in (120, 20))
    assert counts == [70, 0]
    assert_same(longer, small_table(None, seed=first.seed, draws=120))
    assert_same(shorter, small_table(None, seed=first.seed, draws=20))


@settings(max_examples=10)
@given(st.lists(st.lists(st.integers(0, 12), unique=True), min_size=2, max_size=3))
def test_each_row_is_computed_once_whatever_the_order(tmp_path_factory, requests):
    folder, computed = tmp_path_factory.mktemp("rows"), 0

    def square(x):
        return x[:, None] ** 2

    for request in requests:
        with Job(1, checkpoint=folder) as job, counting() as counts:
            job.identify("squares", dict)
            rows = job.run(Task(square, "square", 1, largest=3), np.array(request, float), threads=2)
        assert rows.ravel().tolist() == [x**2 for x in request]
        computed += sum(counts)
    assert computed == len(set().union(*requests))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"seed": 2}, r"another seed \(1, and now 2\)"),
        ({"model": lattice(cells=13)}, "another model"),
        ({"prior": {"p_move": (0, 0.5)}}, "another prior"),
        ({"prior": {"p_move": scipy.stats.beta(2, 9)}}, "another prior"),
        ({"statistics": "gyration"}, "another set of statistics"),
    ],
)
def test_progress_of_something_else_is_refused_and_left_alone(tmp_path, change, complaint):
    small_table(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=complaint):
        small_table(tmp_path, **change)
    small_table(tmp_path)
    assert contents(tmp_path) == before


def test_other_data_and_other_jobs_are_refused(tmp_path):
    options = {"runs": 1, "generations": 1, "replicates": 1, "seed": 1, "progress": False, "checkpoint": tmp_path}
    walk = mf.Brownian.like(jobs.tracks())
    mf.calibrate(walk, jobs.tracks(), **options)
    with pytest.raises(ValueError, match="another data set"):
        mf.calibrate(walk, jobs.tracks(seed=2), **options)
    with pytest.raises(ValueError, match=r"another job \(calibrate, and now reference_table\)"):
        small_table(tmp_path)


def test_a_statistic_that_reads_a_changed_file_is_refused(tmp_path):
    def scaled(replicate):
        return replicate.final.y.max() * float((tmp_path / "scale").read_text())

    (tmp_path / "scale").write_text("1")
    small_table(tmp_path, statistics=scaled)
    (tmp_path / "scale").write_text("2")
    with pytest.raises(ValueError, match="other numbers for the same seed"):
        small_table(tmp_path, statistics=scaled)


def test_a_job_that_made_no_progress_leaves_the_folder_free(tmp_path):
    with pytest.raises(MemoryError):
        small_table(tmp_path, draws=10**14)
    assert len(small_table(tmp_path, seed=2)) == 50


def test_a_second_process_is_turned_away(tmp_path):
    def second():
        while not (tmp_path / "taken").exists():
            time.sleep(0.01)
        with pytest.raises(RuntimeError, match="in use by a job that is still running"):
            small_table(tmp_path)

    process = forked(second)
    with Job(1, checkpoint=tmp_path):
        (tmp_path / "taken").touch()
        process.join()
    assert process.exitcode == 0
    assert_same(small_table(tmp_path), small_table(None))


def test_ctrl_c_keeps_finished_work(tmp_path, monkeypatch):
    keep, kept = Checkpoint.keep, []

    def keep_and_interrupt(self, task, keys, rows):
        keep(self, task, keys, rows)
        kept.append(len(rows))
        if len(kept) == 2:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "keep", keep_and_interrupt)
        with pytest.raises(KeyboardInterrupt):
            small_table(tmp_path, workers=1)
    with counting() as rest:
        assert_same(small_table(tmp_path), small_table(None))
    assert rest == [50 - sum(kept)]


def test_ctrl_c_while_the_classifier_trains_gives_no_half_trained_choice(monkeypatch):
    monkeypatch.setattr(Networks, "_backward", lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        run(jobs.choose_model)


def test_a_full_disk_leaves_earlier_files_whole(tmp_path):
    mf.save(small_table(tmp_path), tmp_path / "table.nc")
    before = contents(tmp_path)

    def with_no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
        with pytest.raises(OSError, match="too large"):
            mf.save(small_table(None, draws=2000), tmp_path / "table.nc")
        with pytest.warns(match="could not be saved"), pytest.raises(OSError, match="What was saved before is whole"):
            small_table(tmp_path, draws=10**6)

    assert exit_code(with_no_room) == 0
    assert contents(tmp_path) == before
    assert not list(tmp_path.glob(".*.partial"))


def test_a_kill_during_a_save_leaves_earlier_files_whole(tmp_path):
    mf.save(small_table(tmp_path), tmp_path / "table.nc")
    before = contents(tmp_path)
    for save in (lambda: mf.save(small_table(None), tmp_path / "table.nc"), lambda: small_table(tmp_path, draws=99)):

        def die_while_saving(save=save):
            os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
            save()

        assert exit_code(die_while_saving) == -signal.SIGKILL
    assert contents(tmp_path) == before
    assert_same(small_table(tmp_path, draws=99), small_table(None, draws=99))
    assert not list(tmp_path.glob(".*.partial/progress*"))


def test_damaged_newer_and_foreign_files_are_named(tmp_path):
    small_table(tmp_path / "other", seed=2)
    small_table(tmp_path)
    (path,), (foreign,) = tmp_path.glob("*.nc"), tmp_path.glob("other/*.nc")
    foreign = foreign.rename(tmp_path / foreign.name)
    with pytest.raises(ValueError, match="from different jobs"):
        small_table(tmp_path)
    foreign.unlink()
    with h5py.File(path, "r+") as file:
        file.attrs["motilefit_format"] = 99
    with pytest.raises(ValueError, match=r"format 99.*Upgrade"):
        small_table(tmp_path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(ValueError, match=f"{path.name} is not a whole"):
        small_table(tmp_path)


def test_a_checkpoint_must_be_a_folder(tmp_path):
    (tmp_path / "table.nc").write_text("a result")
    with pytest.raises(ValueError, match="is a file"):
        small_table(tmp_path / "table.nc")
    with pytest.raises(TypeError, match="path of a folder"):
        small_table(True)
