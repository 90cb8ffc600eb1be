"""Figures of data and results.

Each function returns a matplotlib Figure that is 3.5, 5.3 or 7.2 inches wide, as a journal's columns are, with 7-point
text. Its `savefig` writes 300 dots an inch, and keeps text editable in PDF, SVG and EPS files. Whatever you have set in
matplotlib's `rcParams` takes precedence, and they are left as they were.

To compose a figure of your own, pass `ax=`: one Axes for each of the plot's panels, in reading order. The plot then
draws only there, in your fonts, and puts its legend in the first of them::

    figure, (left, right) = plt.subplots(1, 2, layout="constrained")
    mf.plots.msd(tracks, ax=left)
    mf.plots.effects(effects, var_names=["speed"], ax=right)

A condition's colour depends only on the names of all the conditions, so it is the same in every figure of one data set.
"""

import lazy_loader

# The names are listed in __init__.pyi and load on first use, because pyabc and ArviZ take seconds to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
