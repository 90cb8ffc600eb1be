"""A posterior as a source of parameters, for the wells that it was fitted to or for others."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from ..._checks import whole_number
from ...data.assay import Assay
from ...data.plate import Plate
from ...data.wells import Well
from ...inference.hierarchy.interface import Population
from ...inference.hierarchy.normal import new_replicates
from ...models.base import as_model
from ...models.defaults import recorded_model
from ...models.interface import ModelInterface
from ...results.labels import ModelCard, provenance, to_json
from ...results.origin import origin_of
from ...results.posterior import to_tree
from ...results.replicates import GIVEN_DIAMETER, SPREAD, cell_line
from ...running.seeds import Streams
from ..fitting.wells import OneWell, condition_names, single_wells
from .resuming import Resumed


class Source(NamedTuple):
    """The parameters with which to simulate one well, or a whole data set."""

    #: By (chain, draw, parameter). They are in physical units, because another lattice or step gives a model's own
    #: parameters another meaning.
    draws: np.ndarray
    whose: str
    streams: Streams
    #: Whether the fit saw this very well.
    was_fitted: bool = False

    def theta_for(self, model: ModelInterface) -> np.ndarray:
        return self.draws.reshape(-1, self.draws.shape[-1]) / ModelCard.of(model).factors


class Fitted:
    """A posterior and its model, which are checked to belong together. `purpose` names the call in errors."""

    def __init__(
        self, posterior: Any, observed: Any, model: ModelInterface | None, draws: int, seed: int | None, purpose: str
    ) -> None:
        self.tree: Any = to_tree(posterior)
        if "model" not in self.tree.attrs or "posterior" not in self.tree.children:
            raise ValueError(f"{purpose} needs a posterior that motilefit made, such as the result of fit.")
        self.card, self.purpose = ModelCard.from_json(self.tree.attrs["model"]), purpose
        self.group = cell_line(self._as_given("posterior"))
        self._settings = json.loads(self.tree.attrs["settings"])
        if not all(name in self.group and np.isfinite(self.group[name]).all() for name in self.card.reported):
            raise ValueError(f"This result has no finite draws of {', '.join(self.card.parameters)} to simulate.")
        self.model = recorded_model(self.card.name, self.card.settings, observed) if model is None else as_model(model)
        _require_same_model(self.card, self.model)
        self.streams = Streams.from_seed(int(self.tree.attrs["seed"]) if seed is None else seed).child(purpose)
        self._each = math.ceil(whole_number(draws, "draws", least=20) / self.group.sizes["chain"])

    def cost(self, observed: Any) -> int:
        """How many simulations it takes to run each well, or other data as a whole, once at each draw."""
        return self._each * self.group.sizes["chain"] * (len(observed.names) if isinstance(observed, Plate) else 1)

    def record(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The attributes that say how a result was made from the posterior."""
        return provenance(self.card, self.streams.seed, settings) | origin_of(self.tree)

    def mirror(self, assay: Any) -> ModelInterface:
        if (model := self._for_data(assay)) is None:
            raise ValueError(
                f"{self.purpose} must simulate other images than {self.card.name} does, so the model needs a method "
                "like(observed) that gives this same model, with all of its options, for any assay."
            )
        return model

    def model_of_well(self, observed: Assay, number: int) -> ModelInterface:
        """A model that cannot mirror other data can still give the wells that it simulates."""
        return self._for_data(observed.take([number])) or self.part_of_whole(observed, number)

    def part_of_whole(self, observed: Assay, number: int) -> ModelInterface:
        ModelCard.of(self.model).require_match(observed)
        return OneWell(self.model, number)

    def whole(self) -> Source:
        return Source(self._thinned(self.group), "the shared rates", self.streams)

    def wells(self, observed: Any) -> Iterator[tuple[Any, Source]]:
        """Each well alone, with its own rates if it was fitted, and otherwise with those of a new well."""
        fitted = self._as_given("wells") if "wells" in self.tree.children else None
        conditions = condition_names(observed)
        for number, well in enumerate(single_wells(observed)):
            streams = self.streams.child(well.names[0], *well.first_images())
            if fitted is None:
                was_fitted = well.design().get("first images") == self.card.design.get("first images")
                source = self.whole()._replace(streams=streams, was_fitted=was_fitted)
            elif (index := self._index_of(fitted, observed, number)) is not None:
                source = Source(self._thinned(fitted.isel(well=index)), "its own rates", streams, was_fitted=True)
            else:
                draws = self._new_well(conditions[number], streams.generator())
                source = Source(draws, "the cell line's rates", streams)
            yield well, source

    def resumed(self, model: ModelInterface, well: Assay, source: Source, hours: np.ndarray) -> ModelInterface:
        """The `model` of a well that is imaged at these hours, going on from the last image that was fitted."""
        if not source.was_fitted:
            return model
        (own,), (times,) = well.wells, well.design()["image times (h)"]
        fitted_times = self.card.design.get("image times (h)", [])
        seen = max((len(each) for each in fitted_times if each == times[: len(each)]), default=0)
        if not seen or not len((last := own.snapshots[seen - 1]).x) or hours[-1] <= last.time:
            return model
        start = Assay((own._replace(initial=last),), well.lattice, well.names)
        onwards = self._for_data(imaged_at(start, hours[hours > last.time], tracks=False))
        return model if onwards is None else Resumed(model, onwards)

    def _as_given(self, group: str) -> Any:
        """Simulations use the data's own lattice, and so they need the rates that suit it."""
        return self.tree.children.get(group + GIVEN_DIAMETER, self.tree[group]).to_dataset()

    def _for_data(self, assay: Any) -> ModelInterface | None:
        """The fit may have found that the model's `like` does not keep it as it is."""
        return self.model.for_data(assay) if self._settings.get("mirrored", True) else None

    def _index_of(self, fitted: xr.Dataset, observed: Assay, number: int) -> int | None:
        """A well is known by its first image and, among wells that share one, by its name."""
        well, named = observed.wells[number], fitted["well"].to_numpy() == observed.names[number]
        if "first_image" in fitted.coords:
            alike = fitted["first_image"].to_numpy() == observed.take([number]).first_images()[0]
        elif observed.design()["first images"] == self.card.design.get("first images"):
            alike = named
        else:  # Format 1 knows single wells only by their names and their numbers of cells.
            counts = self.card.design.get("initial cell counts", [])
            telling = len(set(counts)) == len(counts) == len(named)
            alike = named & telling & np.isin(counts if telling else -1, len(well.initial.x))
        found = np.flatnonzero(alike if alike.sum() == 1 else alike & named)
        return int(found[0]) if len(found) else None

    def _new_well(self, condition: str, generator: np.random.Generator) -> np.ndarray:
        scales = self._settings.get("replicate_scales", {})
        group = self._of_condition(condition)
        # What has no spread of its own, as a nuisance has none, is drawn from all of the wells already.
        none = {name + SPREAD: 0 * group[name] for name in self.card.reported if name + SPREAD not in group}
        population = Population(self._thinned(group), self._thinned(group.assign(none), SPREAD))
        factors = ModelCard.of(self.model).factors
        own = [scales.get(name, "log") for name in self.card.parameters]
        return new_replicates(population, own, lambda values: self.model.possible(values / factors), generator)

    def _of_condition(self, condition: str) -> xr.Dataset:
        if "condition" not in self.group.dims:
            return self.group
        if condition not in (known := self.group["condition"].to_numpy().tolist()):
            raise ValueError(
                f"A well that was not fitted has the condition {condition!r}, but the fit knows only {known}. Label "
                "it as the fitted wells were."
            )
        return self.group.sel(condition=condition)

    def _thinned(self, group: xr.Dataset, suffix: str = "") -> np.ndarray:
        draws = np.stack([group[name + suffix].to_numpy() for name in self.card.reported], axis=-1)
        return draws[:, np.arange(self._each) * draws.shape[1] // self._each]


def _require_same_model(card: ModelCard, model: ModelInterface) -> None:
    advice = "Pass the model that was fitted."
    if (name := model.model_name()) != card.name:
        raise ValueError(f"The posterior is of {card.name} and not of {name}. {advice}")
    if (own := list(ModelCard.of(model).reported)) != list(card.reported):
        raise ValueError(f"The posterior has the parameters {list(card.reported)}, and the model has {own}. {advice}")
    for aspect, value in json.loads(to_json(model.assumptions())).items():
        if card.settings.get(aspect, value) != value:
            raise ValueError(
                f"The posterior was fitted with {aspect} = {card.settings[aspect]}, but the model has {value}, which "
                f"gives its parameters another meaning. {advice}"
            )


def imaged_at(assay: Assay, hours: Sequence[float] | np.ndarray, *, tracks: bool) -> Assay:
    """One well with other times of imaging, to be mirrored. Its later images are mere copies of the first."""
    (well,) = assay.wells
    images = (well.initial, *(well.initial._replace(time=float(time)) for time in hours))
    imaged = Well.of(images, well.tracks if tracks else well.tracks.none(), well.field)
    return Assay((imaged,), assay.lattice, assay.names)
