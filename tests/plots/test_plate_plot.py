import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from support.plates import wide_table

import motilefit as mf


def test_each_well_is_drawn_in_its_place_with_its_faults():
    table = wide_table().assign(C1=0.0)
    table.loc[3, "B1"] = 0.0
    curves = mf.read_curves(table, measure="wound_width_um", layout={"A1": "_a $1$", "B1": "b"})
    figure, ax = plt.subplots()
    assert mf.plots.plate(curves, ax=ax) is figure
    centres = [np.rint(line.mean(axis=0)).tolist() for line in ax.collections[0].get_segments()]
    assert centres == [[0, 0], [1, 0], [0, 1], [9, 1], [0, 2]]
    explained = [text.get_text() for text in ax.get_legend().get_texts()]
    assert explained == [r"_a \$1\$", "unlabelled", "b", "spike", "dead well"]
    assert ("time (h)" in ax.get_xlabel(), "wound width (µm)" in ax.get_ylabel()) == (True, True)
    with pytest.raises(ValueError, match="no measure 'confluence'"):
        mf.plots.plate(curves, "confluence")


def test_profiles_of_named_wells_have_a_line_for_each_time():
    table = pd.DataFrame({"time_h": [0, 0, 9, 9], "position_um": [25, 75] * 2, "cell_count": [5, 0, 6, 2]})
    (ax,) = mf.plots.plate(mf.read_curves({"left": table, "right": table})).axes
    assert len(ax.collections[0].get_segments()) == 4
    assert [text.get_text() for text in ax.texts] == ["left", "right"]
