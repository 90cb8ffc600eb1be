import dataclasses

import numpy as np
import pytest

import motilefit as mf

pytestmark = pytest.mark.arviz


def test_wells_show_every_cell_and_names_stay_text(observed):
    figure = mf.plots.wells(dataclasses.replace(observed, names=(r"$\bad{$",) * 10))
    figure.canvas.draw()
    assert sum(len(axes.lines[0].get_xdata()) for axes in figure.axes) == len(observed.to_dataframe())


def test_the_posterior_is_drawn_in_physical_units_with_the_truth(posterior):
    figure = mf.plots.joint(posterior, truth={"p_move": 0.25})
    assert [axes.get_xlabel() for axes in figure.axes[1:]] == ["diffusivity (µm²/h)", "proliferation rate (1/h)"]
    assert [axes.get_xscale() for axes in figure.axes] == ["log"] * 3
    assert figure.axes[0].lines[-1].get_xdata()[0] == pytest.approx(0.25 * 18.75**2 * 6)


def test_each_statistic_is_drawn_with_its_observed_value(posterior, observed):
    panels = dict(zip(posterior["observed_data"].data_vars, mf.plots.predictions(posterior).axes, strict=True))
    assert panels["cell_count"].lines[0].get_xdata()[0] == mf.stats.cell_count(observed)
    np.testing.assert_allclose(panels["profile_decay"].lines[1].get_ydata(), mf.stats.profile_decay(observed))


def test_profiles_run_across_the_scratch(posterior, scratch, observed):
    panels = mf.plots.profiles(posterior, scratch, observed, draws=20).axes
    assert {axes.get_xlabel() for axes in panels} == {"", "y (µm)"}
    for axes in panels:
        assert (axes.lines[0].get_ydata()[6:] == 0).all()
