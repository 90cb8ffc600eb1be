"""Build the manual with: sphinx-build docs docs/_build"""

import inspect

from motilefit.stats.selection import built_in

project = "motilefit"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["_build"]
default_role = "code"
myst_heading_anchors = 3
autodoc_typehints = "none"
napoleon_use_ivar = True


def list_statistics(app, page, source):
    """They are objects and not functions, so autodoc passes them over."""
    entries = (f"**`{name}`**: {inspect.getdoc(entry)}" for name, entry in built_in().items())
    source[0] = source[0].replace("<!-- conf.py lists the statistics here -->", "\n\n".join(entries))


def setup(app):
    app.connect("source-read", list_statistics)
