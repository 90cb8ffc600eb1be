import numba
import numpy as np
import pandas as pd
import pytest

import motilefit as mf


def extent(replicate):
    return np.array([len(replicate.final.x), replicate.final.y.max(), replicate.tracks.x.sum()])


@pytest.mark.parametrize("function", [extent, numba.njit(nogil=True)(extent)])
def test_a_function_is_averaged_over_replicates(function, scratch, observed):
    statistic = mf.statistic(function)
    np.testing.assert_allclose(statistic(observed), np.mean([extent(well) for well in observed.wells], axis=0))
    summaries = mf.reference_table(scratch, [statistic, "cell_count"], draws=30, seed=1, progress=False).summaries
    np.testing.assert_allclose(summaries["extent"][:, 0], summaries["cell_count"])


def test_real_cells_are_seen_at_site_centres_as_simulated_ones_are():
    cells = pd.DataFrame({"x_um": [1.0, 2.0], "y_um": [39.0, 38.0]})
    assay = mf.read_assay({"0 h": cells, "1 h": cells}, field=(100, 100), cell_diameter=20)
    assert sorted(mf.statistic(lambda well: well.final.y, name="y")(assay)) == [30, 50]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda well: np.nan, "NaN"),
        (lambda well: np.inf, "infinity"),
        (lambda well: well.final.y, "length differs"),
        (lambda well: np.zeros((2, 2)), r"shape \(2, 2\)"),
        (lambda well: [], "shape"),
        (lambda well: None, "NoneType"),
        (lambda well: "3", "str"),
        (lambda well: 1 / 0, "ZeroDivisionError"),
        (lambda well: well.final.y.sort(), "read-only"),
    ],
)
def test_a_faulty_statistic_is_named_before_the_long_work(scratch, function, message):
    calls = []

    def faulty(well):
        calls.append(well)
        return function(well)

    with pytest.raises(ValueError, match=f"faulty.*{message}"):
        mf.reference_table(scratch, [faulty], seed=1, progress=False)
    assert len(calls) <= 10


def test_a_length_that_changes_later_is_caught():
    model = mf.ExclusionProcess(replicates=1)
    with pytest.raises(ValueError, match=r"ragged.*(shape|length)"):
        mf.reference_table(model, [mf.statistic(lambda well: well.final.y, name="ragged")], progress=False)


def test_names_must_be_usable_and_distinct(scratch):
    with pytest.raises(ValueError, match="name="):
        mf.statistic(lambda well: 1)
    with pytest.raises(ValueError, match="More than one statistic is called cell_count"):
        mf.reference_table(scratch, ["cell_count", mf.statistic(len, name="cell_count")])


@pytest.mark.parametrize("buffer", [np.zeros(1), [0.0], [np.zeros(())]])
def test_a_function_may_fill_the_same_array_for_every_replicate(buffer, observed):
    def reused(well):
        if isinstance(buffer[0], np.ndarray):
            buffer[0][()] = len(well.final.x)
        else:
            buffer[0] = len(well.final.x)
        return buffer

    assert mf.statistic(reused)(observed) == pytest.approx([mf.stats.cell_count(observed)])
