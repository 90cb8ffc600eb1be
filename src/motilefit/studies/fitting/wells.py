"""One well at a time: its data, its model, and what it is known by."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from ...data.plate import Plate
from ...models.base import Model
from ...models.interface import ModelInterface
from ...running.seeds import Streams

P = TypeVar("P", bound=Plate)


def single_wells(plate: P) -> list[P]:
    return [plate.take([index]) for index in range(len(plate.names))]


def condition_names(plate: Plate) -> list[str]:
    """Each well's condition, with its dose and any label that splits it further, as a genotype does.

    The replicate does not count, and nor does a label that merely numbers the wells.
    """
    labels = plate.labels.drop(columns="replicate", errors="ignore")
    if "dose" in labels:
        units = labels.pop("dose_unit").fillna("") if "dose_unit" in labels else [""] * len(labels)
        doses = zip(labels["dose"], units, strict=True)
        labels["dose"] = [None if np.isnan(dose) else f"{dose:g} {unit}".strip() for dose, unit in doses]
    telling = [name for name in ("condition", "dose") if name in labels]
    for name in labels.columns.drop(telling):
        splits = len(labels[[*telling, name]].drop_duplicates()) > max(
            len(labels[telling].drop_duplicates()) * bool(telling), 1
        )
        telling += [name] * (splits and labels[name].nunique() < len(labels))
    return [", ".join(row.dropna()) or "unlabelled" for _, row in labels[telling].iterrows()]


def by_condition(plate: P) -> dict[str, P]:
    names = condition_names(plate)
    if len(set(names)) == 1:
        return {"": plate}
    return {name: plate.take(np.flatnonzero(np.equal(names, name)).tolist()) for name in dict.fromkeys(names)}


def streams_for(observed: Any, streams: Streams) -> Streams:
    """A well's randomness depends on its data alone, so that it is fitted alike by itself and in any plate."""
    if not isinstance(observed, Plate) or len(observed.names) > 1:
        return streams
    return streams.child("well", *observed.fingerprints())


class OneWell(Model):
    """One of the wells of a model that can only simulate them all together."""

    def __init__(self, whole: ModelInterface, number: int) -> None:
        self.whole, self.number = whole, number
        self.bounds, self.units, self.rates = whole.bounds, whole.units, whole.rates
        self.nuisance, self.derived = whole.nuisance, whole.derived
        self.thread_safe, self.largest_batch = whole.thread_safe, whole.largest_batch

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.whole.parameters

    def model_name(self) -> str:
        return self.whole.model_name()

    def possible(self, theta: np.ndarray) -> np.ndarray:
        return self.whole.possible(theta)

    def simulate(self, parameters: Mapping[str, float], *, seed: int | None = None) -> Any:
        return single_wells(self.whole.simulate(parameters, seed=seed))[self.number]

    def batches(self, theta: np.ndarray, seeds: np.ndarray) -> list[Any]:
        return [batch.of_well(self.number) for batch in self.whole.batches(theta, seeds)]
