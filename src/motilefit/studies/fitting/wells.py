"""One well at a time: its data, its model, and what it is known by."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...data.assay import Assay, fingerprint
from ...data.wells import Well
from ...models.base import Model
from ...models.interface import ModelInterface
from ...running.seeds import Streams


def single_wells(assay: Assay) -> list[Assay]:
    return [assay.take([index]) for index in range(len(assay.names))]


def first_image_of(well: Well) -> str:
    """A short text that tells a well from others, whatever it is called and whichever later images come with it."""
    return fingerprint([np.sort(well.initial.x).round(3), np.sort(well.initial.y).round(3)])


def streams_for(observed: Any, streams: Streams) -> Streams:
    """A well's randomness depends on its cells alone, so that it is fitted alike by itself and in any plate."""
    if not isinstance(observed, Assay) or len(observed.wells) > 1:
        return streams
    return streams.child("well", fingerprint([np.sort(image.x).round(3) for image in observed.wells[0].snapshots]))


class OneWell(Model):
    """One of the wells of a model that can only simulate them all together."""

    def __init__(self, whole: ModelInterface, number: int) -> None:
        self.whole, self.number = whole, number
        self.bounds, self.units, self.rates = whole.bounds, whole.units, whole.rates
        self.thread_safe, self.largest_batch = whole.thread_safe, whole.largest_batch

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.whole.parameters

    def model_name(self) -> str:
        return self.whole.model_name()

    def possible(self, theta: np.ndarray) -> np.ndarray:
        return self.whole.possible(theta)

    def simulate(self, parameters: Mapping[str, float], *, seed: int | None = None) -> Assay:
        return single_wells(self.whole.simulate(parameters, seed=seed))[self.number]

    def batches(self, theta: np.ndarray, seeds: np.ndarray) -> list[Any]:
        return [batch.of_well(self.number) for batch in self.whole.batches(theta, seeds)]
