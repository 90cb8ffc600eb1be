import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.literal_lattice import image_statistics

import motilefit as mf


def frame(sites):
    return pd.DataFrame((np.array(sites)[:, ::-1] + 0.5) * 10, columns=["x_um", "y_um"])


def assay_of(shape, wells, **options):
    tables = [{time: frame(sites) for time, sites in well.items()} for well in wells]
    return mf.read_assay(tables, field=(10 * shape[1], 10 * shape[0]), cell_diameter=10, **options)


@st.composite
def images(draw, count):
    shape = draw(st.integers(2, 13)), draw(st.integers(2, 13))
    generator, sites = np.random.default_rng(draw(st.integers(0, 2**32))), list(np.ndindex(shape))
    sizes = [draw(st.integers(2, len(sites))) for _ in range(count)]
    return shape, [[sites[i] for i in generator.choice(len(sites), size, replace=False)] for size in sizes]


@given(images(5))
def test_each_statistic_is_its_definition_averaged_over_the_wells_at_each_time(case):
    shape, (a0, a1, a2, b0, b2) = case
    assay = assay_of(shape, [{"0 h": a0, "1 h": a1, "2 h": a2}, {"0 h": b0, "2 h": b2}])
    early, late, other = (image_statistics(shape, *pair) for pair in ((a0, a1), (a0, a2), (b0, b2)))
    for name in early:
        expected = [early[name], np.add(late[name], other[name]) / 2]
        np.testing.assert_allclose(getattr(mf.stats, name)(assay), expected, atol=1e-9, err_msg=name)


@given(images(2))
def test_invasion_is_the_same_along_either_axis_and_from_either_side(case):
    shape, pair = case
    turned = [[(shape[1] - 1 - column, row) for row, column in sites] for sites in pair]
    one, other = (assay_of(s, [{"0 h": p[0], "1 h": p[1]}]) for s, p in ((shape, pair), (shape[::-1], turned)))
    for statistic in (mf.stats.invasion_depth, mf.stats.profile_decay):
        np.testing.assert_allclose(statistic(one), statistic(other), atol=1e-12)


def test_path_statistics_on_known_tracks():
    paths = [[(0, 0), (0, 2), (1, 1)], [(3, 3), (3, 4), (3, 3)]]
    tracks = pd.concat([frame(path).assign(track=i, time_h=[0, 0.5, 1]) for i, path in enumerate(paths)])
    assay = assay_of((5, 5), [{"0 h": [(0, 0), (3, 3)], "1 h": [(1, 1), (3, 3)]}], tracks=[tracks])
    assert mf.stats.displacement(assay) == (4 + 2) / 2
    assert mf.stats.tortuosity(assay) == 4 / 2, "the cell that came back is left out"


def test_undefined_values_are_nan_and_missing_tracks_are_an_error():
    lone = assay_of((5, 5), [{"0 h": [(0, 0)], "1 h": [(1, 1)]}])
    assert np.isnan(mf.stats.pair_correlation(lone)).all()
    assert np.isnan(mf.stats.tortuosity(mf.ExclusionProcess().simulate({"p_move": 0, "p_divide": 0})))
    with pytest.raises(ValueError, match="displacement needs tracks"):
        mf.stats.displacement(lone)
