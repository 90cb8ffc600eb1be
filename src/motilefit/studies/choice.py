"""Which model made the data?"""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .._checks import whole_number
from ..inference.classifier import Classifier
from ..inference.misfit import Misfit
from ..inference.simulator import Simulator
from ..inference.table import ReferenceTable, simulate_table
from ..models.base import as_model
from ..models.interface import ModelInterface
from ..results.cautions import MISFIT_LEVEL, FitWarning
from ..results.goodness import goodness
from ..results.labels import provenance, to_json
from ..results.origin import extent_of
from ..running.job import Job, Workers
from ..running.progress import compilation_bar, progress_bar
from ..running.seeds import Streams
from ..running.storage import PathLike, stamp
from ..stats.selection import select

KIND = "model_choice"
_FEWEST_DRAWS = 500
_COPIES = 5  # of the tables, while the classifier is trained
#: The test of fit is lenient to a model of many parameters, so this wider level is enough if every model fails at it.
_NONE_FITS = 0.05
Models = Sequence[ModelInterface] | Mapping[str, ModelInterface]


def choose_model(
    models: Models,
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
        their own names.
    statistics : list, optional
        By default, those that all the models have as their own.
    draws : int
        Simulations of each model.
    seed, workers, checkpoint, progress
        As for `fit`.

    Warns
    -----
    FitWarning
        If even the most probable model cannot reproduce the data. The probabilities are then withheld.
    """
    named, draws = _name(models), whole_number(draws, "draws", least=_FEWEST_DRAWS)
    if statistics is None:
        own = [select(model.statistics) for model in named.values()]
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
        rows = [table.values[:, known] for table in tables.values()]
        classifier = Classifier(rows, streams.child("network").generator())
        confusion = pd.DataFrame(classifier.confusion, pd.Index(tables, name="true"), pd.Index(tables, name="chosen"))
        cards = {name: table.card._asdict() for name, table in tables.items()}
        settings = {"method": "choose_model", "draws": draws, "statistics": simulators[0].layout.names, "models": cards}
        settings["priors"] = {name: table.settings["prior"] for name, table in tables.items()}
        attrs = provenance(simulators[0].card, streams.seed, settings)
        del attrs["model"]
        misfits = {name: Misfit(own, draws, progress=progress) for name, own in zip(named, simulators, strict=True)}
        blank = ModelChoice(pd.Series(), confusion, pd.DataFrame(), attrs, tables, classifier, known, misfits)
        return blank._judged(observed)


def _name(models: Models) -> dict[str, ModelInterface]:
    given = list(models.values() if isinstance(models, Mapping) else models) if np.iterable(models) else []
    if any(isinstance(model, type) for model in given):
        raise TypeError("choose_model needs models and not their classes, as in [walk.like(tracks) for walk in ...].")
    listed = list(map(as_model, given))
    names = [str(name) for name in models] if isinstance(models, Mapping) else [model.model_name() for model in listed]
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
        By name, the most probable first. If they are `withheld` they are NaN, and the least misfit comes first.
    confusion : DataFrame
        How often data like these from each row's model are given to each column's.
    goodness_of_fit : DataFrame
        For each model, the `p_value` of its fit and the statistics that it has `missed` at the 5% level. If the
        probabilities are withheld, also its `misfit`, with a Monte Carlo `misfit_error`: the typical relative error
        of the statistics in its best simulations, which depends on neither the seed nor the other models.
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
    _misfits: dict[str, Misfit] = field(default_factory=dict)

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
        names, cautions = pd.Index(self.tables, name="model"), []
        found = pd.Series(self._classifier(row[None, self._known])[0], names, name="probability")
        rows = [(test.p_value, ", ".join(test.missed(_NONE_FITS))) for test in tests.values()]
        fits, order = pd.DataFrame(rows, names, ["p_value", "missed"]), (-found).argsort(kind="stable")
        # A classifier that is shown data unlike any of its simulations gives arbitrary answers, and is sure of them.
        level = MISFIT_LEVEL if (fits["p_value"] > _NONE_FITS).any() else _NONE_FITS
        if missed := tests[str(found.idxmax())].missed(level):
            fits[["misfit", "misfit_error"]] = [self._misfits[name](row) for name in names]
            found, order = found * np.nan, fits["misfit"].argsort(kind="stable")
            cautions.append(
                "Even the most probable model cannot reproduce these data: they differ from its simulations in "
                f"{', '.join(missed)}. Probabilities assume that one of the models is right, so they are withheld, and "
                "the models are ordered by their misfit. For tracks, plots.quality shows faults of tracking."
            )
            warnings.warn(cautions[0], FitWarning, stacklevel=3)
        settings = json.loads(self.attrs["settings"]) | {"observed": [extent_of(observed)]}
        attrs = self.attrs | {"settings": to_json(settings), "cautions": to_json(cautions)}
        return replace(self, probabilities=found.iloc[order], goodness_of_fit=fits.iloc[order], attrs=attrs)

    @property
    def withheld(self) -> bool:
        """Whether there are no probabilities, because the models do not fit."""
        return bool(self.probabilities.isna().all())

    def __repr__(self) -> str:
        first = self.goodness_of_fit[["misfit", "misfit_error"]] if self.withheld else self.probabilities.to_frame()
        recognised = pd.Series(np.diag(self.confusion), self.confusion.index.to_list())
        table = first.assign(recognised=recognised, fit_p_value=self.goodness_of_fit["p_value"])
        heading = "No model can be called probable. The least misfit comes first.\n" * self.withheld
        return heading + table.to_string(float_format="{:.3f}".format)

    def to_tree(self) -> xr.DataTree:
        variables = {
            "probability": ("model", self.probabilities.to_numpy()),
            **{name: ("model", values.to_list()) for name, values in self.goodness_of_fit.items()},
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
        fits = data.drop_dims(["true", "chosen"]).to_dataframe()
        return cls(fits.pop("probability"), confusion, fits, attrs)


def _closest(table: ReferenceTable, row: np.ndarray) -> np.ndarray:
    """The draws to test a model's fit against, or none if its statistics are hardly ever defined."""
    if np.isfinite(table.values[:, np.isfinite(row)]).all(axis=1).sum() < 100:
        return np.empty(0, int)
    return table.particles(table.layout, row, adjustment=None, accept=min(max(300 / len(table), 0.025), 0.4))[1]
