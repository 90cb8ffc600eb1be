import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.plates import WELLS, long_table, wide_table

import motilefit as mf
from motilefit.data.curves.spikes import find_spikes

TIME = np.arange(25.0)


@pytest.fixture(scope="module")
def curves():
    table = long_table().assign(cell_count=np.where(long_table().well == "A1", 100.0, np.nan))
    return mf.read_curves(table).with_labels(condition=list("aabb"), replicate=[1, 2, 1, 2], dose={"B1": "5 uM"})


def test_select_by_label_name_measure_and_time(curves):
    assert curves.select(condition="b", replicate=[2, "1"]).names == ("B1", "B10")
    assert curves.select(dose=5).names == curves.select(dose="5 µM").names == curves.select(wells=2).names == ("B1",)
    assert curves.select(measures="cell_count").names == ("A1",)
    assert curves.select(start="2 h", end="4 h").wells[0].time.tolist() == [2, 4]
    assert curves.select(condition="a").dropped == {"wells not selected": 2}


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"condition": "c"}, r"Choose among \['a', 'b'\]"),
        ({"genotype": "c"}, "no label 'genotype'"),
        ({"condition": "a", "dose": 5}, "No well has all of"),
        ({"dose": "5 nM"}, "No well has the dose"),
        ({"wells": "C3"}, "no well 'C3'"),
        ({"measures": "confluence"}, "no measure 'confluence'"),
        ({"start": "2 d"}, "No value is left"),
    ],
)
def test_an_impossible_choice_is_refused(curves, choice, cause):
    with pytest.raises(ValueError, match=cause):
        curves.select(**choice)


def test_split_keeps_every_well(curves):
    assert {key: own.names for key, own in curves.split("dose").items()} == {None: ("A1", "A2", "B10"), 5: ("B1",)}
    assert list(curves.split(["condition", "replicate"])) == [("a", "1"), ("a", "2"), ("b", "1"), ("b", "2")]


def test_with_labels_adds_replaces_and_removes(curves):
    changed = curves.with_labels(curves.labels[["condition"]][::-1], row=lambda name: name[0], dose=None, replicate=1)
    assert changed.labels.to_dict("list") == {"condition": list("aabb"), "replicate": ["1"] * 4, "row": list("AABB")}
    for labels, cause in [
        ({"condition": ["a"]}, "has 1 values"),
        ({"dose": -1}, "at least 0"),
        ({"well": 1}, "called"),
    ]:
        with pytest.raises(ValueError, match=cause):
            curves.with_labels(**labels)


def test_faults_are_found_counted_and_left_out():
    table = wide_table().assign(C1=0.0, C2=lambda table: table["A2"] + 0)
    table[["A2", "C2"]] += 0.001
    table.loc[3, "B1"] = 0.0
    curves = mf.read_curves(table, measure="wound_width_um")
    assert curves.faults.spikes.to_numpy().tolist() == [["B1", "wound_width_um", 6, 0]]
    assert all(text in repr(curves) for text in ("1 spike in 1 well: B1", "measured: C1", "C2 is a copy of A2"))
    clean = curves.without_faults()
    assert (clean.names, clean.wells[2].series("wound_width_um")[0].tolist()) == (tuple(WELLS), [0, 2, 4, 8, 10])
    assert clean.dropped == {"wells that are dead": 1, "wells that copy another": 1, "spikes": 1}
    pd.testing.assert_frame_equal(
        curves.without_faults(spikes=False).to_dataframe(), curves.select(wells=WELLS).to_dataframe()
    )


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.floats(0, 300), min_size=5, max_size=25))
def test_a_wound_that_only_closes_has_no_spikes(steps):
    widths = np.cumsum([0, *steps])[::-1]
    assert not find_spikes([(np.arange(len(widths), dtype=float), widths)])[0].any()


def test_spikes_are_told_from_noise():
    """Noise of 6 standard deviations is too rare to be seen, and a spike of 20 cannot be missed but at an end."""
    random = np.random.default_rng(1)
    spiking = random.random((200, len(TIME))) < 0.02
    spiking[:, [0, 1, -2, -1]] = False
    values = 700 - 20 * TIME + random.normal(0, 10, spiking.shape) + spiking * random.choice([-200, 200], spiking.shape)
    found = np.array(find_spikes([(TIME, own) for own in values]))
    assert spiking.sum() > 50
    assert (found != spiking).sum() <= 0.05 * spiking.sum()
