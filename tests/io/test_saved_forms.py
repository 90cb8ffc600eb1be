"""The same data give the same tracks however they were saved, and a file that is not data gives a clear error."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from motilefit.io.tables import text, workbooks
from motilefit.io.track_reader import read_tracks

GOOD = "track,t_s,x_um,y_um,area\n1,0,1.5,2.5,30\n1,30,3.5,4.5,31\n1,60,5.5,16.25,32\n"
HEADERS = [("Movie", "Track", "t (s)", "x (µm)", "y (µm)"), ("movie", "Track_ID", "time_s", "Pos.X.um", "Pos.Y.um")]
FORMS = st.fixed_dictionaries(
    {
        "marks": st.sampled_from([",.", ",,", ";.", ";,", "\t.", "\t,", " .", " ,", "|."]),
        "header": st.sampled_from(HEADERS),
        "case": st.sampled_from([str, str.lower, str.upper]),
        "space": st.sampled_from(["", " "]),
        "title": st.sampled_from(
            ["", "Tracks of cell x in frame y", "Plate 3 of 4, well A2", "# 12 03 2024", '6" dish']
        ),
        "blank": st.sampled_from([None, "", "separators"]),
        "trailing": st.booleans(),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]),
        "end": st.sampled_from(["\n", "\r\n", "\r"]),
    }
)


def movies(seed, tracks=2, points=4):
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product([["Maus_ä", "Maus_ö"], range(1, tracks + 1), np.arange(points) * 27.5])
    table = index.to_frame(index=False, name=["movie", "track", "t_s"])
    table[["x", "y"]] = rng.uniform(-1500, 1500, (len(table), 2)).round(rng.integers(0, 5))
    return table


def saved(table, marks, header, case, space, title, blank, trailing, encoding, end):
    separator, decimal = marks
    quote = '"' * (separator == decimal)
    rows = [[case(heading).replace("Μ", "µ") for heading in header]]
    for movie, track, *numbers in table.itertuples(index=False):
        rows.append([movie, str(track), *(quote + str(number).replace(".", decimal) + quote for number in numbers)])
    lines = [(separator + space).join(row) + separator * trailing for row in rows]
    if blank is not None:
        lines[3:3] = [separator * 4 if blank else ""]
        lines[0:0] = [""]
    return (end.join([title] * bool(title) + lines) + end).encode(encoding)


@settings(max_examples=150)
@given(seed=st.integers(0, 99), form=FORMS)
def test_however_tracks_are_saved_they_read_the_same(write, seed, form):
    table = movies(seed)
    tracks = read_tracks(write(saved(table.sample(frac=1, random_state=seed), **form)))
    expected = table.assign(t_s=table["t_s"] / 60).rename(columns={"t_s": "time_min"})
    pd.testing.assert_frame_equal(tracks.to_dataframe(), expected, rtol=1e-12)
    assert tracks.dropped == {}


@given(seed=st.integers(0, 99), form=FORMS, head=st.integers(900, 1100))
def test_so_do_files_longer_than_the_part_that_is_sniffed(write, seed, form, head):
    table = movies(seed, points=20)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "_HEAD", head)
        tracks = read_tracks(write(saved(table.sample(frac=1, random_state=seed), **form)))
    pd.testing.assert_frame_equal(tracks.to_dataframe()[["movie", "x", "y"]], table[["movie", "x", "y"]], rtol=1e-12)


@pytest.mark.parametrize(
    ("line", "message"),
    [("7,0,oops,1", "'x' is 'oops'"), ("7,0,1,5,2,5", "more than the 4 cells"), ("track,t_s,x,y", "a second table")],
)
@pytest.mark.parametrize("length", [3, 300, 90_000])
def test_a_fault_is_placed_on_its_line(write, length, line, message):
    body = "".join(f"1,{n},1.5,2.5\n" for n in range(length))
    with pytest.raises(ValueError, match=f"cells.csv, line {length + 5}\\b.*{message}"):
        read_tracks(write(f"Title\n\ntrack,t_s,x,y\n{body}\n{line}\n8,0,1,1\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("track,t_s,x,y\n", "empty"),
        (bytes(range(256)) * 4, "not a text file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0", "not a text file"),
        (b"PK\x03\x04" + bytes(50), "cut short, damaged"),
        ("Dear all,\nthe meeting is on Monday.\n", "no rows of two or more numbers"),
        ("year,rain,sun\n2001,3,4\n2002,5,6\n", "holds no positions"),
        ("1,2,9,4,5,6\n2,2,3,4,5,6\n", "holds no positions.*6 unnamed"),
        ("ImageNumber,TrackObjects_Label_5,TrackObjects_TrajectoryX_5\n1,1,0\n2,1,2\n", "holds no positions"),
        ("1 0 9 0\n2 10 19 1\n3 10 14 1\n", "holds no positions.*Cell Tracking Challenge"),
        ("x,y,frame\n1,2,0\n9,9,0\n2,2,1\n", "holds no tracks"),
        ("track,t_s,x,y\n1,0,1.5,641.5\n1,30,3.5,642.5\n1,60,5.5,64", "line 4.*cut short"),
        (GOOD[:-7], "line 4.*cut short"),
        (GOOD.replace(",", " ").replace(" 3.5", ""), "line 3.*missing"),
        (GOOD + '1,90,"5', "cut short"),
        (GOOD.replace(".", ","), "line 2 has more than.*decimal commas"),
        ("track;t_s;x;y\n1;0;990;5\n1;30;1.010;5\n", "decimals or thousands"),
        ("MTrackJ 1.5.1 Data File\nTrack 1\nPoint 1 2 3 1 1 1\nPoint 2 2", "cut short"),
        ('<Tracks><particle><detection t="0" x="1" y="1"/><detec', "cut short"),
        ("<html><body>1,2</body></html>", "holds no positions"),
        ('<!DOCTYPE a [<!ENTITY e "1"><!ENTITY f "&e;&e;">]><Tracks n="&f;"/>', "entity 'e'.*never expanded"),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "cells.csv">]><Tracks>&e;</Tracks>', "never expanded"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(write, content, message):
    with pytest.raises(ValueError, match=f"cells.csv.*{message}"):
        read_tracks(write(content))


@settings(max_examples=150)
@given(start=st.integers(0, len(GOOD)), length=st.integers(0, 30), junk=st.text(',;"\n\r\t #.-e0xé<', max_size=6))
def test_damage_gives_tracks_or_an_error_that_names_the_file(write, start, length, junk):
    path = write(GOOD[:start] + junk + GOOD[start + length :])
    try:
        outcome = str(read_tracks(path))
    except ValueError as error:
        outcome = str(error)
    assert outcome.startswith(("Tracks in 2D", str(path)))


@pytest.mark.parametrize(("title", "code"), [("タイトル", "cp932"), ("Заголовок", "cp1251"), ("Zkouška", "cp1250")])
def test_numbers_are_read_in_any_windows_code_page(write, title, code):
    for end in ("", "\x1a"):
        tracks = read_tracks(write(f"{title}\n{GOOD}{end}".encode(code)))
        assert (tracks.movies[0].position[:, 0].tolist(), tracks.dropped) == ([1.5, 3.5, 5.5], {})


@given(
    name=st.text("äöüéµñß°–", min_size=1, max_size=8),
    code=st.sampled_from(["utf-8", "cp1252", "utf-16-le", "utf-16-be", "utf-32"]),
    mark=st.booleans(),
)
def test_names_survive_whatever_their_letters(write, name, code, mark):
    lines = "\ufeff" * (mark and "16" in code) + GOOD.replace("\n1,", f"\n{name},")
    assert read_tracks(write(lines.encode(code))).numbering[0].ids.tolist() == [name]


def test_a_workbook_that_is_cut_short_is_refused(workbook, write):
    content = workbook(tracks=[line.split(",") for line in GOOD.split()]).read_bytes()
    assert len(read_tracks(write(content)).movies[0].track) == 3
    with pytest.raises(ValueError, match=r"cells\.csv.*cut short"):
        read_tracks(write(content[: len(content) // 2]))


def test_a_file_over_the_limit_is_refused_unread(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(text.MOST_BYTES + 1)
    with pytest.raises(ValueError, match=r"huge\.csv holds 4\.0 GB, but the limit is 4 GB"):
        read_tracks(tmp_path / "huge.csv")
    (tmp_path / "huge.csv").unlink()
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bytes(100_001))
    monkeypatch.setattr(workbooks, "_MOST_UNPACKED", 100_000)
    with pytest.raises(ValueError, match=r"packed\.xlsx, unpacked.*limit"):
        read_tracks(tmp_path / "packed.xlsx")
