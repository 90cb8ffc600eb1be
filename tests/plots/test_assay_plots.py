import dataclasses

import matplotlib.pyplot as plt
import numpy as np
import pytest

import motilefit as mf

pytestmark = pytest.mark.arviz


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_wells_show_every_cell_and_names_stay_text(observed):
    figure = mf.plots.wells(dataclasses.replace(observed, names=(r"$\bad{$",) * 10))
    figure.canvas.draw()
    assert sum(len(axes.lines[0].get_xdata()) for axes in figure.axes) == len(observed.to_dataframe())


def test_the_posterior_is_drawn_in_physical_units_with_the_truth(posterior):
    figure = mf.plots.joint(posterior, truth={"p_move": 0.25})
    assert [axes.get_xlabel() for axes in figure.axes[1:]] == ["diffusivity (µm²/h)", "proliferation_rate (1/h)"]
    assert figure.axes[0].lines[0].get_xdata()[0] == pytest.approx(0.25 * 18.75**2 * 6)


def test_each_statistic_is_drawn_with_its_observed_value(posterior, observed):
    panels = {axes.get_title().split()[0]: axes for axes in mf.plots.predictions(posterior).axes}
    assert panels["cell_count"].lines[0].get_xdata()[0] == mf.stats.cell_count(observed)
    np.testing.assert_allclose(panels["profile_decay"].lines[1].get_ydata(), mf.stats.profile_decay(observed))


def test_profiles_run_across_the_scratch(posterior, scratch, observed):
    for axes in mf.plots.profiles(posterior, scratch, observed, draws=20).axes:
        assert axes.get_xlabel() == "y (µm)"
        assert (axes.lines[0].get_ydata()[6:] == 0).all()
