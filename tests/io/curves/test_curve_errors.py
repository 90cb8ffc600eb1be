"""A bad file's error names the cause, and its advice leads to the right values."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.plates import WIDTHS, incucyte, long_table, values_of, wide_table

import motilefit as mf

LONG = long_table().to_csv(index=False)
COVER = long_table("confluence", WIDTHS / 1000).to_csv(index=False)
WIDE = wide_table().to_csv(index=False)
ADVICE = {
    "a time with no unit": (LONG.replace("time_h", "time"), "time_unit", {"time_unit": "h"}),
    "a length with no unit": (LONG.replace("wound_width_um", "width"), "pixel_size", {"pixel_size": 1}),
    "an unknown unit": (LONG.replace("wound_width_um", "Width inches"), "pixel_size", {"pixel_size": 1}),
    "no measure": (WIDE, "measure=", {"measure": "wound_width_um"}),
    "an unknown metric": (incucyte("My metric 3"), "'My metric 3'.*measure=", {"measure": "wound_width_um"}),
    "a normalised metric": (incucyte("Wound Width Normalized to 0d0h0m"), "measure=", {"measure": "wound_width_um"}),
    "a channel": (incucyte("Green Object Count (Per Image)"), "only dead ones", {"measure": "dead_count"}),
    "a fraction": (COVER, re.escape('measure="confluence (fraction)"'), {"measure": "confluence (fraction)"}),
    "an unknown time": (WIDE.replace("time_h", "when"), 'columns={"time"', {
        "columns": {"time": "when"}, "time_unit": "h", "measure": "wound_width_um"
    }),
}  # fmt: skip
REFUSED = {
    "empty": ("", "is empty"),
    "only a header": ("well,time_h,confluence\n", "is empty"),
    "a word among numbers": (LONG.replace("639.0", "oops"), "line 3: 'wound_width_um' is 'oops'"),
    "an infinity": (LONG.replace("639.0", "inf"), "line 3: .* not a finite number"),
    "a negative width": (LONG.replace("639.0", "-999"), "line 3: .* must be at least 0"),
    "widths called confluence": (LONG.replace("wound_width_um", "confluence"), "line 2: .* percentage"),
    "a width in percent": (LONG.replace("wound_width_um", "width (%)"), "is in %, but wound width must be in µm"),
    "two values at one time": (LONG + "A1,2.0,555.5\n", "line 26: this well already has other values at 2 h"),
    "no well": (LONG.replace("A1,2.0", ",2.0"), "line 3: the well is missing"),
    "one time": ("time_h,A1 confluence,A2 confluence\n0,5,6\n", "two or more times"),
    "a well twice": (incucyte(wells=["A1", "A1", "B1", "B2"]), "two columns called 'A1'"),
    "a file cut short": (incucyte()[:-17], "cut short"),
    "a stray cell": (LONG.replace("639.0", "639,5"), "line 3 has more than the 3 cells"),
    "dates by locale": ("Date Time,confluence\n1/2/24 9:00,5\n1/2/24 11:00,6\n", "cannot be read safely"),
    "a plate map": ("<plateMap/>", "layout="),
    "tracks": ("track,time_min,x,y\n1,0,5.5,6.5\n1,1,6.5,7.5\n", "does not say what it measures"),
}


@pytest.mark.parametrize("name", ADVICE)
def test_following_the_advice_gives_the_values(write, name):
    text, advice, options = ADVICE[name]
    with pytest.raises(ValueError, match=f"plate.txt.*{advice}"):
        mf.read_curves(write(text, "plate.txt"))
    curves = mf.read_curves(write(text, "plate.txt"), **options)
    assert_allclose(values_of(curves, *curves.measures), WIDTHS / (10 if text is COVER else 1))


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused(write, name):
    text, cause = REFUSED[name]
    with pytest.raises(ValueError, match=f"plate.*{cause}"):
        mf.read_curves(write(text, "plate.txt"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"measure": "speed"}, "measure is 'speed'"),
        ({"field": 1000}, "field is 1000"),
        ({"field": (0, None)}, "above 0"),
        ({"cell_diameter": np.nan}, "cell_diameter"),
        ({"columns": {"track": "a"}}, "columns has"),
        ({"columns": {"time": "a"}}, "no column 'a' for time"),
        ({"pixel_size": [1, 2]}, "pixel_size has 2 values"),
        ({"wound": "grey"}, "wound is 'grey'"),
    ],
)
def test_a_bad_option_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        mf.read_curves(long_table(), **options)
