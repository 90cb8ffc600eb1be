import io
import pickle

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter
from matplotlib.figure import Figure
from PIL import Image
from support.figures import faults, tick_labels

import motilefit as mf
from motilefit.plots.drawing.colours import colours_of
from motilefit.plots.drawing.quantities import Quantities
from motilefit.plots.drawing.sheet import open_sheet
from motilefit.results.labels import ModelCard


def small_figure():
    with open_sheet(1, None, size=(1, 1)) as sheet:
        sheet.label(sheet.panels[0], "diffusivity")
    return sheet.figure


@settings(max_examples=10)
@given(st.floats(-8, 8), st.floats(-3, 1), st.floats(0.6, 4), st.sampled_from(["linear", "log"]))
def test_numbers_never_overprint_whatever_their_range_and_room(start, log_decades, inches, scale):
    limits, figure = (10**start, 10 ** (start + 10**log_decades)), Figure((inches + 3, inches + 3))
    margin = 1.5 / (inches + 3)
    with open_sheet(1, axes := figure.add_axes((margin, margin, 1 - 2 * margin, 1 - 2 * margin))):
        axes.set(xscale=scale, yscale=scale, xlim=limits, ylim=limits)
    assert faults(figure) == []
    assert min(len(tick_labels(axis)) for axis in (axes.xaxis, axes.yaxis)) >= (2 if inches > 2.5 else 1)


@pytest.mark.parametrize(("count", "name"), [(1, "A"), (3, "wild type with a very long name " * 2), (40, "drug, nM")])
def test_every_name_is_shown_however_many_and_long(count, name):
    names = [f"{name}{number}" for number in range(count)]
    with open_sheet(1, None, size=(0.7 + 0.15 * count, 0), rows=names) as sheet:
        sheet.name_rows(axes := sheet.panels[0], names)
        sheet.name_columns(axes, names)
    assert faults(sheet.figure) == []
    assert [len(tick_labels(axis)) for axis in (axes.xaxis, axes.yaxis)] == [count, count]


@given(st.lists(st.text("ab 15,", min_size=1, max_size=6), unique=True, max_size=30), st.randoms())
def test_colours_differ_and_do_not_depend_on_the_order(names, random):
    colours = colours_of(names)
    assert colours == colours_of(random.sample(names, len(names)))
    assert len(set(colours.values())) == len(names)


def test_a_drugs_colour_deepens_with_its_dose():
    colours = colours_of(["drug, 100 nM", "drug, 5 nM", "drug, 20 nM", "control"])
    assert np.argsort([-sum(mpl.colors.to_rgb(colour)) for colour in colours.values()][:3]).tolist() == [1, 2, 0]
    assert colours["drug, 100 nM"] == colours_of(["control", "drug"])["drug"]


def test_files_keep_text_as_text_at_print_resolution(monkeypatch):
    monkeypatch.setitem(mpl.rcParams, "savefig.dpi", mpl.rcParamsDefault["savefig.dpi"])
    figure, files = pickle.loads(pickle.dumps(small_figure())), {kind: io.BytesIO() for kind in ("svg", "pdf", "png")}
    for kind, file in files.items():
        figure.savefig(file, format=kind)
    assert b">diffusivity</text>" in files["svg"].getvalue()
    assert b"/FontFile2" in files["pdf"].getvalue()
    assert b"/Type3" not in files["pdf"].getvalue()
    assert Image.open(files["png"]).width == 3.5 * 300


def test_a_users_own_settings_take_precedence():
    with mpl.rc_context({"font.size": 14, "savefig.dpi": 50}):
        (figure := small_figure()).savefig(file := io.BytesIO())
    assert (figure.axes[0].xaxis.label.get_fontsize(), Image.open(file).width) == (14, 2 * 3.5 * 50)


@pytest.mark.parametrize(("backend", "held"), [("module://matplotlib_inline.backend_inline", False), ("qtagg", True)])
def test_a_users_figure_that_a_notebook_has_shown_is_not_left_to_be_shown_again(monkeypatch, backend, held):
    figure, axes = plt.subplots()
    with open_sheet(1, axes):
        monkeypatch.setattr(mpl, "get_backend", lambda: backend)
    DisplayFormatter().format(figure)
    assert plt.fignum_exists(figure.number) == held


def test_bad_axes_are_refused_and_a_failed_plot_leaves_no_figure():
    with pytest.raises(TypeError, match="ax must be matplotlib Axes"), open_sheet(1, Figure()):
        pass
    with pytest.raises(ZeroDivisionError), open_sheet(1, None):
        _ = 1 / 0
    assert plt.get_fignums() == []


def test_log_axes_follow_the_models_scales_unless_a_rate_may_be_zero():
    quantities = Quantities({"model": ModelCard.of(mf.ExclusionProcess().adding(mf.parts.Lag())).to_json()})
    clear, at_zero = np.linspace(2, 8, 100), np.linspace(1e-6, 8, 100)
    cases = [("diffusivity", clear), ("p_move", clear), ("diffusivity", at_zero), ("lag", clear)]
    assert [quantities.suits_log_axis(*case) for case in cases] == [True, True, False, False]
