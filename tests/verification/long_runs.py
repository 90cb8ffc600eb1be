"""Long jobs under stress."""

import functools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from support.jobs import JOBS, assert_same, counting, forked, local_cluster, run

import motilefit as mf
from motilefit.running.checkpoint import Checkpoint

from .verdict import holds, within

ADDED_SECONDS = 0.8


def timed(function, *arguments, **options):
    began = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - began


def in_a_temporary_folder(function):
    @functools.wraps(function)
    def part():
        with tempfile.TemporaryDirectory() as folder:
            function(Path(folder))

    return part


def is_same(found, expected):
    try:
        assert_same(found, expected)
    except AssertionError:
        return False
    return True


def slowly(job, folder, seconds_a_row):
    """These jobs are so small that they would otherwise end before their first save."""
    keep = Checkpoint.keep
    Checkpoint.keep = lambda self, *work: (time.sleep(seconds_a_row * len(work[-1])), keep(self, *work))
    run(job, checkpoint=folder, workers=1)


@in_a_temporary_folder
def kills(folder):
    """Kill each job at ten random moments of its run, and resume each time."""
    generator = np.random.default_rng(0)
    for job in JOBS:
        expected = run(job)
        with counting() as whole:
            _, seconds = timed(run, job, checkpoint=folder / job.__name__)
        repeated, same = [], []
        while len(repeated) < 10:
            own = tempfile.mkdtemp(dir=folder)
            process = forked(functools.partial(slowly, job, own, ADDED_SECONDS / sum(whole)))
            time.sleep(generator.uniform(0, seconds + ADDED_SECONDS))
            process.kill()
            process.join()
            if process.exitcode == -signal.SIGKILL:
                with counting() as rest:
                    same.append(is_same(run(job, checkpoint=own), expected))
                repeated.append(round(100 * sum(rest) / sum(whole)))
        holds(f"{job.__name__} is identical after each of 10 kills", all(same))
        within("the least work that was left, in %", min(repeated), high=90)


@in_a_temporary_folder
def interrupts(folder):
    """How long Ctrl-C takes to end each job at its default size, with the time to save and to exit."""
    lattice, walk = mf.ExclusionProcess(), mf.HomoCRW()
    assay = lattice.simulate({"p_move": 0.25, "p_divide": 0.0025}, seed=1)
    tracks = mf.Brownian().simulate({"speed_sd": 9.0}, seed=1)
    calls = {
        "reference_table": lambda **options: mf.reference_table(lattice, draws=200_000, **options),
        "fit": lambda **options: mf.fit(lattice, assay, **options),
        "data_cloning": lambda **options: mf.data_cloning(lattice, assay, **options),
        "calibrate": lambda **options: mf.calibrate(walk, tracks, **options),
        "choose_model": lambda **options: mf.choose_model([walk, mf.Brownian()], tracks, **options),
        "compare_designs": lambda **options: mf.compare_designs({"scratch": lattice}, **options),
        "optimise_design": lambda **options: mf.studies.optimise_design(
            {"p_move": 0.25, "p_divide": 0.0025}, **options
        ),
    }
    for job in JOBS:
        run(job)
    mf.reference_table(lattice, draws=1), mf.reference_table(walk, draws=1)
    for name, call in calls.items():

        def until_interrupted(name=name, call=call):
            signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
            try:
                run(call, checkpoint=folder / name)
            except KeyboardInterrupt:
                sys.exit(130)

        process = forked(until_interrupted, save_seconds=600)
        time.sleep(2)
        os.kill(process.pid, signal.SIGINT)
        _, seconds = timed(process.join)
        holds(
            f"{name} was interrupted, and saved its work", process.exitcode == 130 and any((folder / name).glob("*.nc"))
        )
        within("the seconds that it took to stop", seconds, high=3)


@in_a_temporary_folder
def cluster(folder, draws=100_000):
    """The paper's table on two threads, on two processes, and on two threads with a checkpoint."""
    model, options = mf.ExclusionProcess(), {"seed": 1, "progress": False}
    with local_cluster() as client:
        for workers in (2, client):
            _, seconds = timed(mf.reference_table, model, draws=2000, workers=workers, **options)
        print(f"The cluster's first 2,000 draws, with its imports: {seconds:.1f} s")
        expected, base = timed(mf.reference_table, model, draws=draws, workers=2, **options)
        print(f"{draws:,} draws on threads: {base:.2f} s")
        ways = {"cluster": {"workers": client}, "checkpoint": {"workers": 2, "checkpoint": folder}}
        for name, way in (ways | {"reading the checkpoint": ways["checkpoint"]}).items():
            table, seconds = timed(mf.reference_table, model, draws=draws, **way, **options)
            holds(
                f"{name} is identical ({seconds:.2f} s, {seconds / base:.2f} times as long)", is_same(table, expected)
            )


@in_a_temporary_folder
def read_only(folder):
    """Fit and save from a copy of the package that nobody can write to, with no home folder."""
    shutil.copytree(Path(mf.__file__).parent, folder / "motilefit", ignore=shutil.ignore_patterns("__pycache__"))
    # Permissions do not stop root, but a file in the place of each cache folder stops anyone.
    for package in list(folder.rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o555)
    code = """if True:
        import tempfile, motilefit as mf
        model = mf.ExclusionProcess(replicates=2)
        with tempfile.TemporaryDirectory() as own:
            table = mf.reference_table(model, "cell_count", draws=2000, checkpoint=own, progress=False)
            mf.save(table.posterior(model.simulate({"p_move": 0.25, "p_divide": 0.0025}, progress=False)), f"{own}/fit")
            print("Read-only install in", mf.__path__[0], "gave", list(mf.load(f"{own}/fit").posterior.data_vars))
    """
    environment = {"PYTHONPATH": str(folder), "HOME": os.devnull}
    status = subprocess.run([sys.executable, "-c", code], env=environment, cwd=folder).returncode
    holds("the fit ran, and cached nothing beside the package", status == 0 and not any(folder.rglob("*.nbi")))


PARTS = (kills, interrupts, cluster, read_only)
