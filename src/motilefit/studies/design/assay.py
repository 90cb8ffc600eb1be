"""A scratch assay as the choices made at the bench, what it costs, and how much it would tell."""

import itertools
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ...inference.simulator import Simulator
from ...models.lattice.exclusion import ExclusionProcess
from ...running.seeds import Streams

_NUDGE = 0.15  # of each parameter, to either side


class AssayDesign(NamedTuple):
    """One experiment. The defaults are the tracked growth-to-confluence assay of Parker et al. (2018).

    Attributes
    ----------
    scratch_rows : int
        The width of an empty band across the middle of the field, in cell diameters. 0 is no scratch.
    cells : int
        In the field at the start.
    times_h : tuple of int
        When images are taken after the first, in hours. The last is the duration.
    replicates : int
    tracked_cells : int
        In each well.

    References
    ----------
    Parker, Simpson & Baker (2018), Royal Society Open Science 5, 180384.

    Examples
    --------
    >>> AssayDesign(scratch_rows=12, cells=100, times_h=(12, 24)).model().parameters
    ('p_move', 'p_divide')
    """

    scratch_rows: int = 0
    cells: int = 24
    times_h: tuple[int, ...] = (12,)
    replicates: int = 10
    tracked_cells: int = 5

    @classmethod
    def from_row(cls, row: Any) -> "AssayDesign":
        """The design in a row of `optimise_design` or `DesignProblem.score`."""
        times = tuple(int(time) for time in str(row["times_h"]).split(","))
        return cls(
            int(row["scratch_rows"]), int(row["cells"]), times, int(row["replicates"]), int(row["tracked_cells"])
        )

    def model(self, *, rows: int = 24, columns: int = 32, **options: Any) -> ExclusionProcess:
        """The design as a model. The options are those of `ExclusionProcess` that describe the microscope."""
        seeding, first = np.ones((rows, columns), bool), (rows - self.scratch_rows) // 2
        seeding[first : first + self.scratch_rows] = False
        options |= {"cells": self.cells, "replicates": self.replicates, "tracked_cells": self.tracked_cells}
        times = [f"{time} h" for time in self.times_h]
        return ExclusionProcess(rows=rows, columns=columns, seeding=seeding, times=times, **options)


@dataclass(frozen=True, kw_only=True)
class LabCost:
    """The cost of an `AssayDesign`. The defaults are round guesses at minutes of work: set your own.

    Attributes
    ----------
    hour : float
        For each hour of the experiment, however many wells it has.
    well, scratch : float
        To prepare each well, and to scratch it.
    image : float
        For each image of each well, the first included.
    cell : float
        For each seeded cell in each image, to check its position.
    tracked_hour : float
        To follow one cell for an hour.

    Examples
    --------
    >>> round(LabCost()(AssayDesign()))
    264
    """

    hour: float = 2.0
    well: float = 10.0
    scratch: float = 3.0
    image: float = 2.0
    cell: float = 0.02
    tracked_hour: float = 0.15

    def __post_init__(self) -> None:
        for field in fields(self):
            if not isinstance(value := getattr(self, field.name), Real) or not 0 <= float(value) < np.inf:
                raise ValueError(f"The cost {field.name} must be a number of at least 0, but it is {value!r}.")

    def __call__(self, design: AssayDesign) -> float:
        hours, images = design.times_h[-1], 1 + len(design.times_h)
        each = self.well + self.scratch * (design.scratch_rows > 0) + images * (self.image + self.cell * design.cells)
        return self.hour * hours + design.replicates * (each + self.tracked_hour * design.tracked_cells * hours)


def fisher_information(simulator: Simulator, truth: np.ndarray, simulations: int, streams: Streams) -> np.ndarray:
    """Jᵀ S⁻¹ J for the log parameters, from the statistics' slopes J and covariance S around the truth.

    Noise in both estimates would add information, the more so the more statistics there are. That excess has a
    closed form for normal statistics, and is taken off.
    """
    corners = _NUDGE * np.array(list(itertools.product((-1, 1), repeat=len(truth))))
    each = simulations // len(corners)
    theta = (truth * np.exp(corners)).repeat(each, axis=0)
    rows = simulator.run(theta, streams.seeds(len(theta)))
    rows = rows[:, np.isfinite(rows).all(axis=0)].reshape(len(corners), each, -1)
    means = rows.mean(axis=1)
    freedom = len(corners) * (each - 1)
    residuals = (rows - means[:, None]).reshape(len(theta), -1)
    spread = np.where(residuals.std(axis=0) > 1e-12 * abs(means).max(axis=0), residuals.std(axis=0), np.inf)
    variances, axes = np.linalg.eigh((residuals / spread).T @ (residuals / spread) / freedom)
    varies, squares = variances > 1e-9, len(theta) * _NUDGE**2
    slopes = (each * corners.T @ means / squares / spread) @ axes[:, varies] / np.sqrt(variances[varies])
    size = varies.sum()
    unbiased = slopes @ slopes.T * (freedom - size - 1) / freedom - size / squares * np.eye(len(truth))
    strengths, directions = np.linalg.eigh(unbiased)
    return (directions * np.maximum(strengths, 0)) @ directions.T
