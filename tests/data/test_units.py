from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from motilefit.data.units import to_hours


@pytest.mark.parametrize(
    "written",
    [
        "1.5 h",
        "1.5h",
        " 90 Min ",
        "5400 s",
        "1 h 30 min",
        "0.0625 days",
        timedelta(minutes=90),
        pd.Timedelta("90min"),
        np.timedelta64(90, "m"),
    ],
)
def test_spellings_of_one_time(written):
    assert to_hours(written, "time") == pytest.approx(1.5)


@pytest.mark.parametrize("written", [18, 1.5, "18", "h", "", "18 µm", "-1 h", "1,5 h", "1 h 30", None, "nan h"])
def test_a_time_without_a_clear_unit_is_refused(written):
    with pytest.raises(ValueError, match="with a unit"):
        to_hours(written, "time")
