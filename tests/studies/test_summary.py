import numpy as np
import pandas as pd
import pytest

import motilefit as mf

COLUMNS = ["quantity", "estimate", "low", "high", "units"]


@pytest.mark.arviz
def test_a_posterior_gives_its_rates_median_and_interval(posterior):
    table = mf.summary(posterior, level=0.8)
    assert list(table) == COLUMNS
    assert table[["quantity", "units"]].values.tolist() == [["diffusivity", "µm²/h"], ["proliferation_rate", "1/h"]]
    expected = np.quantile(posterior.posterior["diffusivity"], [0.5, 0.1, 0.9])
    assert table.loc[0, ["estimate", "low", "high"]].tolist() == pytest.approx(expected)


def straight_tracks(random, movies, spread):
    """Cells keep their speeds, which vary between cells and by `spread` between movies."""
    speeds = random.normal(10 + spread * random.normal(size=(movies, 1)), 1, (movies, 15))
    points = [(m, c, t, speed * t, 0.0) for (m, c), speed in np.ndenumerate(speeds) for t in range(8)]
    return mf.read_tracks(pd.DataFrame(points, columns=["movie", "track", "time_min", "x_um", "y_um"]))


@pytest.mark.parametrize(("movies", "spread"), [(1, 0), (4, 2)])
def test_a_profiles_intervals_allow_for_tracks_and_movies_that_differ(movies, spread):
    random, held = np.random.default_rng(1), []
    for _ in range(100):
        table = mf.summary(mf.motility_profile(straight_tracks(random, movies, spread)), level=0.8)
        speed = table.set_index("quantity").loc["speed"]
        held.append(speed["low"] < 10 < speed["high"])
    assert list(table) == COLUMNS
    assert abs(np.mean(held) - 0.8) < 3.5 * np.sqrt(0.8 * 0.2 / 100)


def test_bad_input(posterior, table):
    with pytest.raises(ValueError, match="share below 1"):
        mf.summary(posterior, level=95)
    with pytest.raises(TypeError, match="Expected a result"):
        mf.summary(table)
