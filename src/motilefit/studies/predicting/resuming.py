"""A fitted well goes on from the last image that the fit saw, since what came before it is known."""

from typing import Any

import numpy as np

from ...data.assay_batch import AssayBatch, offsets
from ...models.interface import ModelInterface
from ...results.labels import ModelCard
from ..fitting.wells import OneWell


class Resumed(OneWell):
    """One well, whose last images come from `later`, a model that starts from one of the observed images."""

    def __init__(self, whole: ModelInterface, later: ModelInterface) -> None:
        super().__init__(whole, 0)
        self.later = later
        # The two may have different steps, and so different parameters for the same rates.
        self._factors = ModelCard.of(whole).factors / ModelCard.of(later).factors

    def possible(self, theta: np.ndarray) -> np.ndarray:
        return np.asarray(self.whole.possible(theta) & self.later.possible(theta * self._factors))

    def batches(self, theta: np.ndarray, seeds: np.ndarray) -> list[Any]:
        pairs = zip(self.whole.batches(theta, seeds), self.later.batches(theta * self._factors, seeds), strict=True)
        return [_joined(*pair) for pair in pairs]


def _joined(whole: AssayBatch, later: AssayBatch) -> AssayBatch:
    count = len(later.schedule.later_images)
    early = whole.spans(np.arange(whole.schedule.well_images[-1] - count)).reshape(len(whole), -1, 2)
    late = later.spans(later.schedule.later_images).reshape(len(whole), -1, 2) + len(whole.cells)
    spans, both = np.hstack([early, late]).reshape(-1, 2), np.vstack([whole.cells, later.cells])
    cells = np.concatenate([both[start:stop] for start, stop in spans])
    return AssayBatch(whole.lattice, whole.schedule, cells, offsets(spans[:, 1] - spans[:, 0]), whole.points)
