"""What the timed calls are given, at a small, the usual and ten times the usual size."""

from functools import cached_property

import numpy as np
import pandas as pd
from PIL import Image
from support.groups import labelled_tracks
from support.walks import EXAMPLES, HOMOGENEOUS, WALKS

import motilefit as mf
from motilefit.data.labels.places import well_at

from .cases import QUIET, TRUTH, TWO, run_pyabc


class Inputs:
    """Each attribute is made when a case first names it. `scale` is 0.2, 1 or 10."""

    def __init__(self, scale, folder):
        self.scale, self.folder = scale, folder / str(scale)
        self.folder.mkdir()

    def _times(self, usual):
        return round(self.scale * usual)

    @cached_property
    def n(self):
        return self._times(100)

    @cached_property
    def lattice(self):
        """The paper's scratch, in more wells."""
        return mf.ExclusionProcess(replicates=self._times(10))

    @cached_property
    def assay(self):
        return self.lattice.simulate(TRUTH, **QUIET)

    @cached_property
    def mirror(self):
        return mf.ExclusionProcess.like(self.assay)

    @cached_property
    def field(self):
        return {"rows": round(24 * self.scale**0.5), "columns": round(32 * self.scale**0.5)}

    @cached_property
    def wide(self):
        """Three wells, each of more area at the same density."""
        seeding = {"seeded_rows": self.field["rows"] // 3, "cells": self._times(80)}
        return mf.ExclusionProcess(replicates=3, tracked_cells=0, **seeding, **self.field).simulate(TRUTH, **QUIET)

    @cached_property
    def well_files(self):
        wells = {}
        for (well, hours), image in self.assay.to_dataframe().groupby(["well", "time_h"]):
            wells.setdefault(well, {})[f"{hours:g} h"] = path = str(self.folder / f"{well} {hours:g}.csv")
            image[["x", "y"]].to_csv(path, index=False)
        return list(wells.values())

    @cached_property
    def long_curve_file(self):
        rows = [f"W{well},{hour},{500 - hour - well / 7}\n" for well in range(self._times(96)) for hour in range(25)]
        (path := self.folder / "curves.csv").write_text("well,time_h,wound_width_um\n" + "".join(rows))
        return path

    @cached_property
    def plate_files(self):
        wells = [well_at(*divmod(number, 48)) for number in range(self._times(96))]
        widths = 700 - 20 * np.arange(25)[:, None] + np.random.default_rng(1).normal(0, 10, (25, len(wells)))
        table = pd.DataFrame(widths, columns=wells).rename_axis("Elapsed").to_csv(sep="\t")
        (export := self.folder / "plate.txt").write_text(f"Metric: Wound Width (um)\n\n{table}")
        pd.DataFrame({"well": wells, "condition": [well[0] for well in wells]}).to_csv(self.folder / "layout.csv")
        return export, self.folder / "layout.csv"

    @cached_property
    def plate(self):
        return mf.read_curves(self.plate_files[0], layout=self.plate_files[1])

    @cached_property
    def fitted_plate(self):
        return mf.fit(mf.ExclusionProcess.like(self.plate), self.plate, seed=1, progress=False)

    @cached_property
    def wound_masks(self):
        """Of a million pixels each, in one series."""
        (folder := self.folder / "masks").mkdir()
        for number, width in enumerate(np.linspace(400, 10, self._times(96))):
            Image.fromarray(np.tile(abs(np.arange(1000) - 500) < width, (1000, 1))).save(folder / f"{number}.png")
        return folder

    @cached_property
    def fitted(self):
        return mf.fit(self.mirror, self.assay, max_simulations=10_000, **QUIET)

    @cached_property
    def prediction(self):
        return mf.studies.predict(self.fitted, self.assay, **QUIET)

    @cached_property
    def cloned(self):
        """With longer chains."""
        model = mf.ExclusionProcess(replicates=2)
        options = {"statistics": TWO, "iterations": self._times(400)}
        return mf.data_cloning(model, model.simulate(TRUTH, **QUIET), **options, **QUIET)

    @cached_property
    def table(self):
        return mf.reference_table(mf.ExclusionProcess(), draws=self._times(20_000), **QUIET)

    @cached_property
    def table_file(self):
        mf.save(self.table, path := self.folder / "table.nc")
        return path

    @cached_property
    def scratch(self):
        """Data for `table`. They do not grow."""
        return mf.ExclusionProcess().simulate(TRUTH, **QUIET)

    @cached_property
    def posterior(self):
        return self.table.posterior(self.scratch, accept=0.025)

    @cached_property
    def trials(self):
        table = mf.reference_table(mf.ExclusionProcess(), TWO, **QUIET)
        return mf.checks.rehearse(table, trials=self._times(300), progress=False)

    @cached_property
    def sensitivity(self):
        return mf.checks.tolerance(self.table, self.scratch)

    @cached_property
    def run_file(self):
        """A pyabc database, with more particles."""
        run_pyabc(self._times(500), f"sqlite:///{self.folder}/run.db")
        return f"sqlite:///{self.folder}/run.db"

    @cached_property
    def ranking(self):
        designs = {
            f"{cells} cells": mf.ExclusionProcess(cells=cells + 5, replicates=2) for cells in range(self.n // 20)
        }
        return mf.compare_designs(designs, truth=TRUTH, draws=1000, data_sets=2, largest_set=2, **QUIET)

    @cached_property
    def design_front(self):
        effort = {"population": 8, "generations": 2, "simulations": 400, "replicates": (2, self._times(20))}
        return mf.studies.optimise_design(TRUTH, **effort, **QUIET)

    @cached_property
    def tracks(self):
        """One of the paper's movies, with more cells at the same density."""
        volume = (412 * self.scale**0.5, 412 * self.scale**0.5, 100)
        return mf.HomoCRW(volume=volume, cells=self.n, replicates=1).simulate(HOMOGENEOUS, **QUIET)

    @cached_property
    def movies(self):
        """Many more points than `tracks`: 100,000 at the usual size."""
        return mf.HomoCRW(replicates=self._times(20)).simulate(HOMOGENEOUS, **QUIET)

    @cached_property
    def dosed_movies(self):
        days = range(max(self._times(4), 2))
        rows = [
            {"dose": dose, "replicate": day, "speed": 1 / (1 + dose / 10)} for dose in (0, 3, 10, 30) for day in days
        ]
        return labelled_tracks(rows, cells=50, frames=60)

    @cached_property
    def dose_effects(self):
        return mf.compare_conditions(self.dosed_movies, **QUIET)

    @cached_property
    def long_tracks(self):
        """2,000 frames at the usual size."""
        options = {"volume": (2000, 2000), "cells": 20, "replicates": 1, "duration": f"{self._times(1000)} min"}
        return mf.Brownian(**options).simulate(EXAMPLES[mf.Brownian], **QUIET)

    @cached_property
    def crowd(self):
        """A flat movie in which the cells cover 30% of the field."""
        options = {"volume": (200 * self.scale**0.5,) * 2, "cells": self._times(312), "replicates": 1}
        return mf.HomoCRW(periodic=True, **options).simulate(HOMOGENEOUS, **QUIET)

    @cached_property
    def track_file(self):
        self.tracks.to_csv(path := self.folder / "tracks.csv")
        return path

    @cached_property
    def movie_file(self):
        self.movies.to_csv(path := self.folder / "movies.csv")
        return path

    @cached_property
    def walk(self):
        return mf.HomoCRW.like(self.tracks)

    @cached_property
    def walks(self):
        return [kind.like(self.tracks) for kind in WALKS]

    @cached_property
    def fronts(self):
        """From larger populations."""
        effort = {"runs": 1, "generations": 3, "replicates": 1, "population": self._times(50)}
        return [mf.calibrate(walk, self.tracks, **effort, **QUIET) for walk in self.walks]

    @cached_property
    def comparison(self):
        return mf.compare_fronts(self.fronts)

    @cached_property
    def found(self):
        return mf.find_model(self.tracks, parts=[mf.parts.Bias()], **QUIET)

    @cached_property
    def choice(self):
        return mf.choose_model(self.walks, self.tracks, draws=500, **QUIET)

    @cached_property
    def variation(self):
        return mf.heterogeneity(self.tracks, **QUIET)
