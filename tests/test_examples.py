"""The README, the docstrings and the manual run as they are written."""

import doctest
import importlib
import pkgutil
import re

import pytest
from support.shared import ROOT

import motilefit as mf

pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```python" in page.read_text("utf8")
]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page):
    """An example that needs the reader's own files is fenced as `py`, and is not run."""
    namespace = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text("utf8"), re.DOTALL):
        exec(compile(block, page.name, "exec"), namespace)
    assert namespace["mf"] is mf


def test_docstring_examples():
    modules = [importlib.import_module(found.name) for found in pkgutil.walk_packages(mf.__path__, "motilefit.")]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.failed for result in results) == 0 < sum(result.attempted for result in results)


def test_every_public_name_loads():
    for package in (mf, mf.abc, mf.plots):
        assert all(getattr(package, name) is not None for name in package.__all__)
