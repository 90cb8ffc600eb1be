"""The figure of data cloning."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from ..results.labels import ModelCard
from ..results.posterior import to_tree
from .layout import DATA, MODEL, with_units


def cloning(estimate: Any, *, rejection: Any = None) -> Figure:
    """For each parameter of `data_cloning`: the first and last clones, the chains, and the fall in variance.

    Parameters
    ----------
    rejection : posterior, optional
        Another posterior of the same data, to draw beside the clones.
    """
    tree = to_tree(estimate)
    card = ModelCard.from_json(tree.attrs["model"])
    physical = dict(zip(card.parameters, card.reported, strict=True))
    stages = [group for name, group in tree.children.items() if name.startswith(("tolerance_", "clones_"))]
    cloned = [group for group in stages if str(group.name).startswith("clones_")]
    counts = np.array([group.attrs["clones"] for group in cloned])
    shown: list[tuple[str, Any]] = [(f"K = {group.attrs['clones']}", group) for group in (cloned[0], cloned[-1])]
    shown += [] if rejection is None else [("rejection", to_tree(rejection)["posterior"])]
    size, widths = (11, 0.4 + 2.6 * len(card.parameters)), (1.2, 2, 1)
    figure, grid = plt.subplots(
        len(card.parameters), 3, figsize=size, width_ratios=widths, squeeze=False, layout="constrained"
    )
    for (density, trace, fall), parameter in zip(grid, card.parameters, strict=True):
        name = physical[parameter]
        label = with_units(name, cloned[0][name].attrs["units"])
        for title, group in shown:
            density.hist(group[name].to_numpy().ravel(), 25, density=True, histtype="step", label=title)
        density.set(xlabel=label, yticks=[])
        trace.plot(np.hstack([group[name] for group in stages]).T, linewidth=0.5)
        for end in np.cumsum([group.sizes["draw"] for group in stages[:-1]]):
            trace.axvline(end, color="0.7", linewidth=0.5)
        trace.set(xlabel="iteration: the tolerance falls, and then K rises", ylabel=label)
        variances = np.array([float(group[name].var()) for group in cloned])
        fall.plot(counts, counts[0] / counts, "--", color=DATA, linewidth=1, label="if identifiable")
        fall.plot(counts, variances / (variances[0] or np.nan), "o", color=MODEL)
        fall.set(xlabel="clones, K", ylabel="relative variance", xticks=counts, ylim=(0, None))
    for axes in grid[0, ::2]:
        axes.legend(fontsize="small", frameon=False)
    return figure
