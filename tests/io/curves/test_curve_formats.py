"""Each program's files, and each shape of table, give the values that were written to them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support.plates import HOURS, WELLS, WIDTHS, incucyte, long_table, values_of, wide_table

import motilefit as mf

WIDTH = {"measure": "wound_width_um"}
LONG = long_table()


def csv(table, **options):
    return table.to_csv(index=False, **options)


def plate_grids():
    text = "Vessel Name: scratch\nMetric: Wound Width (µm)\n\n"
    for hour, (a1, a2, b1, b10) in zip(HOURS, WIDTHS, strict=True):
        top, gap = "\t" + "\t".join(map(str, range(1, 11))), "\t" * 9
        text += (
            f"Time Stamp:\t1/2/2024 1:00:00 PM\tElapsed:\t{hour:g}\thours\n\n{top}\nA\t{a1}\t{a2}\nB\t{b1}{gap}{b10}\n"
        )
        text += f"\nStd Err Img\n{top}\nA\t1\t1\nB\t1{gap}1\n\n"
    return text


def by_time(headings):
    return pd.DataFrame(WIDTHS.T, pd.Index(WELLS, name="Well"), headings).reset_index()


def images_of_the_size_tool(unit, size):
    labels = [f"{well}_{hour:g}h.tif" for well, hour in zip(LONG["well"], LONG["time_h"], strict=True)]
    width = LONG["wound_width_um"] / size
    columns = {f"Area {unit}^2": width * 900, "Area %": width / 20, f"Width {unit}": width}
    return csv(pd.DataFrame({" ": range(1, 25), "Label": labels, **columns, f"Standard deviation {unit}": 20.5}))


SAME_PLATE = {
    "long": (csv(LONG), {}),
    "long, in other words and units": (
        csv(
            pd.DataFrame(
                {"Well ID": LONG.well, "Time (min)": 60 * LONG.time_h, "Gap width [mm]": LONG.iloc[:, 2] / 1e3}
            )
        ),
        {},
    ),
    "long, shuffled, with decimal commas": (csv(LONG.sample(frac=1, random_state=1), sep=";", decimal=","), {}),
    "long, with spelled times": (csv(LONG.assign(time_h=LONG.time_h.map("{:g} h".format))), {}),
    "long, with padded wells": (
        csv(LONG.assign(well=LONG.well.str.replace(r"(\D)(\d)$", r"\g<1>0\2", regex=True))),
        {},
    ),
    "long, by row and column": (csv(LONG.assign(Row=LONG.well.str[0], Column=LONG.well.str[1:]).iloc[:, 1:]), {}),
    "long, with frames": (
        csv(LONG.assign(frame=LONG.time_h / 2 + 1).drop(columns="time_h")),
        {"frame_interval": "2 h"},
    ),
    "long, with a slip in a label": (csv(LONG.assign(condition=["Drug"] + ["drug"] * 23)), {}),
    "long, twice over": (csv(pd.concat([LONG, LONG])), {}),
    "long, by named columns": (
        csv(LONG.set_axis(["where", "when", "how far"], axis=1)),
        {"columns": {"well": "where", "time": "when", "wound_width_um": "how far"}, "time_unit": "h"},
    ),
    "a column of metrics": (
        csv(LONG.rename(columns={"wound_width_um": "value"}).assign(metric="Wound Width (um)")),
        {},
    ),
    "a column of values": (csv(LONG.rename(columns={"wound_width_um": "value"})), WIDTH),
    "wide": (csv(wide_table()), WIDTH),
    "wide, backwards, with a mean": (csv(wide_table().iloc[::-1].assign(Mean=1.5, SD=0.5)), WIDTH),
    "wide, with a title and a footer": (
        "Wound width (µm)\n\n" + csv(wide_table("Hours")) + "\nExported on Monday\n",
        {},
    ),
    "wide, with the measure in each heading": (csv(wide_table(wells=[f"{well} width (µm)" for well in WELLS])), {}),
    "wide, in pixels": (csv(wide_table(values=WIDTHS * 2)), {"measure": "wound width (px)", "pixel_size": 0.5}),
    "wide, with totals": (csv(wide_table()) + "Total,1,2,3,4\n", WIDTH),
    "a column for each T": (csv(by_time([f"T{hour:g}" for hour in HOURS])), WIDTH | {"time_unit": "h"}),
    "wide, with spaces": (csv(wide_table(), sep=" "), WIDTH),
    "a column for each time": (csv(by_time([f"{hour:g} h" for hour in HOURS])), WIDTH),
    "a column for each bare time": (csv(by_time(HOURS)), WIDTH | {"time_unit": "h"}),
    "a column for each time and measure": (csv(by_time([f"Width {hour:g}h (um)" for hour in HOURS])), {}),
    "Incucyte": (incucyte(), {}),
    "Incucyte, with colons": (incucyte(wells=[f": {well}" for well in WELLS]), {}),
    "Incucyte, with descriptions": (incucyte(wells=[f"HT1080 5K / well ({well})" for well in WELLS]), {}),
    "Incucyte, with errors": (
        incucyte(values=np.hstack([WIDTHS, WIDTHS / 9]), wells=WELLS + [f"{well} (Std Err Img)" for well in WELLS]),
        {},
    ),
    "Incucyte, by image": (
        incucyte(values=np.hstack([WIDTHS - 5, WIDTHS + 5]), wells=[f"{w}, Image {n}" for n in (1, 2) for w in WELLS]),
        {},
    ),
    "Incucyte, with decimal commas": (incucyte().replace(".", ","), {}),
    "Incucyte, saved by a spreadsheet": (incucyte().replace("\t", ",").replace("Metric: ", "Metric:,"), {}),
    "Incucyte, in UTF-16": (incucyte().replace("\n", "\r\n").encode("utf-16"), {}),
    "Incucyte, in Windows-1252": (incucyte().encode("cp1252"), {}),
    "Incucyte, without its top": (incucyte().partition("\n\n")[2], WIDTH),
    "Incucyte, beside a pixel_size for other files": (incucyte(), {"pixel_size": 3}),
    "Incucyte, as grids": (plate_grids(), {}),
    "Wound Healing Size Tool": (images_of_the_size_tool("microns", 1), {}),
    "Wound Healing Size Tool, in pixels": (images_of_the_size_tool("pixels", 2), {"pixel_size": 2}),
}


@pytest.mark.parametrize("name", SAME_PLATE)
def test_the_same_plate_however_it_was_saved(write, name):
    text, options = SAME_PLATE[name]
    curves = mf.read_curves(write(text, "export.txt"), **options)
    assert curves.names == tuple(WELLS)
    assert_allclose([well.time for well in curves.wells], [HOURS] * 4)
    assert_allclose(values_of(curves), WIDTHS)


@pytest.mark.parametrize(
    ("metric", "measure", "factor"),
    [
        ("Relative Wound Density (Percent)", "relative_wound_density", 1),
        ("Wound Confluence (%)", "wound_confluence", 1),
        ("Phase Object Confluence (Percent)", "confluence", 1),
        ("Phase Area Confluence (%)", "confluence", 1),
        ("Phase Object Count (Per Image)", "cell_count", 1),
        ("Phase Object Count (1/mm²)", "cell_density", 1e-6),
        ("NucLight Red Object Count (Per Image)", "cell_count", 1),
        ("Annexin V Green Object Confluence (%)", "dead_confluence", 1),
    ],
)
def test_incucyte_metrics(write, metric, measure, factor):
    curves = mf.read_curves(write(incucyte(metric, WIDTHS / 10)))
    assert curves.measures == (measure,)
    assert_allclose(values_of(curves, measure), WIDTHS / 10 * factor)


def test_measures_of_one_plate_join_on_their_own_times(write, workbook):
    confluence = incucyte("Phase Object Confluence (%)", WIDTHS / 10)
    sheets = {"Wound width": wide_table("Elapsed"), "Confluence": wide_table("Elapsed", WIDTHS / 10)}
    for source in (
        [write(incucyte(), "a.txt"), write(confluence, "b.txt")],
        write(incucyte() + "\n" + confluence),
        pd.concat([LONG, long_table("confluence", WIDTHS / 10)]),
        {"wound_width_um": wide_table(), "confluence": wide_table(values=WIDTHS / 10)},
        workbook(Notes=[["seeded on Monday"]], **{n: [list(t), *t.to_numpy().tolist()] for n, t in sheets.items()}),
    ):
        curves = mf.read_curves(source)
        assert (curves.names, curves.measures) == (tuple(WELLS), ("wound_width_um", "confluence"))
        assert_allclose(values_of(curves, "confluence"), WIDTHS / 10)
    late = long_table("cell_count").query("time_h > 5").assign(time_h=lambda table: table.time_h + 1)
    well = mf.read_curves([LONG, late]).wells[0]
    assert well.time.tolist() == [0, 2, 4, 6, 7, 8, 9, 10, 11]
    assert well.series("cell_count")[0].tolist() == [7, 9, 11]


def test_the_same_measure_in_two_files_is_two_plates(write):
    files = [
        write(incucyte(metric, WIDTHS / 10 + day, vessel=f"day {day}"), f"{letter}.txt")
        for letter, day, metric in zip(
            "abcd", (1, 2, 2, 1), ["Wound Width (µm)", "Wound Confluence (%)"] * 2, strict=True
        )
    ]
    curves = mf.read_curves(files, layout=dict(zip(WELLS, "uutt", strict=True)))
    assert curves.names == tuple(f"day {day}/{well}" for day in (1, 2) for well in WELLS)
    assert curves.labels["replicate"].tolist() == ["day 1"] * 4 + ["day 2"] * 4
    assert_allclose(values_of(curves, "wound_confluence"), np.hstack([WIDTHS / 10 + 1, WIDTHS / 10 + 2]))
    assert_allclose(values_of(curves), values_of(curves, "wound_confluence"))


@pytest.mark.parametrize("header_again", [False, True])
def test_stacked_repeats_are_replicates(write, header_again):
    growth = np.outer(HOURS, [1.0, 2, 3, 4])  # every repeat starts with the same row
    text = csv(wide_table(values=growth)) + csv(wide_table(values=2 * growth), header=header_again)
    curves = mf.read_curves(write(text), measure="relative_wound_density")
    assert_allclose(values_of(curves.select(replicate=2), "relative_wound_density"), 2 * growth)
    assert curves.names[:2] == ("A1 #1", "A1 #2")


def test_headings_are_conditions_and_doses():
    doses = mf.read_curves(wide_table(wells=["Drug", "DOX 1", "DOX 10", "DOX 100"]), **WIDTH).labels
    assert doses["condition"].tolist() == ["DOX", "DOX", "DOX", "Drug"]
    assert doses["dose"].tolist()[:3] == [1, 10, 100]
    clones = mf.read_curves(wide_table(wells=["Clone 1", "Clone 2", "Clone 3", "Clone 3"]), **WIDTH).labels
    assert list(clones) == ["condition"]
    assert clones["condition"].tolist() == ["Clone 1", "Clone 2", "Clone 3", "Clone 3"]


def test_a_folder_of_pyscratch_files(tmp_path):
    for well, widths in zip(WELLS, WIDTHS.T, strict=True):
        table = pd.DataFrame({"Time (min)": 60 * HOURS, "Area (pixel^2)": widths / 2 * 900, "Normalized ": 1.0})
        table.to_csv(tmp_path / f"{well}_data.csv", sep="\t", index=False)
    (tmp_path / "layout.csv").write_text("Well,Treatment\nA1,none\nB10,drug\n")
    curves = mf.read_curves(tmp_path, pixel_size=2, field=(None, 1800), layout=tmp_path / "layout.csv")
    assert_allclose(values_of(curves), WIDTHS)
    assert curves.select(condition="drug").names == ("B10",)
    assert list(curves.dropped.values()) == [1]


def test_imagej_results(write):
    share = np.array([90.5, 70.25, 40.125])
    box = " ,Area1,BX1,BY1,Width1,Height1,%Area1\n" + "".join(
        f"{n + 1},2000,5,0,20,100,{share[n]}\n" for n in (2, 0, 1)
    )
    assert mf.read_curves(write(box), frame_interval="1 h").measures == ("wound_area_percent",)
    well = mf.read_curves(write(box), frame_interval="1 h", pixel_size=2).wells[0]
    assert_allclose([well.measures["wound_area_um2"], well.measures["wound_width_um"]], [80 * share, 0.4 * share])
    regions = " ,Label,Area\n1,s.tif:0001-0050-0040,900\n2,s.tif:0002-0020-0040,300\n3,s.tif:0002-0080-0040,200\n"
    summary = "Slice,Count,Total Area,Average Size,%Area\nt1.tif,1,900,900,9\nt2.tif,2,500,250,5\n"
    grey = " ,Label,Area,Min,Max\n1,a1,900,3,200\n2,a2,500,1,210\n3,Mean,700,2,205\n4,SD,283,1,7\n"
    for text in (regions, summary, grey):
        curves = mf.read_curves(write(text), frame_interval="3 h", pixel_size=1)
        assert "cell_count" not in curves.measures
        assert_allclose(curves.wells[0].series("wound_area_um2"), [[0, 3], [900, 500]])


def test_profiles_with_a_column_for_each_well():
    counts = np.arange(1.0, 25).reshape(2, 3, 4)  # well, time, position
    time, position = (grid.ravel() for grid in np.meshgrid([0, 12, 24], [25, 75, 125, 175], indexing="ij"))
    table = pd.DataFrame({"Position": position, "Time": time, "AvgCell": 1.0, "DensSD": 1e-5})
    for number, own in enumerate(counts, 1):
        table[f"Num_Cells{number}"], table[f"Dens{number}"] = own.ravel(), own.ravel() / (50 * 1200)
    curves = mf.read_curves(table.sample(frac=1, random_state=1), time_unit="h", pixel_size=1)
    assert (curves.names, curves.field) == (("1", "2"), (200, 1200))
    assert_allclose([well.profiles["cell_count"] for well in curves.wells], counts)
    again = mf.read_curves(curves.to_dataframe().drop(columns="cell_density"), field=curves.field)
    pd.testing.assert_frame_equal(again.to_dataframe(), curves.to_dataframe())


def test_what_is_left_out_is_counted():
    table = wide_table().assign(C1=np.nan, C2=[5.0] + [np.nan] * 5)
    table.loc[2, "time_h"], table.loc[3, "A1"] = np.nan, np.nan
    curves = mf.read_curves(table, **WIDTH)
    assert curves.dropped == {"rows with no time": 1, "wells with no values": 1, "wells with only one time": 1}
    assert curves.wells[0].time.tolist() == [0, 2, 8, 10]
