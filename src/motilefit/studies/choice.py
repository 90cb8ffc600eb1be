"""Which model made the data?"""

import json
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .._checks import whole_number
from .._printing import Block, Printed
from ..inference.choosing.candidates import FEWEST_DRAWS, NONE_FITS, Candidates, screening_draws
from ..inference.choosing.misfit import misfit
from ..inference.simulator import Simulator
from ..models.base import as_model
from ..models.interface import ModelInterface
from ..results.cautions import FitWarning
from ..results.labels import provenance, to_json
from ..results.origin import extent_of
from ..running.job import Job, Workers
from ..running.progress import progress_bar
from ..running.storage import PathLike, stamp, without_stamp
from ..stats.base import Statistic
from ..stats.selection import select

KIND = "model_choice"
_COPIES = 5  # of the tables, while the classifier is trained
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
        By default, the statistics of a model whose own are among every other's, or else those of all the models.
    draws : int
        Simulations of each model that could have made the data. Every model is first screened with a fifth as many
        (at least 500), and one that fails its test of fit there is simulated no further.
    seed, workers, checkpoint, progress
        As for `fit`.

    Warns
    -----
    FitWarning
        If even the most probable model cannot reproduce the data. The probabilities are then withheld.

    Examples
    --------
    >>> import motilefit as mf
    >>> tracks = mf.Brownian(cells=20, replicates=1).simulate({"speed_sd": 5}, seed=1, progress=False)
    >>> walks = [walk.like(tracks) for walk in (mf.HomoCRW, mf.Brownian)]
    >>> choose_model(walks, tracks, draws=500, seed=1, progress=False).probabilities.idxmax()
    'Brownian'
    """
    named, draws = _name(models), whole_number(draws, "draws", least=FEWEST_DRAWS)
    if statistics is None:
        statistics = _default_statistics(named.values())
    with Job(seed, workers, checkpoint) as job, progress_bar("Choosing a model", show=progress):
        simulators = [Simulator(model, statistics, None, observed, job=job) for model in named.values()]
        row = simulators[0].observe(observed)
        if any(simulator.layout != simulators[0].layout for simulator in simulators):
            raise ValueError("The models give statistics of different shapes, so they do not describe one experiment.")
        simulators[0].require_room((draws + screening_draws(draws)) * len(named), copies=_COPIES)
        job.identify("choose_model", *(simulator.describe for simulator in simulators), data=row)
        candidates = Candidates(dict(zip(named, simulators, strict=True)), draws, job.streams, progress=progress)
        settings = {
            "method": "choose_model",
            "draws": draws,
            "screening_draws": screening_draws(draws),
            "statistics": simulators[0].layout.names,
            "models": {name: table.card._asdict() for name, table in candidates.screening.items()},
            "priors": {name: table.settings["prior"] for name, table in candidates.screening.items()},
        }
        attrs = provenance(simulators[0].card, job.streams.seed, settings)
        del attrs["model"]
        return _choice(candidates, observed, attrs)


def _default_statistics(models: Iterable[ModelInterface]) -> list[Statistic]:
    """What the models share is enough only if it describes one of them in full. It may be next to nothing."""
    own = [select(model.statistics) for model in models]
    shared = [entry for entry in own[0] if all(entry in other for other in own)]
    if len(shared) == min(map(len, own)):
        return shared
    return list({entry.name: entry for entries in own for entry in entries}.values())


def _choice(candidates: Candidates, observed: Any, attrs: dict[str, Any]) -> "ModelChoice":
    found, names, cautions = candidates.judge(observed), pd.Index(candidates, name="model"), []
    probabilities = pd.Series(found.probabilities, names, name="probability")
    confusion = pd.DataFrame(found.confusion, names.rename("true"), names.rename("chosen"))
    rows = [(test.p_value, ", ".join(test.missed(NONE_FITS))) for test in found.tests.values()]
    fits, order = pd.DataFrame(rows, names, ["p_value", "missed"]), (-probabilities).argsort(kind="stable")
    if found.missed:
        misfits = [misfit(table.values, found.observed) for table in candidates.screening.values()]
        fits[["misfit", "misfit_error"]] = misfits
        probabilities, order = probabilities * np.nan, fits["misfit"].argsort(kind="stable")
        cautions.append(
            "Even the most probable model cannot reproduce these data: they differ from its simulations in "
            f"{', '.join(found.missed)}. Probabilities assume that one of the models is right, so they are withheld, "
            "and the models are ordered by their misfit. For tracks, plots.quality shows faults of tracking."
        )
        warnings.warn(cautions[0], FitWarning, stacklevel=3)
    settings = json.loads(attrs["settings"]) | {"observed": [extent_of(observed)]}
    attrs = attrs | {"settings": to_json(settings), "cautions": to_json(cautions)}
    return ModelChoice(probabilities.iloc[order], confusion, fits.iloc[order], attrs, candidates)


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
class ModelChoice(Printed):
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
    tables : mapping or None
        Each model's reference table, which also gives its posterior. That of a model which the screening ruled out
        is simulated when it is first asked for. They are not saved with the choice.
    """

    probabilities: pd.Series
    confusion: pd.DataFrame
    goodness_of_fit: pd.DataFrame
    attrs: dict[str, Any]
    tables: Candidates | None = None

    def for_data(self, observed: Any) -> "ModelChoice":
        """What `choose_model` would give for another data set of the same design. No simulation is repeated."""
        if self.tables is None:
            raise ValueError("A choice that was loaded from a file has no simulations. Run choose_model again.")
        return _choice(self.tables, observed, self.attrs)

    @property
    def withheld(self) -> bool:
        """Whether there are no probabilities, because the models do not fit."""
        return bool(self.probabilities.isna().all())

    def _blocks(self) -> Iterator[Block]:
        first = self.goodness_of_fit[["misfit", "misfit_error"]] if self.withheld else self.probabilities.to_frame()
        recognised = pd.Series(np.diag(self.confusion), self.confusion.index.to_list())
        table = first.assign(recognised=recognised, fit_p_value=self.goodness_of_fit["p_value"])
        if self.withheld:
            yield "No model can be called probable. The least misfit comes first."
        else:
            yield f"The most probable of these models is {self.probabilities.index[0]}."
        yield table.map("{:.3f}".format, na_action="ignore")
        yield (
            "recognised is the share of a model's own simulations that are given to it. A small fit_p_value means that "
            "the test of fit rejects the model."
        )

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
        data = tree.to_dataset()
        confusion = pd.DataFrame(data["confusion"].to_pandas())
        fits = data.drop_dims(["true", "chosen"]).to_dataframe()
        return cls(fits.pop("probability"), confusion, fits, without_stamp(tree.attrs))
