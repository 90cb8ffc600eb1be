"""Build the manual with: sphinx-build docs docs/_build"""

project = "motilefit"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["_build"]
default_role = "code"
myst_heading_anchors = 3
autodoc_typehints = "none"
napoleon_use_ivar = True
