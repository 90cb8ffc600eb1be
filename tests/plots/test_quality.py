import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from motilefit.data.movie import Movie
from motilefit.data.tracks import Tracks
from motilefit.io.track_reader import read_tracks
from motilefit.plots import quality


def drawn(tracks):
    figure = quality(tracks)
    figure.canvas.draw()
    plt.close(figure)
    return figure.axes


def test_drift_lengths_and_a_wrong_link_show_but_a_fast_cell_is_no_jump():
    steps = np.random.default_rng(1).normal(size=(40, 20, 2)) + np.array([0.5, 0])
    steps[3, 10, 1] += 40
    steps[4] = [[0, 30], [0, -30]] * 10
    track, frame = np.divmod(np.arange(800), 20)
    x, y = steps.cumsum(axis=1).reshape(-1, 2).T
    table = pd.DataFrame({"track": [f"${id}_$" for id in track], "t_min": frame, "x_um": x, "y_um": y})
    drift, lengths, _, jumps = drawn(read_tracks(table))
    assert drift.lines[0].get_ydata()[-1] == pytest.approx(0.5 * 19, abs=4 * np.sqrt(19 / 40))  # 4 standard errors
    assert lengths.get_title() == "Track lengths (median 20)"
    assert jumps.get_title() == "Jumps: 1 of 760 steps"
    assert [text.get_text() for text in jumps.texts] == [r"\$3_\$"]


def test_still_cells_single_points_and_empty_movies():
    def movie(track, frame):
        return Movie(np.array(track, int), np.array(frame, int), np.array(frame, float), np.ones((len(track), 3)), 1.0)

    assert drawn(Tracks((movie([0, 0], [0, 1]), movie([], [])), ("a", "b")))[3].get_title() == "Jumps: 0 of 1 steps"
    assert drawn(Tracks((movie([0], [0]),), ("a",)))[3].get_title() == "Jumps: 0 of 0 steps"
    with pytest.raises(ValueError, match="no tracks"):
        quality(Tracks((movie([], []),), ("a",)))
