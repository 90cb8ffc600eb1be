"""A calibrated model's Pareto front."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd
import xarray as xr

from ..results.labels import ModelCard
from ..results.posterior import to_arviz
from ..running.storage import stamp

KIND = "front"


@dataclass(frozen=True, eq=False, repr=False)
class Front:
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

    def __repr__(self) -> str:
        fit = pd.concat([self.objectives.iloc[0].rename("best"), self.noise.add_prefix("noise, ")], axis=1)
        values = ", ".join(f"{name} {value:.3g}" for name, value in self.best.items())
        return (
            f"{self.name}: a front of {len(self)} solutions. The best has {self.score.name} {self.score.iloc[0]:.3g}:\n"
            f"{values}\n{fit.dropna(axis=1, how='all').to_string(float_format='{:.3f}'.format)}"
        )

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

        attrs = {str(name): value for name, value in tree.attrs.items() if name not in stamp(KIND)}
        parameters = frame("pareto_front")[list(ModelCard.from_json(attrs["model"]).parameters)]
        noise = frame("sampling_noise").set_axis(tree["sampling_noise"]["level"].to_numpy().tolist()).T
        return cls(
            parameters, frame("pareto_objectives"), frame("pareto_score").iloc[:, 0], noise, frame("runs"), attrs
        )
