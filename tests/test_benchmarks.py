"""The benchmark suite leaves nothing out, and runs. Nothing here depends on how long it takes."""

import ast
import builtins
import inspect
import re
from functools import cached_property
from pkgutil import resolve_name
from types import FunctionType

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


def test_every_method_of_data_and_results_that_the_manual_names_is_timed():
    listed = re.findall(r"autoclass:: ([\w.]+)", (ROOT / "docs/api.md").read_text("utf8"))
    kinds = [mf.Assay, mf.Curves, mf.Tracks, mf.pareto.Front, mf.pareto.FrontComparison, *map(resolve_name, listed)]
    manual = " ".join(page.read_text("utf8") for page in ROOT.glob("docs/*.md") if page.stem != "changelog")
    computed = {
        name
        for kind in kinds
        for name, value in inspect.getmembers(kind)
        if isinstance(value, FunctionType | property | cached_property) and re.search(rf"(?<!mf)\.{name}\b", manual)
    }
    assert [name for name in sorted(computed) if not re.search(rf"\.{name}\b", CODE)] == []


def test_every_name_in_a_case_is_defined(tmp_path):
    inputs = Inputs(1, tmp_path)
    for code in (code for group in cases.CASES.values() for code in group.values()):
        nodes = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)]
        own = {node.id for node in nodes if isinstance(node.ctx, ast.Store)}
        assert {node.id for node in nodes} <= {*own, *vars(cases), *vars(builtins), *inputs.named_in(code)}, code


def test_rows_accumulate_on_the_page(tmp_path):
    page = tmp_path / "timings.md"
    for words in (["`ExclusionProcess.for_data`"], ["`ExclusionProcess.simulate`"]):
        calls.main(words, resume=False, scale=1, page=page)
    rows = calls.read_page(page)
    assert [label for _, label in rows] == ["`ExclusionProcess.for_data`", "`ExclusionProcess.simulate`"]
    assert all(float(cells[0]) > 0 and float(cells[2]) > 0 for cells in rows.values())


def test_the_verdict_names_what_grows_too_fast():
    rows = {
        ("Wells", "linear"): ["1", "10", "10.0", "2", "90"],
        ("Wells", "slow"): ["1", "21", "21.0", "2", "20"],
        ("Wells", "large"): ["1", "10", "10.0", "20", "900"],
        ("Recipes", "fixed"): ["1", "", "", "20", ""],
    }
    passed, text = calls.verdict(rows)
    assert not passed
    assert re.findall(r"^- (\w+)", text, re.MULTILINE) == ["slow", "large"]
    assert calls.verdict({key: rows[key] for key in [("Wells", "linear"), ("Recipes", "fixed")]})[0]
