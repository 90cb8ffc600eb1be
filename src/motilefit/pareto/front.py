"""A calibrated model's Pareto front."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
import xarray as xr

from .._printing import Block, Printed
from ..data.account import counted
from ..results.labels import ModelCard
from ..results.posterior import to_arviz
from ..running.storage import stamp, without_stamp
from ..words import in_words, joined

KIND = "front"


@dataclass(frozen=True, eq=False, repr=False)
class Front(Printed):
    """What `calibrate` returns. Its solutions are trade-offs between objectives, and not draws from a posterior.

    Attributes
    ----------
    parameters, objectives : DataFrame
        A row for each solution, the best first.
    score : Series
        What they are ranked by: "lambda" if every objective is a KS distance, and otherwise their "sum".
    noise : DataFrame
        For each objective, the median and 95th percentile of what a perfect model would score.
    runs : DataFrame
        Each run's `generations`, `evaluations` and last `overfitted` share.
    attrs : dict
        The seed, and the model, settings and versions as JSON.
    """

    parameters: pd.DataFrame
    objectives: pd.DataFrame
    score: pd.Series
    noise: pd.DataFrame
    runs: pd.DataFrame
    attrs: dict[str, Any]

    @property
    def name(self) -> str:
        return ModelCard.from_json(self.attrs["model"]).name

    @property
    def settings(self) -> dict[str, Any]:
        return json.loads(self.attrs["settings"])

    @property
    def best(self) -> dict[str, float]:
        """The parameters of the best solution, as `simulate` takes them."""
        return self.parameters.iloc[0].to_dict()

    def __len__(self) -> int:
        return len(self.score)

    @property
    def score_name(self) -> str:
        return "Lambda" if self.score.name == "lambda" else "sum of distances"

    def explanation(self) -> Iterator[str]:
        """What the score is, and what a low one does not show."""
        objectives = joined([in_words(str(name)) for name in self.objectives])
        if self.score.name == "lambda":
            yield (
                f"Lambda joins the Kolmogorov-Smirnov distances between the simulated and the observed {objectives}. "
                "Each runs from 0, for the same distribution, to 1. Lambda is the square of their mean plus the sum of "
                "their squared deviations from it, so it is low only if all of them are low."
            )
        else:
            yield f"The score is the sum of the distances from the data in {objectives}, each in its own units."
        yield (
            "This is not a test of fit. A model can match these objectives and still miss other features of the data, "
            "as the test in choose_model or fit may show."
        )

    def _blocks(self) -> Iterator[Block]:
        yield f"{self.name}: a front of {counted(len(self), 'solutions')}. The best has these parameters:"
        units = ModelCard.from_json(self.attrs["model"]).units
        yield pd.DataFrame({"value": self.best, "units": {name: units.get(name, "") for name in self.best}})
        yield f"Its {self.score_name} is {self.score.iloc[0]:.3g}, from these distances:"
        distances = [self.objectives.iloc[0].rename("best"), self.noise.add_prefix("sampling noise, ")]
        yield pd.concat(distances, axis=1).dropna(axis=1, how="all")
        yield from self.explanation()

    def to_inference_data(self) -> Any:
        """The front as an ArviZ object, with the groups `pareto_front`, `pareto_objectives` and others."""
        return to_arviz(self.to_tree())

    def to_tree(self) -> xr.DataTree:
        card, solution = ModelCard.from_json(self.attrs["model"]), ("solution",)
        groups = {
            "/": xr.Dataset(attrs={**stamp(KIND), **self.attrs}),
            "pareto_front": card.label(self.parameters.to_numpy(), solution),
            "pareto_objectives": xr.Dataset({name: (solution, values) for name, values in self.objectives.items()}),
            "pareto_score": xr.Dataset({self.score.name: (solution, self.score)}),
            "sampling_noise": xr.Dataset(
                {name: ("level", row) for name, row in self.noise.iterrows()}, {"level": list(self.noise)}
            ),
            "runs": xr.Dataset({name: ("run", values) for name, values in self.runs.items()}),
        }
        return xr.DataTree.from_dict(groups)

    @classmethod
    def from_tree(cls, tree: xr.DataTree) -> "Front":
        def frame(group: str) -> pd.DataFrame:
            return pd.DataFrame({name: values.to_numpy() for name, values in tree[group].data_vars.items()})

        attrs = without_stamp(tree.attrs)
        parameters = frame("pareto_front")[list(ModelCard.from_json(attrs["model"]).parameters)]
        noise = frame("sampling_noise").set_axis(tree["sampling_noise"]["level"].to_numpy().tolist()).T
        return cls(
            parameters, frame("pareto_objectives"), frame("pareto_score").iloc[:, 0], noise, frame("runs"), attrs
        )
