"""Information against cost over scratch assays, as a pymoo problem."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pymoo.core.problem import Problem
from scipy.stats import norm, t
from tqdm import tqdm

from ..._checks import positive_number, whole_number
from ...data.units import Duration, to_hours
from ...inference.entropy import entropy
from ...inference.simulator import Simulator
from ...models.base import as_row
from ...running.job import Job, Task, Workers
from ...running.seeds import Streams
from ...running.threads import count_workers
from ...stats.of_assays.tracking import measurable
from ...stats.selection import select
from .assay import AssayDesign, LabCost, fisher_information
from .spread import spread_of

Range = tuple[int, int]
#: A design's stage does not slip, and aligning the images of wells that are each seeded afresh would be very slow.
_STATISTICS = ("cell_count", "robust_invasion_depth", "profile_decay", "robust_displacement")
_MOST_FILLED = 0.8  # of the seeded sites
_LEVELS = 10


class DesignProblem(Problem):
    """Minimise (cost, −gain) over scratch assays. Each variable runs from 0 to 1, and `design` decodes them.

    The gain is that of a normal posterior with the design's Fisher information, so one well is simulated and
    any number of replicates follows from it.

    Parameters
    ----------
    truth : dict
        The rates, or parameters, that you expect.
    cost : callable, optional
        Of an `AssayDesign`. By default, `LabCost()`.
    precision : dict, optional
        Constraints: the most that half of a rate's 90% interval may be, as a share of the rate.
    spread : float, dict by rate, or a result, optional
        The SD of each rate's log between wells, or the result of `fit` or `compare_conditions` on a pilot. Gains and
        precisions are then those of the median well, and the precisions allow for estimating the spread too. Without
        it, they hold only if all wells have the same rates.
    budget : float, optional
        A constraint: the most that a design may cost.
    scratch_rows, cells, images, replicates, tracked_cells : (least, most)
        What is possible. `images` counts those after the first. By default the scratch may take up to three
        quarters of the rows, and cells may fill from 3% to 40% of the sites.
    duration : (time, time)
        Images are taken at whole hours.
    microscope : dict, optional
        `rows`, `columns`, `cell_diameter`, `step` and `track_interval`, as for `ExclusionProcess`.
    statistics : list, optional
        By default the count, the depth and profile of invasion, and the length of tracks, on a stage that stays still.
    simulations : int
        Of one well, for each design.
    prior, seed, workers
        As for `fit`.

    Examples
    --------
    >>> problem = DesignProblem({"diffusivity": 500, "proliferation_rate": 0.06}, seed=1)  # doctest: +SKIP
    >>> problem.score([AssayDesign(), AssayDesign(scratch_rows=12, cells=100)])  # doctest: +SKIP
    """

    def __init__(
        self,
        truth: Mapping[str, float],
        *,
        cost: Callable[[AssayDesign], float] | None = None,
        precision: Mapping[str, float] | None = None,
        spread: Any = None,
        budget: float | None = None,
        scratch_rows: Range | None = None,
        cells: Range | None = None,
        duration: tuple[Duration, Duration] = ("4 h", "36 h"),
        images: Range = (1, 3),
        replicates: Range = (3, 24),
        tracked_cells: Range = (0, 20),
        microscope: Mapping[str, Any] | None = None,
        statistics: Any = None,
        prior: Any = None,
        simulations: int = 600,
        seed: int | None = None,
        workers: Workers = None,
    ) -> None:
        self.microscope = dict(microscope or {})
        self.cost, self.given_prior = cost or LabCost(), prior
        if unknown := set(self.microscope) - {"rows", "columns", "cell_diameter", "step", "track_interval"}:
            raise ValueError(f"microscope takes rows, columns, cell_diameter, step and track_interval, not {unknown}.")
        self._example = example = AssayDesign(cells=2, replicates=1, tracked_cells=2).model(**self.microscope)
        self.lattice = example.lattice
        self.simulations = whole_number(simulations, "simulations", least=400)
        self.job = Job(seed, workers)
        self.streams, self.workers = self.job.streams, count_workers(self.job.threads)
        self.truth = as_row(truth, example.parameters, example.rates)
        simulator = Simulator(example, "cell_count", prior)
        if not (simulator.prior.contains(self.truth[None])[0] and self.truth.all() and self.truth.sum() < 0.85):
            raise ValueError(
                f"truth={dict(truth)} must be above 0, inside the prior, {simulator.prior}, and well "
                "below p_move = 1. Faster cells need a shorter step in microscope=."
            )
        self.card, self.tracked = simulator.card, example.simulate(truth, seed=0, progress=False)
        usual = measurable(select(_STATISTICS), self.tracked.batch, None)
        self.statistics = select(usual if statistics is None else statistics)
        if not isinstance(precision or {}, Mapping) or not set(precision or {}) <= set(self.card.rates):
            raise ValueError(f"precision is {precision!r}, but it must be a dict for some of {list(self.card.rates)}.")
        self.spread = None if spread is None else spread_of(spread, list(self.card.reported))
        #: The most that is allowed in some columns of `score`.
        self.limits = {f"{name}_precision": positive_number(x, "precision") for name, x in (precision or {}).items()}
        self.limits |= {} if budget is None else {"cost": positive_number(budget, "budget")}
        # A normal prior with the real prior's entropy gives the right gain for both weak and strong data.
        draws = simulator.prior.sample(20_000, Streams(0).generator()) / self.truth
        self.prior_variance = np.exp([2 * entropy(x.copy(), np.ones(len(x))) for x in draws.T]) / (math.tau * math.e)
        rows, sites = self.lattice.rows, self.lattice.sites
        self.ranges = {
            "scratch_rows": _range(scratch_rows or (0, 3 * rows // 4), "scratch_rows", 0, rows - 2),
            "cells": _range(cells or (max(sites // 32, 2), max(2 * sites // 5, 2)), "cells", 2, sites),
            "duration": _range(_whole_hours(duration), "duration, in whole hours,", 1),
            "images": _range(images, "images", 1, 12),
            "replicates": _range(replicates, "replicates", 1 if spread is None else 2),
            "tracked_cells": _range(tracked_cells, "tracked_cells", 0),
        }
        if self.ranges["cells"][0] > self._room(self.ranges["scratch_rows"][1]):
            raise ValueError(f"{self.ranges['cells'][0]} cells do not fit beside the widest of scratch_rows.")
        if self.ranges["tracked_cells"][0] > self.ranges["cells"][0]:
            raise ValueError("The least of tracked_cells is more than the least of cells.")
        self._levels: dict[str, Sequence[Any]] = {name: _levels(name, *ends) for name, ends in self.ranges.items()}
        self._levels["earliness"] = (0.5, 1, 2)
        #: The Fisher information of one well of each design that has been tried.
        self.tried: dict[AssayDesign, np.ndarray] = {}
        self.bar: tqdm | None = None
        super().__init__(n_var=7, n_obj=2, n_ieq_constr=1, xl=0.0, xu=1.0, exclude_from_serialization=["bar"])

    def _room(self, scratch_rows: int) -> int:
        return int(_MOST_FILLED * (self.lattice.rows - scratch_rows) * self.lattice.columns)

    def design(self, x: np.ndarray) -> AssayDesign:
        """The variables are those of `ranges`, and then how early the images between the first and last come."""
        pick = {
            name: levels[min(int(share * len(levels)), len(levels) - 1)]
            for (name, levels), share in zip(self._levels.items(), x.tolist(), strict=True)
        }
        cells = min(pick["cells"], self._room(pick["scratch_rows"]))
        hours = pick["duration"] * (np.arange(1, pick["images"] + 1) / pick["images"]) ** pick["earliness"]
        times = tuple(sorted({max(round(time), 1) for time in hours.tolist()}))
        return AssayDesign(pick["scratch_rows"], cells, times, pick["replicates"], min(pick["tracked_cells"], cells))

    def score(self, designs: Sequence[AssayDesign], *, fresh: bool = False) -> pd.DataFrame:
        """Each design with its `cost`, `gain` and precisions. `fresh` uses other seeds, and eight times as many."""
        costs = [positive_number(self.cost(design), f"The cost of {design}") for design in designs]
        known = {} if fresh else self.tried
        wells = list({design._replace(replicates=1) for design in designs} - set(known))
        size = len(self.truth)
        task = Task(functools.partial(self._of_wells, fresh), (self.simulations, fresh), size**2)
        rows = self.job.run(task, np.fromiter(wells, object), threads=self.workers, bar=self.bar)
        known.update(zip(wells, rows.reshape(-1, size, size), strict=True))
        information = np.array([known[design._replace(replicates=1)] for design in designs])
        counts = np.array([design.replicates for design in designs])
        if self.spread is not None:  # the variance between wells adds to that of each well's estimate
            information = np.linalg.solve(np.eye(size) + information * self.spread**2, information)
        covariance = np.linalg.inv(counts[:, None, None] * information + np.diag(1 / self.prior_variance))
        gains = (np.log(self.prior_variance).sum() - np.linalg.slogdet(covariance)[1]) / 2
        times = [", ".join(map(str, design.times_h)) for design in designs]  # as text, which a file can hold
        table = pd.DataFrame(designs).assign(times_h=times, cost=costs, gain=gains)
        for name, rate in self.card.rates.items():
            column = self.card.parameters.index(rate.parameter)
            table[f"{name}_precision"] = self._precision(np.sqrt(covariance[:, column, column]), counts)
        return table

    def _precision(self, error: np.ndarray, wells: np.ndarray) -> np.ndarray:
        """Wells that vary give Student's interval for the log of a rate."""
        if self.spread is None:
            return np.asarray(norm.ppf(0.95) * error)
        return np.asarray(np.sinh(t.ppf(0.95, wells - 1) * error))

    def shortfall(self, table: pd.DataFrame) -> np.ndarray:
        """For each design, the largest share by which it passes a limit, or 0."""
        return (table[list(self.limits)].to_numpy() / list(self.limits.values()) - 1).max(axis=1, initial=0)

    def describe(self) -> dict[str, Any]:
        """What a checkpoint knows this by. Costs and ranges do not change what a well gives, so they may differ."""
        simulator = Simulator(self._example, self.statistics, self.given_prior)
        return {"truth": self.truth, **simulator.describe()}

    def _of_wells(self, fresh: bool, wells: np.ndarray) -> np.ndarray:
        count = self.simulations * (8 if fresh else 1)
        return np.array([self._information(w, count, self.streams.child(repr(w), fresh)).ravel() for w in wells])

    def _information(self, well: AssayDesign, simulations: int, streams: Streams) -> np.ndarray:
        model = well.model(**self.microscope)
        sample = model.simulate_batch(self.truth[None], streams.seeds(1))
        if not (statistics := measurable(self.statistics, sample, self.tracked.batch)):
            return np.zeros((len(self.truth), len(self.truth)))
        return fisher_information(Simulator(model, statistics, self.given_prior), self.truth, simulations, streams)

    def _evaluate(self, x: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        table = self.score([self.design(row) for row in x])
        out["F"] = np.column_stack([np.log(table["cost"]), -table["gain"]])
        out["G"] = self.shortfall(table)


def _levels(name: str, least: int, most: int) -> list[int]:
    """Values a useful step apart, so that the search meets designs again and need not simulate them twice."""
    if name in ("images", "replicates"):
        return list(range(least, most + 1))
    spaced = np.linspace if name == "scratch_rows" else np.geomspace
    levels = sorted(set(np.rint(spaced(least + 1, most + 1, _LEVELS) - 1).astype(int).tolist()))
    return [0, 0, *levels] if least == 0 else levels  # having none at all is a choice that gets more of the range


def _range(ends: Any, name: str, least: int, most: float = math.inf) -> Range:
    if np.shape(ends) != (2,):
        raise ValueError(f"{name} is {ends!r}, but it must be (least, most). The two may be equal.")
    low = whole_number(ends[0], f"The least of {name}", least=least, most=most)
    return low, whole_number(ends[1], f"The most of {name}", least=low, most=most)


def _whole_hours(duration: Any) -> Range:
    if np.shape(duration) != (2,):
        raise ValueError(f'duration is {duration!r}, but it must be (least, most), such as ("6 h", "24 h").')
    least, most = (to_hours(end, "duration") for end in duration)
    return math.ceil(least - 1e-9), math.floor(most + 1e-9)
