"""The parts that some data need, without a posterior."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from tqdm import tqdm

from ...data.plate import Plate
from ...inference.simulator import Simulator
from ...inference.synthetic.scores import Normal, parameters_at
from ...inference.widening import fit_with_widening
from ...models.interface import ModelInterface
from ...running.job import Job
from ..fitting.plates import can_mirror
from ..fitting.wells import single_wells
from .evidence import Evidence, in_use
from .search import Search
from .switched import Switched

T = TypeVar("T")
_MOST_PARTS = 16
MOST_WELLS = 8  # that are searched
_AT_EDGE = 2.0  # in normal scores, beyond which 2% of the prior lies


class Needs(NamedTuple):
    #: By class name, the probability that a part is needed.
    probabilities: pd.Series
    #: The base, with the parts that are needed.
    model: ModelInterface
    #: The statistics of the base and of all the parts that were tried.
    statistics: Sequence[Any]
    #: Where the model's parameters lie, if the data were searched as a whole.
    region: Normal


def find_parts(
    data: Any, base: ModelInterface, parts: Sequence[Any], job: Job, bar: tqdm, *, most_wells: int = MOST_WELLS
) -> Needs:
    if len(parts) > _MOST_PARTS:
        raise ValueError(f"At most {_MOST_PARTS} parts can be weighed at once, but there are {len(parts)}.")
    wells = spread_out(_separable_wells(data, Switched(base, parts).whole, job), most_wells)

    def fit_all_parts(model: ModelInterface) -> tuple[tuple[Search, Normal], list[tuple[str, str]]]:
        models = [model.for_data(well) or model for well in wells]
        search = Search(models or [model], wells or [data], parts, job, bar)
        region = search.fit_whole()
        return (search, region), list(_edges(model, search, region))

    base, (search, region) = fit_with_widening(base, None, fit_all_parts)
    evidence, switched = search.weigh(region), Switched(base, parts)
    chosen = evidence.chosen
    region = evidence.region(chosen).of(np.flatnonzero(in_use(chosen, search.owners)))
    return Needs(_by_class(evidence, parts), switched.subset(chosen), switched.statistics, region)


def spread_out(entries: Sequence[T], most: int) -> list[T]:
    """Up to `most` of the entries, evenly spaced from the first to the last."""
    return [entries[round(place)] for place in np.linspace(0, len(entries) - 1, min(len(entries), most))]


def _separable_wells(data: Any, model: ModelInterface, job: Job) -> list[Any]:
    """The usable wells, if each has parameters of its own and can be simulated alone. Otherwise there are none."""
    if not isinstance(data, Plate) or not model.replicates_vary(data):
        return []
    if not can_mirror(Simulator(model, job=job), data):
        return []
    unusable = data.unusable()
    return [well for well in single_wells(data) if well.names[0] not in unusable]


def _edges(base: ModelInterface, search: Search, region: Normal) -> Iterator[tuple[str, str]]:
    """The edges of the base's prior against which any unit lies."""
    for unit in search.units:
        scores = region.mean[unit.columns]
        (values,) = parameters_at(scores[None], unit.prior)
        for name, score, value, (low, _) in zip(base.parameters, scores, values, unit.prior.bounds, strict=False):
            if score > _AT_EDGE:
                yield name, "upper"
            elif score < -_AT_EDGE and not 0 < 2 * low < value:  # a rate can be low in its range and far from its edge
                yield name, "lower"


def _by_class(evidence: Evidence, parts: Sequence[Any]) -> pd.Series:
    """If several parts are of one class, this is the probability that any of them is needed."""
    names = pd.Index([type(part).__name__ for part in parts])
    any_of = {name: evidence.probabilities @ evidence.subsets[:, names == name].any(axis=1) for name in names.unique()}
    return pd.Series(any_of, name="probability", dtype=float).rename_axis("part").clip(upper=1)
