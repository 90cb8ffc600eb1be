"""What the timed calls are given."""

import ast
import contextlib
import pickle
import sys

import numpy as np
import pandas as pd
from PIL import Image
from support.groups import labelled_tracks
from support.walks import EXAMPLES, HOMOGENEOUS, WALKS

import motilefit as mf
from motilefit.data.labels.places import well_at
from motilefit.running.cluster import pickled

from . import cases
from .cases import QUIET, TRUTH, TWO, run_pyabc

#: The cases that give their result a name, by that name.
_RESULTS = {
    statement.targets[0].id: code
    for group in cases.CASES.values()
    for code in group.values()
    if isinstance(statement := ast.parse(code).body[0], ast.Assign)
}


def made_once(make):
    """A property that is made when it is first needed. Each use then gets a copy, with none of another's caches."""

    def copy(self):
        if make.__name__ not in self.made:
            self.made[make.__name__] = pickled(make(self))
        return pickle.loads(self.made[make.__name__])

    return property(copy)


class Inputs:
    """The sizes are those of the headings in `cases`, times `scale`."""

    def __init__(self, scale, folder):
        self.scale, self.folder, self.made = scale, folder / str(scale), {}
        self.folder.mkdir()

    def named_in(self, code):
        nodes = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))
        names = {node.id for node in nodes if isinstance(node.ctx, ast.Load)}
        return [name for name in sorted(names) if name in _RESULTS or hasattr(Inputs, name)]

    @contextlib.contextmanager
    def call(self, code):
        """A case as a function. If it names its result, that is kept afterwards as an input for other cases."""
        names = vars(cases) | {name: getattr(self, name) for name in self.named_in(code)}
        compiled = compile(code, "case", "exec")
        yield lambda: exec(compiled, names)
        self.made |= {name: pickled(names[name]) for name, own in _RESULTS.items() if own == code}
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")

    def __getattr__(self, name):
        """The result of a case, which is run now if it has not been timed."""
        if name not in _RESULTS:
            raise AttributeError(f"Inputs has no {name}, or failed to make it.")
        if name not in self.made:
            with self.call(_RESULTS[name]) as call:
                call()
        return pickle.loads(self.made[name])

    def _times(self, usual):
        return round(self.scale * usual)

    @made_once
    def n(self):
        return self._times(100)

    @made_once
    def lattice(self):
        """The paper's scratch, in more wells."""
        return mf.ExclusionProcess(replicates=self._times(2))

    @made_once
    def assay(self):
        return self.lattice.simulate(TRUTH, **QUIET)

    @made_once
    def field(self):
        return {"rows": round(24 * self.scale**0.5), "columns": round(32 * self.scale**0.5)}

    @made_once
    def wide(self):
        """Three wells, each of more area at the same density."""
        seeding = {"seeded_rows": self.field["rows"] // 3, "cells": self._times(80)}
        return mf.ExclusionProcess(replicates=3, tracked_cells=0, **seeding, **self.field).simulate(TRUTH, **QUIET)

    @made_once
    def well_files(self):
        wells = {}
        for (well, hours), image in self.assay.to_dataframe().groupby(["well", "time_h"]):
            wells.setdefault(well, {})[f"{hours:g} h"] = path = str(self.folder / f"{well} {hours:g}.csv")
            image[["x", "y"]].to_csv(path, index=False)
        return list(wells.values())

    @made_once
    def long_curve_file(self):
        rows = [f"W{well},{hour},{500 - hour - well / 7}\n" for well in range(self._times(96)) for hour in range(25)]
        (path := self.folder / "curves.csv").write_text("well,time_h,wound_width_um\n" + "".join(rows))
        return path

    @made_once
    def plate_files(self):
        return self._plate_files(self._times(96))

    @made_once
    def few_well_files(self):
        return self._plate_files(self._times(6))

    def _plate_files(self, count):
        """An Incucyte export and its layout, with three wells to a condition."""
        wells = [well_at(*divmod(number, 48)) for number in range(count)]
        widths = 700 - 20 * np.arange(25)[:, None] + np.random.default_rng(1).normal(0, 10, (25, count))
        table = pd.DataFrame(widths, columns=wells).rename_axis("Elapsed").to_csv(sep="\t")
        export, layout = self.folder / f"plate of {count}.txt", self.folder / f"layout of {count}.csv"
        export.write_text(f"Metric: Wound Width (um)\n\n{table}")
        pd.DataFrame({"well": wells, "condition": [f"drug {number // 3}" for number in range(count)]}).to_csv(layout)
        return export, layout

    @made_once
    def plate(self):
        return mf.read_curves(self.few_well_files[0], layout=self.few_well_files[1])

    @made_once
    def wound_masks(self):
        """Of a million pixels each, in one series."""
        (folder := self.folder / "masks").mkdir()
        for number, width in enumerate(np.linspace(400, 10, self._times(10))):
            Image.fromarray(np.tile(abs(np.arange(1000) - 500) < width, (1000, 1))).save(folder / f"{number}.png")
        return folder

    @made_once
    def cloned(self):
        """With longer chains."""
        model = mf.ExclusionProcess(replicates=2)
        options = {"statistics": TWO, "iterations": self._times(400)}
        return mf.data_cloning(model, model.simulate(TRUTH, **QUIET), **options, **QUIET)

    @made_once
    def table(self):
        return mf.reference_table(mf.ExclusionProcess(replicates=2), draws=self._times(20_000), **QUIET)

    @made_once
    def table_file(self):
        mf.save(self.table, path := self.folder / "table.nc")
        return path

    @made_once
    def scratch(self):
        """Data for `table`. They do not grow."""
        return mf.ExclusionProcess(replicates=2).simulate(TRUTH, **QUIET)

    @made_once
    def posterior(self):
        return self.table.posterior(self.scratch, accept=0.025)

    @made_once
    def trials(self):
        table = mf.reference_table(mf.ExclusionProcess(replicates=2), TWO, **QUIET)
        return mf.checks.rehearse(table, trials=self._times(300), progress=False)

    @made_once
    def run_file(self):
        """A pyabc database, with more particles."""
        run_pyabc(self._times(500), f"sqlite:///{self.folder}/run.db")
        return f"sqlite:///{self.folder}/run.db"

    @made_once
    def ranking(self):
        designs = {
            f"{cells} cells": mf.ExclusionProcess(cells=cells + 5, replicates=2) for cells in range(self.n // 20)
        }
        return mf.compare_designs(designs, truth=TRUTH, draws=1000, data_sets=2, largest_set=2, **QUIET)

    @made_once
    def design_front(self):
        effort = {"population": 8, "generations": 2, "simulations": 400, "replicates": (2, self._times(20))}
        return mf.studies.optimise_design(TRUTH, **effort, **QUIET)

    @made_once
    def tracks(self):
        """A movie at the paper's density, and of half its duration."""
        cells = self._times(20)
        volume = (41.2 * cells**0.5, 41.2 * cells**0.5, 100)
        return mf.HomoCRW(volume=volume, cells=cells, replicates=1, duration="15 min").simulate(HOMOGENEOUS, **QUIET)

    @made_once
    def movies(self):
        """Many more points than `tracks`: 100,000 at a scale of 1."""
        return mf.HomoCRW(replicates=self._times(20)).simulate(HOMOGENEOUS, **QUIET)

    @made_once
    def dosed_movies(self):
        days = range(max(self._times(4), 2))
        rows = [
            {"dose": dose, "replicate": day, "speed": 1 / (1 + dose / 10)} for dose in (0, 3, 10, 30) for day in days
        ]
        return labelled_tracks(rows, cells=50, frames=60)

    @made_once
    def long_tracks(self):
        """2,000 frames at a scale of 1."""
        options = {"volume": (2000, 2000), "cells": 20, "replicates": 1, "duration": f"{self._times(1000)} min"}
        return mf.Brownian(**options).simulate(EXAMPLES[mf.Brownian], **QUIET)

    @made_once
    def crowd(self):
        """A flat movie in which the cells cover 30% of the field."""
        options = {"volume": (200 * self.scale**0.5,) * 2, "cells": self._times(312), "replicates": 1}
        return mf.HomoCRW(periodic=True, **options).simulate(HOMOGENEOUS, **QUIET)

    @made_once
    def track_file(self):
        self.tracks.to_csv(path := self.folder / "tracks.csv")
        return path

    @made_once
    def movie_file(self):
        self.movies.to_csv(path := self.folder / "movies.csv")
        return path

    @made_once
    def walks(self):
        return [kind.like(self.tracks) for kind in WALKS]

    @made_once
    def fronts(self):
        """From larger populations."""
        effort = {"runs": 1, "generations": 3, "replicates": 1, "population": self._times(20)}
        return [mf.calibrate(walk, self.tracks, **effort, **QUIET) for walk in self.walks[:4]]
