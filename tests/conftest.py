import gc
import os
import runpy
import sys

# Tests run side by side, so each keeps its linear algebra to one core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "agg")

import matplotlib.pyplot as plt
import pytest
from hypothesis import settings
from support.shared import ABSENT, ROOT, SHARED

import motilefit as mf

plt.rcParams["savefig.dpi"] = 60  # nobody looks at the figures that the recipes and the manual write
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
#: While one worker compiles the walks, the other starts half way down the list, and compiles the lattice.
FIRST = "tests/models/test_walks.py"


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.nodeid.startswith(FIRST))
    # The libraries' objects stay to the end, and numba makes millions more. Looking through them for garbage is slow.
    gc.freeze()
    gc.set_threshold(50_000, 10, 20)


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    plt.close("all")


@pytest.fixture
def shared():
    if not SHARED.exists():
        pytest.skip(ABSENT)
    return SHARED


@pytest.fixture
def run_recipe(tmp_path, monkeypatch):
    """Run a recipe in an empty folder, and return its variables."""

    def run(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        return runpy.run_path(str(ROOT / "recipes" / name), run_name="__main__")

    return run


@pytest.fixture(scope="session")
def scratch():
    return mf.ExclusionProcess()


@pytest.fixture(scope="session")
def observed(scratch):
    return scratch.simulate({"p_move": 0.25, "p_divide": 0.0025}, seed=1, progress=False)


@pytest.fixture(scope="session")
def table(scratch):
    return mf.reference_table(scratch, seed=2, progress=False)


@pytest.fixture(scope="session")
def posterior(table, observed):
    return table.posterior(observed, ["cell_count", "displacement", "profile_decay"])
