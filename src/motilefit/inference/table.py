"""One table of simulations from the prior, reused for any data and any subset of its statistics."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from tqdm import tqdm

from .._checks import positive_number, whole_number
from .._printing import as_html
from ..data.labels.labelled import listed
from ..models.interface import ModelInterface
from ..results.examples import Examples
from ..results.labels import ModelCard, label_statistics
from ..results.origin import extent_of
from ..results.particles import Particles
from ..results.posterior import build_posterior
from ..running.job import Job, Workers
from ..running.progress import compilation_bar, progress_bar
from ..running.seeds import Streams
from ..running.storage import PathLike
from ..stats.base import Statistic
from ..stats.selection import Layout, select
from .estimator.adjustment import require_method
from .estimator.interface import Draws, Estimator, Simulations, defined_rows
from .estimator.mad import mad_units
from .estimator.neural import NeuralPosterior, is_worth_training
from .estimator.rejection import Rejection
from .estimator.support import Support
from .prior import PRIOR_DRAWS
from .simulator import Simulator, observed_row
from .table_predictions import Predictor

_FEWEST_ACCEPTED = 10
_ESTIMATORS_KEPT = 3


def reference_table(
    model: ModelInterface,
    statistics: Any = None,
    *,
    draws: int = 20_000,
    prior: Any = None,
    seed: int | None = None,
    workers: Workers = None,
    checkpoint: PathLike | None = None,
    progress: bool = True,
) -> "ReferenceTable":
    """Simulate a model at draws from the prior, and keep the statistics of each.

    Parameters
    ----------
    statistics : list, optional
        By default, the model's own.
    draws : int
        To extend a table, ask for more with the same `checkpoint`. Only the new ones are simulated.
    prior, seed, workers, checkpoint, progress
        As for `fit`.

    Examples
    --------
    >>> import motilefit as mf
    >>> reference_table(mf.ExclusionProcess(), [mf.stats.cell_count], draws=100, seed=1, progress=False)
    <ReferenceTable: 100 draws of ExclusionProcess, with cell_count>
    """
    draws = whole_number(draws, "draws")
    with Job(seed, workers, checkpoint) as job, progress_bar("Reference table", draws, show=progress) as bar:
        simulator = Simulator(model, statistics, prior, job=job)
        simulator.require_room(draws)
        job.identify("reference_table", simulator.describe)
        return simulate_table(simulator, draws, job.streams, bar)


def simulate_table(simulator: Simulator, draws: int, streams: Streams, bar: tqdm) -> "ReferenceTable":
    used, threads = simulator.prior, simulator.threads
    theta = used.sample(draws, streams.child("table").generator())
    values = simulator.run(theta, seeds := streams.child("table").seeds(draws), workers=threads, bar=bar)
    return ReferenceTable(
        theta=theta,
        values=values,
        layout=simulator.layout,
        card=simulator.card,
        bounds=used.bounds,
        seed=streams.seed,
        settings={"draws": draws, "prior": used.description, "constrained": not used.fills_its_bounds},
        functions={entry.name: entry for entry in simulator.statistics},
        density=used.density,
        examples=simulator.examples(theta, seeds, values),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ReferenceTable:
    """What `reference_table` returns.

    Attributes
    ----------
    parameters, summaries : xarray.Dataset
        The draws with their rates, and their statistics.
    theta, values : array
        The same, as matrices with a row for each draw.
    """

    theta: np.ndarray
    values: np.ndarray
    layout: Layout
    card: ModelCard
    bounds: np.ndarray
    seed: int
    settings: dict[str, Any]
    functions: Mapping[str, Statistic]
    density: Callable[[np.ndarray], np.ndarray] | None
    examples: Examples = field(default_factory=Examples)
    versions: str | None = None  # of the packages that made a loaded table
    _estimators: dict[Any, Estimator] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.theta)

    def __repr__(self) -> str:
        return f"<ReferenceTable: {len(self):,} draws of {self.card.name}, with {', '.join(self.layout.names)}>"

    def _repr_html_(self) -> str:
        ranges = pd.DataFrame(self.bounds * self.card.factors[:, None], list(self.card.reported), ["low", "high"])
        return as_html(
            [
                f"A reference table of {len(self):,} draws of {self.card.name}, from a prior with these ranges:",
                ranges.assign(units=[rate.units for rate in self.card.reported.values()]),
                f"Its statistics are {', '.join(self.layout.names)}.",
            ]
        )

    @property
    def parameters(self) -> xr.Dataset:
        return self.card.label(self.theta, ("draw",))

    @property
    def summaries(self) -> xr.Dataset:
        return label_statistics(self.layout, self.values, ("draw",))

    def posterior(
        self,
        observed: Any,
        statistics: Any = None,
        *,
        learn: bool = True,
        adjustment: str | None = "bounded",
        accept: float | None = None,
        chains: int = 2,
        progress: bool = True,
    ) -> Any:
        """The posterior for some data, with no further simulation.

        The draws that lie nearest to the data are adjusted by a local regression or, with three or more parameters
        and several thousand draws, by neural networks. Those take some seconds to train, once for each table.

        Parker et al. (2018) used ``learn=False, adjustment="plain", accept=0.01, chains=1``. With many
        statistics that gives intervals that are too narrow.

        Parameters
        ----------
        observed
            A data set of the model's design, or a dict of the values of its statistics.
        statistics : list, optional
            Some of the table's statistics, or their names. By default, all.
        learn : bool
            Whether to rank draws by summaries learned from the statistics, or else by the MAD distance.
        adjustment : {"bounded", "plain", None}
            See `motilefit.abc.adjust`.
        accept : float, optional
            The share of the draws to keep. By default 2.5%, but 100 to 1,000 for each chain. If this or either
            option above is changed, no networks are used.
        chains : int
            Independent runs. Each selects from its own share of the draws, and has its own adjustment.

        Returns
        -------
        An ArviZ posterior, as from `fit`.
        """
        streams = Streams(self.seed)
        options: dict[str, Any] = {"learn": learn, "adjustment": adjustment, "accept": accept, "chains": chains}
        with compilation_bar(show=progress):
            layout, columns, row = self.observe(observed, statistics)
        known = np.isfinite(row)
        estimator = self.estimator(layout, known, progress=progress, **options)
        runs, kept = self._particles_of(draws := estimator.draws(row[None, known]))
        facts = {"observed": [extent_of(observed)], "beyond_simulations": bool(draws.misfit[0])}
        facts["networks"] = isinstance(estimator, NeuralPosterior) and not draws.misfit[0]
        return build_posterior(
            runs,
            card=self.card,
            layout=layout,
            observed=row,
            predict=lambda theta: self._predictor(theta, columns, streams.child("prediction").generator()),
            reference=self.values[np.ix_(kept, columns)],
            prior_draws=self.theta[:PRIOR_DRAWS],
            bounds=self.bounds,
            streams=streams,
            settings={"method": "reference_table", **self.settings, "statistics": layout.names, **options, **facts},
        )

    def subset(self, statistics: Any = None) -> tuple[Layout, np.ndarray]:
        """The layout of some of the statistics, and their columns in `values`."""
        return self.layout.subset(self._names(statistics))

    def observe(self, observed: Any, statistics: Any = None) -> tuple[Layout, np.ndarray, np.ndarray]:
        """`subset`, and then the data's values of those statistics."""
        layout, columns = self.subset(statistics)
        return layout, columns, observed_row(observed, self.card, layout, lambda: self._functions(layout))

    def particles(self, layout: Layout, row: np.ndarray, **options: Any) -> tuple[list[Particles], np.ndarray]:
        """The work of `posterior` on plain arrays: each chain's particles, and the draws most like the data."""
        known = np.isfinite(row)
        return self._particles_of(self.estimator(layout, known, **options).draws(row[None, known]))

    def _particles_of(self, draws: Draws) -> tuple[list[Particles], np.ndarray]:
        theta, rows, distance, closest, _ = (field[0] for field in draws)
        return list(map(Particles, theta, self.theta[rows], np.ones(rows.shape), distance)), closest.ravel()

    def estimator(
        self,
        layout: Layout,
        known: np.ndarray,
        *,
        learn: bool = True,
        adjustment: str | None = "bounded",
        accept: float | None = None,
        chains: int = 2,
        without: Sequence[int] = (),
        progress: bool = False,
    ) -> Estimator:
        """An estimator for data that have the `known` elements of these statistics.

        The draws `without` are left out, so that their own statistics can stand for data.
        """
        require_method(adjustment)
        chains, columns = whole_number(chains, "chains"), self.layout.subset(layout.names)[1][known]
        key = (columns.tobytes(), learn, adjustment, accept, chains, tuple(without))
        if key not in self._estimators:
            rows = np.setdiff1d(defined_rows(self.values, columns), np.array(without, int), assume_unique=True)
            simulations = Simulations(self.theta, self.values, rows, columns, self._support(adjustment))
            sizes = [int(part.sum()) for part in layout.split(known).values()]
            units = None if learn else mad_units(self.values, columns, sizes)
            count = self._accepted(len(rows), accept, chains)
            rejection = Rejection(simulations, count, chains, adjustment=adjustment, units=units)
            neural = learn and adjustment == "bounded" and accept is None and is_worth_training(simulations)
            for old in list(self._estimators)[: 1 - _ESTIMATORS_KEPT]:
                del self._estimators[old]
            streams = Streams(self.seed).child("networks")
            self._estimators[key] = NeuralPosterior(rejection, streams, progress=progress) if neural else rejection
        return self._estimators[key]

    def _names(self, statistics: Any) -> list[str]:
        if statistics is None:
            return self.layout.names
        names = [entry if isinstance(entry, str) else select(entry)[0].name for entry in listed(statistics)]
        if not names or not set(names) <= set(self.layout.names):
            raise ValueError(f"statistics is {names}, but it must be some of the table's: {self.layout.names}.")
        return names

    def _functions(self, layout: Layout) -> list[Statistic]:
        if missing := [name for name in layout.names if name not in self.functions]:
            raise ValueError(
                f"A file holds no code, so the table needs your {', '.join(missing)} again: "
                "load(path, statistics=[...])."
            )
        self.examples.require_same(functions := [self.functions[name] for name in layout.names])
        return functions

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.theta, self.values)

    def _accepted(self, defined: int, accept: float | None, chains: int) -> int:
        """How many draws each chain keeps."""
        if accept is None:
            count = min(int(np.clip(0.025 * len(self) / chains, 100, 1000)), defined // (2 * chains))
        elif positive_number(accept, "accept") > 1:
            raise ValueError(f"accept is {accept}, but it must be a share of the draws, such as 0.01.")
        else:
            count = min(round(accept * len(self) / chains), defined // chains)
        if count < _FEWEST_ACCEPTED:
            raise ValueError(
                f"Only {count} draws would be kept for each chain, out of {defined} with defined statistics, "
                f"and {_FEWEST_ACCEPTED} are needed. Make a table with more draws, or raise accept."
            )
        return count

    def _support(self, adjustment: str | None) -> Support:
        if adjustment != "bounded" or not self.settings["constrained"]:
            return Support(self.bounds)
        if (density := self.density) is None:
            raise ValueError(
                "This table's prior is more than a range for each parameter, and a file holds no code. "
                "Give it again: load(path, model=..., prior=...)."
            )
        return Support(self.bounds, lambda theta: density(theta) > 0)
