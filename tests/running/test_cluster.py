"""On a real cluster of two processes."""

import os
import re
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from support import jobs
from support.jobs import JOBS, assert_same, counting, lattice, run
from support.shared import ROOT

import motilefit as mf
from motilefit.running import cluster as _cluster


@pytest.fixture(scope="module")
def client():
    with jobs.local_cluster() as client:
        yield client


@pytest.fixture
def sent(monkeypatch):
    """The rows in each batch that came back from the cluster."""
    counts, send = [], _cluster.RemoteFunction.run

    def counted(shipment, arguments, deliver):
        send(shipment, arguments, lambda part, rows: (counts.append(len(rows)), deliver(part, rows)))

    monkeypatch.setattr(_cluster.RemoteFunction, "run", counted)
    return counts


@pytest.mark.parametrize("job", JOBS)
def test_results_are_those_of_threads(job, client, sent, tmp_path):
    assert_same(run(job, workers=client, checkpoint=tmp_path), run(job, workers=2))
    assert sum(sent) > 0
    with counting() as again:
        run(job, checkpoint=tmp_path)
    assert sum(again) == 0 < len(again)


def test_a_scripts_own_walk_and_statistic_run_on_the_workers(client):
    class Drift(mf.Walk):
        bounds = {"speed": (1, 20)}

        def steer(self, parameters, steps, generator):
            return {"speed": parameters["speed"], "turn": generator.normal(0, 40, steps.shape)}

    def reach(movie):
        return np.ptp(movie.position)

    def process(movie):
        return os.getpid()

    walk, options = Drift(replicates=1, cells=10, duration="3 min"), {"draws": 200, "seed": 1, "progress": False}
    there, here = (mf.reference_table(walk, [reach, process], workers=w, **options).values for w in (client, 1))
    np.testing.assert_array_equal(there[:, 0], here[:, 0])
    assert set(there[:, 1]) <= set(client.run(os.getpid).values())


def test_an_error_on_a_worker_reaches_the_user(client):
    driver = os.getpid()

    def fussy(replicate):
        return 1 / (os.getpid() == driver)

    with pytest.raises(ValueError, match="fussy raised ZeroDivisionError"):
        mf.reference_table(lattice(), fussy, workers=client, progress=False)


def test_what_cannot_travel_is_explained(client):
    lock = threading.Lock()
    with pytest.raises(TypeError, match=r"cannot be sent to the cluster.*lock"):
        mf.reference_table(lattice(), mf.statistic(lambda _: lock.locked(), name="held"), workers=client)
    with pytest.raises(ValueError, match=r"give Client\(cluster\)"):
        run(jobs.reference_table, workers=client.cluster)


def test_a_worker_killed_in_the_middle_of_a_batch_changes_nothing(client, tmp_path):
    driver, seen = os.getpid(), []

    def count_or_die(replicate):
        seen.append(1)
        if len(seen) == 500 and os.getpid() != driver:
            try:
                (tmp_path / "killed").touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
            except FileExistsError:
                pass
        return len(replicate.final.y)

    options = {"draws": 2000, "seed": 1, "progress": False}
    found, expected = (mf.reference_table(lattice(), count_or_die, workers=w, **options) for w in (client, 2))
    assert (tmp_path / "killed").exists()
    assert_same(found, expected)


def test_the_recipe(tmp_path):
    command = [sys.executable, ROOT / "recipes" / "on_a_cluster.py", "--draws", "3000"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert float(re.search(r"p_move: (\S+) \(90%", printed)[1]) == pytest.approx(0.25, abs=0.1)
    assert len(mf.load(tmp_path / "cluster_results" / "table.nc")) == 3000
