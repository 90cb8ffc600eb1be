"""Figures of the choice of a model or its parts, and of heterogeneity."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..results.cautions import MISFIT_LEVEL
from ..studies.choice import ModelChoice
from ..studies.finding.evidence import PRIOR_PROBABILITY
from ..studies.finding.result import FoundModel
from ..studies.heterogeneity.variation import Heterogeneity
from .layout import DATA, MODEL, as_text, cumulative, panels


def model_choice(choice: ModelChoice) -> Figure:
    """The models' probabilities or misfits, which of them fit, and how well data like these tell the models apart."""
    order = choice.probabilities.index
    names, confusion = list(map(as_text, order)), choice.confusion.loc[order, order].to_numpy()
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 2 + 0.45 * len(names)), layout="constrained")
    rejected = choice.goodness_of_fit.loc[order, "p_value"] <= MISFIT_LEVEL
    values = choice.goodness_of_fit["misfit"].replace(np.inf, np.nan) if choice.withheld else choice.probabilities
    labels = [f" {value:.3f}" + ", does not fit" * bad for value, bad in zip(values, rejected, strict=True)]
    errors = choice.goodness_of_fit.get("misfit_error")
    left.bar_label(left.barh(names, values, xerr=errors, color=np.where(rejected, "tab:red", MODEL)), labels)
    if choice.withheld:
        left.set_xlabel("misfit (no model can be called probable)")
        left.margins(x=0.6)
    else:
        left.set(xlabel="posterior probability", xlim=(0, 1.6), xticks=[0, 0.5, 1])
    left.invert_yaxis()
    right.imshow(confusion, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(confusion):
        right.text(column, row, f"{share:.0%}", ha="center", va="center", color="white" if share > 0.6 else DATA)
    right.set_xticks(range(len(names)), names, rotation=40, ha="right")
    right.set_yticks(range(len(names)), names)
    right.set(xlabel="chosen", ylabel="simulated from")
    return figure


def parts(found: FoundModel, *, ax: Axes | None = None) -> Figure:
    """The probability that each part is needed, from `find_model`."""
    probabilities = found.parts.sort_values()
    if ax is None:
        ax = plt.subplots(figsize=(5.5, 1.5 + 0.3 * len(probabilities)), layout="constrained")[1]
    bars = ax.barh(list(map(as_text, probabilities.index)), probabilities, color=MODEL)
    ax.bar_label(bars, fmt=" %.2f")
    ax.axvline(PRIOR_PROBABILITY, color=DATA, linestyle=":", label="before the data")
    ax.set(xlabel="probability that the part is needed", xlim=(0, 1.15), xticks=[0, 0.25, 0.5, 0.75, 1])
    ax.legend(fontsize="small", loc="lower right")
    return ax.get_figure(root=True)  # type: ignore[return-value]


def heterogeneity(result: Heterogeneity) -> Figure:
    """For speeds and for turns: the test against identical cells, then figure 1 of Read et al. (2016).

    That paper's figure 2, of turn against speed, is the last panel of `motility`.
    """
    columns = 4 if "median_ks" in result.data else 1
    figure, grid = panels(2 * columns, most_columns=columns)
    for row, (measure, test) in enumerate(result.tests.iterrows()):
        data, label, own = result.data.sel(measure=measure), str(measure).replace("_", " "), grid[row * columns :]
        own[0].hist(data["share_if_identical"].dropna("simulation"), 20, color=MODEL, label="identical cells")
        own[0].axvline(test["share"], color=DATA, label=f"data, p = {test['p_value']:.2g}")
        own[0].set(xlabel=f"variance of {label} between tracks", yticks=[])
        own[0].legend(fontsize="small")
        if columns == 1:
            continue
        own[1].plot(data["observed_medians"], data["quantile"], color=DATA, label="data")
        for index, name in enumerate(data["distribution"].to_numpy()):
            if (fitted := data.sel(distribution=name))["pooled_ks"].notnull().any():
                best = fitted["fitted_medians"][int(fitted["pooled_ks"].to_numpy().argmin())]
                own[1].plot(best[1:-1], data["quantile"][1:-1], color=f"C{index}", label=name)
                cumulative(own[2], fitted["pooled_ks"], f"C{index}", name)
                cumulative(own[3], fitted["median_ks"].to_numpy().ravel(), f"C{index}", name)
        own[1].set(xlabel=f"median {label} of a track", ylabel="cumulative share")
        own[1].legend(fontsize="x-small")
        own[2].set_xlabel("KS distance of the pooled values")
        own[3].set_xlabel("KS distance of the tracks' medians")
    return figure
