"""Which model made the data?"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .._checks import whole_number
from ..inference.classifier import Classifier
from ..inference.simulator import Simulator
from ..inference.table import ReferenceTable, simulate_table
from ..results.cautions import MISFIT_LEVEL, FitWarning
from ..results.goodness import goodness
from ..results.labels import provenance, to_json
from ..running.job import Job, Workers
from ..running.progress import compilation_bar, progress_bar
from ..running.seeds import Streams
from ..running.storage import PathLike, stamp
from ..stats.selection import select

KIND = "model_choice"
_FEWEST_DRAWS = 500
_COPIES = 5  # of the tables, while the classifier is trained


def choose_model(
    models: Sequence[Any] | Mapping[str, Any],
    observed: Any,
    *,
    statistics: Any = None,
    draws: int = 5000,
    seed: int | None = None,
    workers: Workers = None,
    checkpoint: PathLike | None = None,
    progress: bool = True,
) -> "ModelChoice":
    """The posterior probability of each model, all being equally likely beforehand.

    Each model is simulated from its prior, so one that needs many parameters, or wide bounds, pays for them.

    Parameters
    ----------
    models : list or dict
        Such as ``[walk.like(tracks) for walk in (Brownian, HomoCRW)]``. A dict names them; otherwise they go by
        their classes.
    statistics : list, optional
        By default, those that all the models have as their own.
    draws : int
        Simulations of each model.
    seed, workers, checkpoint, progress
        As for `fit`.

    Warns
    -----
    FitWarning
        If even the most probable model cannot reproduce the data.
    """
    named, draws = _name(models), whole_number(draws, "draws", least=_FEWEST_DRAWS)
    if statistics is None:
        own = [select(getattr(model, "statistics", ())) for model in named.values()]
        statistics = [entry for entry in own[0] if all(entry in other for other in own)]
    with Job(seed, workers, checkpoint) as job:
        with compilation_bar(show=progress):
            simulators = [Simulator(model, statistics, None, observed, job=job) for model in named.values()]
            row = simulators[0].observe(observed)
        if any(simulator.layout != simulators[0].layout for simulator in simulators):
            raise ValueError("The models give statistics of different shapes, so they do not describe one experiment.")
        simulators[0].require_room(draws * len(named), copies=_COPIES)
        job.identify("choose_model", *(simulator.describe for simulator in simulators), data=row)
        streams, known, tables = job.streams, np.isfinite(row), {}
        for name, simulator, own in zip(named, simulators, streams.child("models").seeds(len(named)), strict=True):
            with progress_bar(name, draws, show=progress) as bar:
                tables[name] = simulate_table(simulator, draws, Streams(int(own)), bar)
    classifier = Classifier([table.values[:, known] for table in tables.values()], streams.child("network").generator())
    confusion = pd.DataFrame(classifier.confusion, pd.Index(tables, name="true"), pd.Index(tables, name="chosen"))
    cards = {name: table.card._asdict() for name, table in tables.items()}
    settings = {"method": "choose_model", "draws": draws, "statistics": simulators[0].layout.names, "models": cards}
    attrs = provenance(simulators[0].card, streams.seed, settings)
    del attrs["model"]
    return ModelChoice(pd.Series(), confusion, pd.DataFrame(), attrs, tables, classifier, known)._judged(observed)


def _name(models: Any) -> dict[str, Any]:
    listed = list(models.values() if isinstance(models, Mapping) else models) if np.iterable(models) else []
    names = [str(name) for name in models] if isinstance(models, Mapping) else [type(m).__name__ for m in listed]
    if any(isinstance(model, type) for model in listed):
        raise TypeError("choose_model needs models and not their classes, as in [walk.like(tracks) for walk in ...].")
    if len(set(names)) < max(len(names), 2):
        raise ValueError(
            f"choose_model needs two or more models with different names, but got {names}. A dict names them."
        )
    return dict(zip(names, listed, strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class ModelChoice:
    """What `choose_model` returns.

    Attributes
    ----------
    probabilities : Series
        By name, the most probable first.
    confusion : DataFrame
        How often data like these from each row's model are given to each column's.
    goodness_of_fit : DataFrame
        For each model, the `p_value` of its fit and the statistics that it has `missed` at the 5% level.
    tables : dict or None
        Each model's reference table, which also gives its posterior. They are not saved with the choice.
    """

    probabilities: pd.Series
    confusion: pd.DataFrame
    goodness_of_fit: pd.DataFrame
    attrs: dict[str, Any]
    tables: dict[str, ReferenceTable] | None = None
    _classifier: Classifier | None = None
    _known: np.ndarray | None = None

    def for_data(self, observed: Any) -> "ModelChoice":
        """The choice for another data set of the same design, from the same simulations."""
        return self._judged(observed)

    def _judged(self, observed: Any) -> "ModelChoice":
        if self.tables is None or self._classifier is None:
            raise ValueError("A choice that was loaded from a file has no simulations. Run choose_model again.")
        tests = {}
        for name, table in self.tables.items():
            layout, _, row = table.observe(observed)
            tests[name] = goodness(layout, row, table.values[_closest(table, row)])
        found = pd.Series(self._classifier(row[None, self._known])[0], list(self.tables), name="probability")
        found = found.sort_values(ascending=False, kind="stable").rename_axis("model")
        rows = [(tests[name].p_value, ", ".join(tests[name].missed(0.05))) for name in found.index]
        fits, cautions = pd.DataFrame(rows, found.index, ["p_value", "missed"]), []
        if missed := tests[found.index[0]].missed(MISFIT_LEVEL):
            cautions.append(
                f"Even the most probable model, {found.index[0]}, cannot reproduce these data: they differ from its "
                f"simulations in {', '.join(missed)}. The probabilities assume that one of the models is right, so "
                "here they only show which the data most resemble. For tracks, plots.quality shows faults of tracking."
            )
            warnings.warn(cautions[0], FitWarning, stacklevel=3)
        return replace(
            self, probabilities=found, goodness_of_fit=fits, attrs=self.attrs | {"cautions": to_json(cautions)}
        )

    def __repr__(self) -> str:
        recognised = pd.Series(np.diag(self.confusion), self.confusion.index.to_list())
        table = self.probabilities.to_frame().assign(recognised=recognised, fit_p_value=self.goodness_of_fit["p_value"])
        return table.to_string(float_format="{:.3f}".format)

    def to_tree(self) -> xr.DataTree:
        variables = {
            "probability": ("model", self.probabilities.to_numpy()),
            "p_value": ("model", self.goodness_of_fit["p_value"].to_numpy()),
            "missed": ("model", self.goodness_of_fit["missed"].to_numpy(str)),
            "confusion": (("true", "chosen"), self.confusion.to_numpy()),
        }
        order = self.confusion.index.to_list()
        labels = {"model": self.probabilities.index.to_list(), "true": order, "chosen": order}
        return xr.DataTree(xr.Dataset(variables, labels, stamp(KIND) | self.attrs))

    @classmethod
    def from_tree(cls, tree: xr.DataTree) -> "ModelChoice":
        data, attrs = (
            tree.to_dataset(),
            {str(key): value for key, value in tree.attrs.items() if key not in stamp(KIND)},
        )
        confusion = pd.DataFrame(data["confusion"].to_pandas())
        return cls(data["probability"].to_series(), confusion, data[["p_value", "missed"]].to_dataframe(), attrs)


def _closest(table: ReferenceTable, row: np.ndarray) -> np.ndarray:
    """The draws to test a model's fit against, or none if its statistics are hardly ever defined."""
    if np.isfinite(table.values[:, np.isfinite(row)]).all(axis=1).sum() < 100:
        return np.empty(0, int)
    return table.particles(table.layout, row, adjustment=None, accept=min(max(300 / len(table), 0.025), 0.4))[1]
