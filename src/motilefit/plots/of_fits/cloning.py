"""The figure of data cloning."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...results.posterior import to_tree
from ..drawing.colours import ALERT, DATA, MODEL, ramp
from ..drawing.marks import ANY_COLOUR, dot, histogram, line
from ..drawing.quantities import Quantities
from ..drawing.sheet import open_sheet
from ..drawing.ticks import whole_ticks


def cloning(estimate: Any, *, rejection: Any = None, ax: Any = None) -> Figure:
    """For each parameter of `data_cloning`: the first and last clones, the chains, and the fall in variance.

    Along the chains, the tolerance first falls in stages, and then the number of clones rises.

    Parameters
    ----------
    rejection : posterior, optional
        Another posterior of the same data, to draw beside the clones.
    ax : Axes, optional
        A row of three for each parameter.

    Examples
    --------
    ::

        estimate = mf.data_cloning(model, observed, seed=1)
        mf.plots.cloning(estimate).savefig("cloning.pdf")
    """
    tree = to_tree(estimate)
    stages = [group for name, group in tree.children.items() if name.startswith(("tolerance_", "clones_"))]
    if not (cloned := [group for group in stages if str(group.name).startswith("clones_")]):
        raise ValueError("This result has no clones. Pass what data_cloning returns.")
    quantities, counts = Quantities(tree.attrs), np.array([group.attrs["clones"] for group in cloned])
    shown: list[tuple[str, Any, str]] = [
        (f"{group.attrs['clones']} clone{'s' * int(group.attrs['clones'] > 1)}", group, colour)
        for group, colour in ((cloned[0], MODEL), (cloned[-1], ALERT))
    ]
    shown += [] if rejection is None else [("rejection ABC", to_tree(rejection)["posterior"], DATA)]
    names, ends = list(quantities.card.reported), np.cumsum([group.sizes["draw"] for group in stages[:-1]])
    with open_sheet(3 * len(names), ax, size=(2.4, 1.7)) as sheet:
        for number, name in enumerate(names):
            density, trace, fall = sheet.panels[3 * number : 3 * number + 3]
            is_log = all(quantities.suits_log_axis(name, group[name].to_numpy().ravel()) for _, group, _ in shown)
            for _, group, colour in shown:
                histogram(density, group[name].to_numpy().ravel(), log=is_log, color=colour, linewidth=0.9)
            sheet.label(density, quantities.label(name), "density")

            chains = np.hstack([group[name] for group in stages])
            for chain, colour in zip(chains, ramp(len(chains)), strict=True):
                trace.plot(chain, color=colour, linewidth=0.3)
            trace.vlines(ends, 0, 1, transform=trace.get_xaxis_transform(), color=DATA, linestyle=":", linewidth=0.5)
            trace.set_yscale("log" if is_log and chains.min() > 0 else "linear")
            sheet.label(trace, "iteration", quantities.label(name))

            variances = np.array([float(group[name].var()) for group in cloned])
            fall.plot(counts, counts[0] / counts, "--", color=DATA)
            fall.plot(counts, variances / (variances[0] or np.nan), "o", color=ANY_COLOUR)
            fall.set_ylim(bottom=0)
            whole_ticks(fall.xaxis)
            sheet.label(fall, "clones", "relative variance")
        sheet.explain(*(line(label, colour) for label, _, colour in shown))
        sheet.explain(line("a chain (one colour each)", ramp(3)[1], lw=0.5), line("new stage", DATA, ":", lw=0.5))
        sheet.explain(dot("variance", ANY_COLOUR), line("variance if identifiable", DATA, "--"))
    return sheet.figure
