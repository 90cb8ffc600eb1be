"""What a user sees in Jupyter, from a real kernel."""

import os

import matplotlib
import pytest
from jupyter_client.manager import start_new_kernel

FIRST = """
import motilefit as mf
mf.fit, mf.calibrate, mf.plots.joint  # which import pyabc, pymoo and matplotlib
model = mf.ExclusionProcess(rows=10, columns=10, cells=12, duration="2 h")
assay = model.simulate({"p_move": 0.25, "p_divide": 0.001}, seed=1, progress=False)
table = mf.reference_table(model, ["cell_count", "displacement"], draws=300, seed=1, progress=False)
import warnings
with warnings.catch_warnings(action="ignore", category=mf.FitWarning):
    posterior = table.posterior(assay, progress=False)
"""
SLOW = """
import time
class Slow(mf.Model):
    bounds, statistics = {"level": (0, 1)}, [mf.statistic(lambda value: value, name="value")]
    def simulate(self, parameters, *, seed=None):
        time.sleep(0.1)
        return [parameters["level"]]
slow = mf.reference_table(Slow(), draws=36, workers=2)
"""


@pytest.fixture
def run(tmp_path):
    """Run a cell, and give the type and the content of each of its outputs."""
    # ArviZ warns once a day, and notes the day in the cache folder. The kernel chooses matplotlib's backend.
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    environment |= {"XDG_CACHE_HOME": str(tmp_path), "IPYTHONDIR": str(tmp_path)}
    environment["MPLCONFIGDIR"] = matplotlib.get_cachedir()  # which spares it a search for fonts
    manager, client = start_new_kernel(env=environment, cwd=tmp_path, startup_timeout=300)

    def run(code):
        messages = []
        client.execute_interactive(code, output_hook=messages.append, timeout=600)
        return [(m["msg_type"], m["content"]) for m in messages if m["msg_type"] not in ("status", "execute_input")]

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_notebook_has_no_warnings_and_shows_each_table_figure_and_bar_once(run):
    assert run(FIRST) == []

    for name in ("assay", "table", "mf.summary(posterior)"):
        ((_, shown),) = run(name)
        assert "<table" in shown["data"]["text/html"]
    ((_, shown),) = run("mf.methods(posterior)")
    assert "<p>The data were" in shown["data"]["text/html"]

    for code in ("mf.plots.joint(posterior)", "figure = mf.plots.joint(posterior)"):
        assert sum("image/png" in content.get("data", ()) for _, content in run(code)) == 1

    kinds, bars = zip(*run(SLOW), strict=True)
    assert kinds == ("display_data", *["update_display_data"] * (len(kinds) - 1))
    assert len({bar["transient"]["display_id"] for bar in bars}) == 1
    assert 'max="36"' in bars[0]["data"]["text/html"]
    assert bars[-1]["data"]["text/plain"].startswith("Reference table: 36 simulations in ")
