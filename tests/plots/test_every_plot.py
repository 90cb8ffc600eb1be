"""Every plot is drawn by the call in its own docstring, on a page of its own and on a user's axes."""

import functools
import inspect
import re
from pathlib import Path
from types import SimpleNamespace

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from support import jobs
from support.curves import plate_of, simulated
from support.figures import all_axes, faults, tick_labels
from support.groups import labelled_tracks

import motilefit as mf
from motilefit.results.cautions import MISFIT_LEVEL

pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
STORED = Path(__file__).parents[1] / "stored" / "format_2"
#: Its underscore must not hide it from a legend, and its dollars are no mathematics.
DRUG = r"_drug $\x{$"
USERS_NAMES = [DRUG.replace("$", r"\$"), "_drug"]


def stored(kind):
    return lambda: mf.load(STORED / f"{kind}.nc")


@functools.cache
def curves():
    wells = simulated(["cell_count"], 3, 1, proliferation_rate=0.04)
    return plate_of(wells, condition=["untreated", "untreated", DRUG])


@functools.cache
def dosed():
    rows = [{"condition": "untreated", "dose": 0, "speed": 1}]
    rows += [{"condition": DRUG, "dose": f"{dose} nM", "speed": 1 / (1 + dose / 20)} for dose in (1, 5, 20, 100)]
    return mf.compare_conditions(labelled_tracks(rows), seed=1, progress=False)


def sensitivity():
    table = mf.reference_table(jobs.lattice(), jobs.STATISTICS, draws=1000, seed=1, progress=False)
    return mf.checks.tolerance(table, jobs.assay(), accept=(0.05, 0.1))


#: How to make what the examples' earlier lines give them.
MAKERS = {
    "choice": stored("model_choice"),
    "comparison": stored("front_comparison"),
    "curves": curves,
    "designs": stored("design_front"),
    "dosed": dosed,
    "effects": dosed,
    "estimate": stored("estimate"),
    "fitted": lambda: jobs.run(functools.partial(mf.fit, mf.ExclusionProcess.like(curves()), curves()), particles=50),
    "found": stored("found_model"),
    "front": stored("front"),
    "model": jobs.lattice,
    "observed": jobs.assay,
    "posterior": stored("posterior"),
    "prediction": stored("prediction"),
    "profile": lambda: mf.motility_profile(jobs.tracks(), towards=(80, 85)),
    "ranking": stored("design_ranking"),
    "sensitivity": sensitivity,
    "simulated": lambda: jobs.tracks(seed=2),
    "tracks": jobs.tracks,
    "trials": stored("rehearsal"),
    "variation": stored("heterogeneity"),
    "walk": lambda: mf.Brownian.like(jobs.tracks()),
}


@functools.cache
def made(name):
    return MAKERS[name]()


def example(name, **options):
    plot = getattr(mf.plots, name)
    (call,) = re.findall(rf"^ +(mf\.plots\.{name}\(.*\))\.savefig", inspect.getdoc(plot), re.MULTILINE)
    code, plots = compile(call, name, "eval"), SimpleNamespace(**{name: functools.partial(plot, **options)})
    variables = {variable: made(variable) for variable in code.co_names if variable in MAKERS}
    return eval(code, variables | {"mf": SimpleNamespace(plots=plots)})


def faults_on_a_users_axes(draw, count):
    figure, before = Figure(), plt.get_fignums()
    spare, *given = figure.subplots(1, count + 1)
    size, untouched = figure.get_size_inches().tolist(), len(spare.get_children())
    checks = {
        "returns another figure": draw(ax=given if count > 1 else given[0]) is not figure,
        "leaves some axes empty": not all(axes.has_data() or axes.child_axes for axes in given),
        "makes a figure": plt.get_fignums() != before,
        "draws elsewhere": figure.texts or figure.legends or len(spare.get_children()) > untouched,
        "changes the figure": figure.get_size_inches().tolist() != size or len(figure.axes) != count + 1,
    }
    return [fault for fault, found in checks.items() if found]


@pytest.mark.parametrize("name", mf.plots.__all__)
def test_a_plot_is_fit_for_a_journal_and_takes_axes(name):
    settings = dict(mpl.rcParams)
    figure = example(name)
    assert faults(figure, USERS_NAMES) == []
    assert figure.get_figwidth() in (3.5, 5.3, 7.2)
    assert all(axes.get_xlabel() or axes.get_ylabel() or axes.get_title() for axes in figure.axes)
    assert dict(mpl.rcParams) == settings

    count = len(figure.axes)
    assert faults_on_a_users_axes(functools.partial(example, name), count) == []
    with pytest.raises(ValueError, match=f"has {count} panels?, but ax has 0 Axes"):
        example(name, ax=[])


def test_the_faults_are_seen():
    def careless(ax=None):
        figure, axes = plt.subplots(figsize=(2, 2))
        axes.set(xticks=[1000.25, 1001.25, 1002.25, 1010], xlabel="gain_p_move", ylabel="mode", title="HomoCRW")
        return figure

    found = " ".join(faults(careless()))
    assert all(text in found for text in ("overprints", "leaves the page", "'gain_p_move'", "'mode'", "'HomoCRW'"))
    assert faults_on_a_users_axes(careless, 1) == ["returns another figure", "leaves some axes empty", "makes a figure"]


def test_a_condition_has_one_colour_in_every_figure():
    def in_legend(figure):
        (legend,) = figure.legends
        entries = zip(legend.get_texts(), legend.legend_handles, strict=True)
        return next(entry for text, entry in entries if text.get_text().startswith(USERS_NAMES[0]))

    swatches = map(in_legend, (example("plate"), example("well_estimates"), example("doses")))
    colours = [swatch.get_facecolor() for swatch in swatches]
    colours.append(in_legend(mf.plots.msd({"untreated": made("tracks"), DRUG: made("tracks")})).get_color())
    colours.append(mf.plots.curves(made("fitted"), curves().take([2]), draws=20).axes[0].lines[0].get_color())
    colours.append(mf.plots.joint(made("fitted"), condition=DRUG).axes[0].patches[0].get_facecolor())
    assert len(set(map(to_hex, colours))) == 1
    control = mf.plots.curves(made("fitted"), curves().take([0, 1]), draws=20).axes[0].lines[0].get_color()
    assert control != to_hex(colours[0])


def test_wells_keep_their_order():
    for name, wells in {"replicates": made("observed").names, "well_estimates": curves().names}.items():
        (figure := example(name)).draw_without_rendering()
        labels = sorted(tick_labels(all_axes(figure)[0].yaxis), key=lambda label: -label.get_window_extent().y0)
        assert tuple(label.get_text() for label in labels) == wells


def test_the_test_of_fit_is_drawn_at_the_level_that_warns():
    assert example("goodness_of_fit").axes[0].lines[0].get_xdata()[0] == MISFIT_LEVEL


def test_the_joint_posterior_takes_a_square_of_axes_and_shows_the_intervals_of_the_summary():
    square = Figure().subplots(2, 2)
    example("joint", ax=square)
    assert [axes.axison for axes in square.flat] == [True, False, True, True]
    for axes, row in zip(np.diag(square), mf.summary(made("posterior")).itertuples(), strict=True):
        shaded = axes.patches[1]
        assert (shaded.get_x(), shaded.get_x() + shaded.get_width()) == pytest.approx((row.low, row.high))
