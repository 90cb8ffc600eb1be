"""A package may import only from those before it in LAYERS, and from the private modules at the top."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import motilefit

LAYERS = [
    *("running", "data", "words", "references", "io", "models", "parts", "stats", "results"),
    *("inference", "abc", "pareto", "checks", "studies", "plots", "files", "reporting"),
]
MODELS = {name for name in motilefit.__all__ if motilefit.Model in getattr(getattr(motilefit, name), "__mro__", ())[1:]}
SCRATCH_DESIGN = [("studies", "design", "assay")]
SOURCE = Path(motilefit.__file__).parent


def rank(name):
    return -1 if name.startswith("_") else LAYERS.index(name)


def imports(module, text):
    """`module` is a path within the package, such as ("stats", "pairs")."""
    package, names = ".".join(("motilefit", *module[:-1])), []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{source}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return [name for name in names if name.startswith("motilefit.")]


def wrong_imports(module, text):
    return [name for name in imports(module, text) if rank(name.split(".")[1]) > rank(module[0])]


def concrete_models(module, text):
    """What a module imports of the simulators, and the built-in models that its code names, even in a string."""
    tree = ast.parse(text)
    alone = (node.value for node in ast.walk(tree) if isinstance(node, ast.Expr))
    docstrings = {value for value in alone if isinstance(value, ast.Constant)}
    words = {
        word
        for node in ast.walk(tree)
        for field in ("id", "attr", "value")
        if node not in docstrings and isinstance(content := getattr(node, field, None), str)
        for word in re.findall(r"\w+", content)
    }
    simulators = tuple(f"motilefit.models.{name}." for name in ("lattice", "walks", "parts", "compiled"))
    return [*(name for name in imports(module, text) if name.startswith(simulators)), *sorted(words & MODELS)]


def sources():
    return {path.relative_to(SOURCE).with_suffix("").parts: path.read_text("utf8") for path in SOURCE.rglob("*.py")}


def test_imports_follow_the_layers():
    found = {module: wrong_imports(module, text) for module, text in sources().items()}
    assert {module: names for module, names in found.items() if names} == {}


def test_a_wrong_import_is_seen():
    text = "from ..inference.table import x\nfrom .. import plots\nfrom ..data import y\nfrom . import z"
    assert wrong_imports(("stats", "new"), text) == ["motilefit.inference.table.x", "motilefit.plots"]


def test_no_method_or_plot_names_a_concrete_model_but_the_design_of_a_scratch():
    above = {module: text for module, text in sources().items() if rank(module[0]) > rank("stats")}
    assert sorted(module for module, text in above.items() if concrete_models(module, text)) == SCRATCH_DESIGN


def test_a_concrete_model_is_seen():
    text = '"""Brownian."""\nfrom ..models.walks import walk\nif name == "HomoCRW": mf.LevyWalk'
    assert concrete_models(("plots", "new"), text) == ["motilefit.models.walks.walk", "HomoCRW", "LevyWalk"]
