import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from support.smooth_cells import movie, read

import motilefit as mf

NAME = r"_$\oops$"


@pytest.fixture
def profile():
    yield mf.motility_profile(read(movie(np.random.default_rng(1), drift=(0, 40))), towards=(150, 2000))
    plt.close("all")


def test_a_rose_points_the_way_that_the_cells_go(profile):
    figure = mf.plots.rose({NAME: profile}, sectors=4)
    figure.savefig(io.BytesIO())
    sectors = {round(np.degrees(bar.get_center()[0])): bar.get_height() ** 2 for bar in figure.axes[0].patches}
    assert sectors == pytest.approx({0: 0, 90: 60, 180: 0, 270: 0})


def test_the_msd_has_its_band_and_its_name(profile):
    figure, band = mf.plots.msd({NAME: profile}), profile.msd_band()
    figure.savefig(io.BytesIO())
    heights = figure.axes[0].collections[0].get_paths()[0].vertices[:, 1]
    assert set(heights) == {*band["low"], *band["high"]}
    assert figure.legends[0].get_texts()[0].get_text().startswith(r"_\$\oops\$: slope")


def test_approach_shows_distances_and_speeds(profile):
    left, right = mf.plots.approach(profile).axes
    assert [line[0, 1] > line[-1, 1] for line in left.collections[0].get_segments()] == [True] * 60
    np.testing.assert_allclose(right.lines[1].get_ydata(), profile.approach()["forward_speed"])


def test_bad_input(profile):
    for call, error, message in [
        (lambda: mf.plots.rose(profile, sectors=1), ValueError, "sectors"),
        (lambda: mf.plots.rose({}), ValueError, "empty"),
        (lambda: mf.plots.msd("tracks.csv"), TypeError, "Expected Tracks"),
        (lambda: mf.plots.approach("tracks.csv"), TypeError, "towards"),
    ]:
        with pytest.raises(error, match=message):
            call()
