"""What `find_model` found."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd
import xarray as xr

from ..._printing import Block, Printed
from ...models.interface import ModelInterface
from ...results.goodness import Goodness
from ...results.labels import ModelCard
from ...results.posterior import to_arviz, to_tree
from ...running.seeds import Streams
from ...running.storage import stamp
from ..summary import summary
from .misfit import about_misfit, misfit_table

KIND = "found_model"


@dataclass(frozen=True, eq=False, repr=False)
class FoundModel(Printed):
    """The result of `find_model`. It prints an account of itself, and `motilefit.save` stores it.

    Attributes
    ----------
    parts : pandas.Series
        By class name, the probability that each part is needed.
    posterior
        Of the model's parameters, in the form that `fit` gives.
    model
        The base with the parts that are needed. A file holds no code, so this is None after `motilefit.load`.
        `predict` then rebuilds the model from the posterior.
    """

    parts: pd.Series
    posterior: Any
    model: ModelInterface | None = None

    @property
    def misfit(self) -> pd.DataFrame:
        """For each statistic, the value that the model misses by most, how many SDs away it is, and a p-value."""
        return misfit_table(self._groups)

    def simulate(self, *, seed: int | None = None) -> Any:
        """One data set like the observed one, from a random draw of the posterior."""
        if self.model is None:
            raise ValueError("A stored result holds no model. Use motilefit.studies.predict(found.posterior, data).")
        streams, draws = Streams.from_seed(seed), self._groups["posterior"]
        chain, draw = streams.generator().integers([draws.sizes["chain"], draws.sizes["draw"]])
        values = {name: float(draws[name][chain, draw]) for name in ModelCard.of(self.model).reported}
        return self.model.simulate(values, seed=streams.seed)

    @property
    def _groups(self) -> dict[str, xr.Dataset]:
        return {name: group.to_dataset() for name, group in to_tree(self.posterior).children.items()}

    def _blocks(self) -> Iterator[Block]:
        name, groups = ModelCard.from_json(self.posterior.attrs["model"]).name, self._groups
        p_value = Goodness.from_dataset(groups["goodness_of_fit"]).p_value
        yield f"The best model that was found for these data is {name}."
        yield next(about_misfit(groups), f"The model passes the test of fit (p = {p_value:.2g}).")
        if self.parts.empty:
            yield "No parts were tried."
        else:
            yield "The probability that each part is needed:"
            yield self.parts.sort_values(ascending=False).map("{:.2f}".format).to_frame("probability")
        yield "Estimates with 95% intervals:"
        yield summary(self.posterior)

    def to_tree(self) -> xr.DataTree:
        attributes = {**self.posterior.attrs, **stamp(KIND)}
        parts = xr.Dataset({"probability": ("part", self.parts.to_numpy())}, {"part": self.parts.index.to_numpy(str)})
        return xr.DataTree.from_dict({"/": xr.Dataset(attrs=attributes), **self._groups, "parts": parts})

    @classmethod
    def from_tree(cls, tree: xr.DataTree) -> Self:
        posterior = tree.drop_nodes("parts")
        posterior.attrs["motilefit_kind"] = "posterior"
        return cls(tree["parts"]["probability"].to_series(), to_arviz(posterior))
