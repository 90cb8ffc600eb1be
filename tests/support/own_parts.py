"""Parts as a user would write them, one for wells and one for walks."""

import motilefit as mf


@mf.statistic
def first_growth(well):
    return len(well.snapshots[1].x) / len(well.initial.x)


class Lag(mf.parts.Part):
    """Cells neither move nor divide until `lag` hours on the assay's clock."""

    parameters = {"lag": mf.parts.Parameter(0, 6, "h")}
    statistics = (first_growth,)

    def set_rates(self, cell):
        if cell.time < self.lag:
            cell.diffusivity = cell.proliferation_rate = 0


@mf.statistic(units="µm/min")
def velocity_x(movie):
    same_track = movie.track[1:] == movie.track[:-1]
    steps, minutes = movie.position[1:, 0] - movie.position[:-1, 0], movie.time[1:] - movie.time[:-1]
    return steps[same_track].sum() / max(minutes[same_track].sum(), 1e-9)


class Flow(mf.parts.Part):
    """Every cell is carried along x, in either direction."""

    parameters = {"flow": mf.parts.Parameter(-4, 4, "µm/min", "linear")}
    statistics = (velocity_x,)

    def steer(self, cells):
        for cell in range(cells.count):
            cells.drift[0, cell] += self.flow
