"""A package may import only from those before it in LAYERS, and from the private modules at the top."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import motilefit

LAYERS = [
    *("running", "data", "io", "models", "parts", "stats", "results"),
    *("inference", "abc", "pareto", "checks", "studies", "plots", "files"),
]
SOURCE = Path(motilefit.__file__).parent


def rank(name):
    return -1 if name.startswith("_") else LAYERS.index(name)


def wrong_imports(module, text):
    """`module` is a path within the package, such as ("stats", "pairs")."""
    package, names = ".".join(("motilefit", *module[:-1])), []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{source}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return [name for name in names if name.startswith("motilefit.") and rank(name.split(".")[1]) > rank(module[0])]


def test_imports_follow_the_layers():
    modules = {path.relative_to(SOURCE).with_suffix("").parts: path for path in SOURCE.rglob("*.py")}
    found = {module: wrong_imports(module, path.read_text("utf8")) for module, path in modules.items()}
    assert {module: names for module, names in found.items() if names} == {}


def test_a_wrong_import_is_seen():
    text = "from ..inference.table import x\nfrom .. import plots\nfrom ..data import y\nfrom . import z"
    assert wrong_imports(("stats", "new"), text) == ["motilefit.inference.table.x", "motilefit.plots"]
