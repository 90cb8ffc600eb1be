"""The benchmark suite leaves nothing out, and runs. Nothing here depends on how long it takes."""

import inspect
import re

from benchmarks import calls, cases
from benchmarks.inputs import Inputs
from support.shared import ROOT

import motilefit as mf

CODE = inspect.getsource(cases) + " ".join(code for group in cases.CASES.values() for code in group.values())


def test_every_public_function_and_recipe_is_timed():
    functions = [
        (name, value)
        for package in (mf, mf.abc, mf.checks, mf.pareto, mf.plots, mf.studies)
        for name in package.__all__
        if inspect.isfunction(value := getattr(package, name))
    ]
    timed = [eval(name) for name in re.findall(r"(mf\.[\w.]+)\(", CODE)]
    assert [name for name, function in functions if function not in timed] == []
    assert [path.name for path in ROOT.glob("recipes/*.py") if f"recipe('{path.stem}'" not in CODE] == []


def test_a_case_gives_a_row_of_figures(tmp_path):
    sizes = [Inputs(scale, tmp_path) for scale in (0.2, 0.5, 1)]
    figures = calls.measure("lattice.simulate(TRUTH, **QUIET)", sizes, tmp_path)
    assert re.fullmatch(r"\| simulate (\| [\d.e-]+ ){5}\| \d+, \d+ \|", calls.row("simulate", *figures))
