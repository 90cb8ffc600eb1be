"""Labels from columns and from layouts, for tracks, assays and curves."""

import numpy as np
import pandas as pd
import pytest
from support.plates import WELLS, long_table

import motilefit as mf

CONDITIONS, DOSES = ["control", "control", "drug", "drug"], [0, 0, 0.5, 5]
TABLE = pd.DataFrame({"Well": WELLS, "Treatment": CONDITIONS, "Dose (uM)": DOSES})
SIZE = {"field": (100, 100), "cell_diameter": 10}


def points(**labels):
    """Four movies of one track, with the same id in each."""
    columns = {name: np.repeat(values, 3) for name, values in labels.items()}
    return pd.DataFrame(columns | {"track": 1, "time_s": [0, 30, 60] * 4, "x_um": np.arange(12.0), "y_um": 5.0})


def grid(title, values, separator=","):
    a1, a2, b1, b10 = map(str, values)
    rows = [[title, *map(str, range(1, 13))], ["A", a1, a2], ["B", b1, *[""] * 8, b10], ["C"]]
    return "".join(separator.join(row) + "\n" for row in rows)


def plate_map(compounds):
    item = '<wellItem type="Compound" concentration="{1}" concentrationUnits="{2}">'
    item += '<referenceItem description="{0}"/></wellItem>'
    cells = '<wellItem type="CellType" passage="3"><referenceItem description="HeLa"/></wellItem>'
    wells = [
        f'<well row="{row}" col="{column}"><items>{"".join(item.format(*one) for one in own)}{cells}</items></well>'
        for (row, column), own in zip([(0, 0), (0, 1), (1, 0), (1, 9)], compounds, strict=True)
    ]
    return f'<?xml version="1.0"?><plateMap><wellStore><wells>{"".join(wells)}</wells></wellStore></plateMap>'


LAYOUTS = {
    "a table": TABLE.to_csv(index=False),
    "a title, semicolons and decimal commas": "Plate of Monday;;\n\n" + TABLE.to_csv(index=False, sep=";", decimal=","),
    "an index and padded wells": TABLE.assign(Well=["a01", "a02", "b01", "b10"]).iloc[::-1].to_csv(),
    "units in the cells": "well,condition,dose\nA1,control,0 uM\nA2,control,0 µM\nB1,drug,500 nM\nB10,drug,5uM\n",
    "rows and columns": "row\tcol\tdrug\tconc\tconcunits\n"
    + "1\t1\tcontrol\t0\tµM\n1\t2\tcontrol\t0\tµM\n2\t1\tdrug\t0.5\tµM\n2\t10\tdrug\t5\tµM\n",
    "grids with corners": grid("Condition", CONDITIONS) + "\n" + grid("dose_uM", DOSES),
    "grids with titles": "Treatment\n" + grid("", CONDITIONS, "\t") + "Dose (µM)\n" + grid("", DOSES, "\t"),
    "a plate map": plate_map([[(name, dose, "µM")] for name, dose in zip(CONDITIONS, DOSES, strict=True)]),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_same_layout_however_it_was_saved(write, name):
    labels = mf.read_curves(long_table(), layout=write(LAYOUTS[name])).labels
    assert labels.iloc[:, :3].to_dict("list") == {"condition": CONDITIONS, "dose": DOSES, "dose_unit": ["µM"] * 4}


def test_layouts_in_memory_and_in_workbooks(workbook):
    rows = [line.split(",") for line in grid("", CONDITIONS).splitlines()]
    shaped = pd.DataFrame([dict(enumerate(row)) for row in rows[1:]]).set_index(0).rename_axis(None)
    by_well = dict(zip(WELLS, CONDITIONS, strict=True))
    for layout in (TABLE, TABLE.set_index("Well"), by_well, pd.Series(by_well), shaped, workbook(Sheet1=rows)):
        assert mf.read_curves(long_table(), layout=layout).labels["condition"].tolist() == CONDITIONS
    both = mf.read_curves(long_table(), layout=[by_well, {"A1": {"Mouse": 7}}]).labels
    assert both.loc["A1"].to_dict() == {"condition": "control", "replicate": "7"}


@pytest.mark.parametrize("doses", [("1,250", "0.125"), ("1.250", "0,125"), ("1 250 nM", "0,125 nM")])
def test_other_doses_show_what_marks_thousands(write, doses):
    layout = write('well;dose;replicate;note\nA1;{};1.0;"two\nlines"\nA2;{};2.0;\n'.format(*doses))
    labels = mf.read_curves(long_table(), layout=layout).labels
    assert labels[["dose", "replicate"]][:2].to_numpy().tolist() == [[1250, "1"], [0.125, "2"]]


def test_conditions_that_differ_only_in_spelling_get_a_note():
    assert "'Drug' and 'drug' are two conditions" in repr(
        mf.read_curves(long_table(), layout={"A1": "Drug", "A2": "drug"})
    )


def test_a_plate_map_names_a_fixed_compound_in_the_condition(write):
    wells = [[], [("TGF", 1, "ng/mL")], *([("TGF", 1, "ng/mL"), ("drug", dose, "µM")] for dose in (1, 10))]
    labels = mf.read_curves(long_table(), layout=write(plate_map(wells))).labels
    assert labels["condition"].tolist() == ["untreated", "TGF", "drug + TGF 1 ng/mL", "drug + TGF 1 ng/mL"]
    assert labels.loc["B10", ["dose", "cell_type", "passage"]].tolist() == [10, "HeLa", "3"]


def test_a_layout_of_several_plates_goes_by_the_replicate():
    data = pd.concat([long_table().assign(replicate=day) for day in (1, 2)])
    layout = pd.concat([TABLE.assign(replicate=1), TABLE.assign(replicate=2, Treatment=CONDITIONS[::-1])])
    labels = mf.read_curves(data, layout=layout).labels
    assert labels.loc[["A1 1", "A1 2"], "condition"].tolist() == ["control", "drug"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("well,condition\nH1,a\nH2,b\n", r"names \['H1', 'H2'\], but the wells are called \['A1'"),
        ("well,condition\nA1,a\nA1,b\n", "line 3: the condition of A1 is 'b', but .* 'a'"),
        ("well,condition\nA1,a, b\nA2,c\n", "line 2 has more than the 2 cells"),
        ("row,col,condition\n0,0,a\n0,1,b\n", "line 2: row '0' and column '0' are no well"),
        ('well,dose\nA1,"1,250"\nA2,5\n', "whether a comma marks decimals or thousands"),
        (grid("", CONDITIONS) + grid("", DOSES), "2 grids"),
        ("some,words\nand,more\n", "is no layout"),
        (LAYOUTS["a plate map"][:-30], "cut short"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><plateMap/>', "entities"),
    ],
)
def test_a_bad_layout_is_refused(write, text, cause):
    with pytest.raises(ValueError, match=cause):
        mf.read_curves(long_table(), layout=write(text))


@pytest.mark.parametrize("replicate", ["replicate", "Mouse ID", "donor", "Day", "rep", "Metadata_Animal"])
def test_synonyms_label_movies_and_tell_them_apart(write, replicate):
    table = points(**{"Treatment": CONDITIONS, replicate: ["01", "02"] * 2})
    labels = mf.read_tracks(write(table.to_csv(index=False))).labels
    assert labels.to_dict("list") == {"condition": CONDITIONS, "replicate": ["01", "02"] * 2}


def test_rival_replicates_are_left_to_the_user():
    table = points(donor=[1, 1, 2, 2], day=[1, 2, 1, 2])
    tracks = mf.read_tracks(table)
    assert list(tracks.labels) == ["donor", "day"]
    assert 'columns={"replicate": ...}' in repr(tracks)
    assert mf.read_tracks(table, columns={"replicate": "donor"}).labels["replicate"].tolist() == list("1122")


def test_a_day_or_dose_that_changes_during_a_movie_does_not_cut_it():
    tracks = mf.read_tracks(points(movie=[1, 2, 3, 4]).assign(day=[1, 1, 2] * 4, dose=[0, 5, 5] * 4))
    assert (tracks.names, tracks.labels.shape) == (("1", "2", "3", "4"), (4, 0))


def test_what_differs_between_cells_or_points_does_not_cut_a_movie():
    cells = points(genotype=["wt", "ko"] * 2).assign(track=np.repeat([1, 2, 3, 4], 3), well="A1")
    assert mf.read_tracks(cells).names == mf.read_assay(cells.drop(columns="track"), **SIZE).names == ("A1",)
    assert len(mf.read_tracks(cells.assign(track=np.repeat([1, 1, 2, 2], 3))).names) == 2
    gradient = cells.drop(columns=["well", "genotype"]).assign(concentration=[1, 2, 3, 3, 2, 1] * 2)
    assert len(mf.read_tracks(gradient).names) == 1


def test_doses_in_words_still_read():
    tracks = mf.read_tracks(points(movie=[1, 2, 3, 4], dose=["low", "low", "high", "high"]))
    assert list(tracks.labels) == ["dose_level"]


def test_exports_read_back_with_their_labels(tmp_path):
    labels = {"condition": ["=1+1", "-", "a;b", None], "replicate": ["007", "8", "8", "1.10"], "batch": list("aabb")}
    labels |= {"dose": ["0.1 %", "2 nM", None, "1 nM"]}
    tracks = mf.read_tracks(points(movie=WELLS)).with_labels(**labels)
    assay, curves = mf.read_assay(tracks, **SIZE), mf.read_curves(long_table()).with_labels(**labels)
    tracks.to_csv(tmp_path / "tracks.csv")
    curves.to_csv(tmp_path / "curves.csv")
    for again in (
        *(mf.read_tracks(source) for source in (tracks.to_dataframe(), tmp_path / "tracks.csv")),
        *(mf.read_curves(source) for source in (curves.to_dataframe(), tmp_path / "curves.csv")),
        mf.read_assay(assay.to_dataframe(), pixel_size=1, **SIZE),
    ):
        pd.testing.assert_frame_equal(again.labels, tracks.labels, check_names=False)


def test_tracks_and_assays_take_a_layout_by_the_names_of_their_files(write):
    movie = points()[:3].to_csv(index=False)
    files = [write(movie, name) for name in ("B01_spots.csv", "left.csv")]
    tracks = mf.read_tracks(files, layout=write("file,arm\nleft.csv,sham\nB1,drug\n"), columns={"condition": "arm"})
    assert tracks.labels["condition"].tolist() == ["drug", "sham"]
    image = pd.DataFrame({"x": [10, 90], "y": [20, 95], "donor": "d1"})
    assay = mf.read_assay({well: {"0 h": image, "9 h": image} for well in WELLS}, layout=TABLE, **SIZE)
    assert assay.select(dose=5).labels.to_numpy().tolist() == [["drug", "d1", 5, "µM"]]
