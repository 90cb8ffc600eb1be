"""The parts that some data need, without a posterior."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from ...data.plate import Plate
from ...inference.synthetic.scores import Normal, parameters_at
from ...models.interface import ModelInterface
from ...running.job import Job
from ..fitting.wells import single_wells
from .evidence import Evidence, in_use
from .search import Search
from .switched import Switched

_MOST_PARTS = 16
_MOST_WELLS = 8
_MOST_WIDENINGS = 4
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


def find_parts(data: Any, base: ModelInterface, parts: Sequence[Any], job: Job, bar: tqdm) -> Needs:
    if len(parts) > _MOST_PARTS:
        raise ValueError(f"At most {_MOST_PARTS} parts can be weighed at once, but there are {len(parts)}.")
    units = _units(data, base)
    for widenings in range(_MOST_WIDENINGS + 1):
        models = [base if unit is data else base.for_data(unit) or base for unit in units]
        search = Search(models, units, parts, job, bar)
        region = search.fit_whole()
        if widenings == _MOST_WIDENINGS or (wider := base.widened(set(_edges(base, search, region)))) is None:
            break
        base = wider
    evidence, switched = search.weigh(region), Switched(base, parts)
    chosen, used = evidence.chosen, np.flatnonzero(in_use(evidence.chosen, search.owners))
    region = evidence.region(chosen).of(used)
    return Needs(_by_class(evidence, parts), switched.subset(chosen), switched.statistics, region)


def _units(data: Any, base: ModelInterface) -> list[Any]:
    """Sound wells from all over the plate, if each has parameters of its own and can be simulated alone."""
    if not isinstance(data, Plate) or not base.replicates_vary(data) or base.for_data(data) is None:
        return [data]
    unusable = data.unusable()
    wells = [well for well in single_wells(data) if well.names[0] not in unusable]
    places = np.unique(np.linspace(0, len(wells) - 1, _MOST_WELLS).round().astype(int))
    return [wells[place] for place in places] if wells else [data]


def _edges(base: ModelInterface, search: Search, region: Normal) -> Iterator[tuple[str, str]]:
    """The edges of the base's prior against which any unit lies."""
    for unit in search.units:
        scores = region.mean[unit.columns]
        (values,), lows = parameters_at(scores[None], unit.prior), unit.prior.bounds[:, 0]
        for name, score, value, low in zip(base.parameters, scores, values, lows, strict=False):
            if score > _AT_EDGE:
                yield name, "upper"
            elif score < -_AT_EDGE and not 0 < 2 * low < value:  # a rate can be low in its range and far from its edge
                yield name, "lower"


def _by_class(evidence: Evidence, parts: Sequence[Any]) -> pd.Series:
    """If several parts are of one class, this is the probability that any of them is needed."""
    names = pd.Index([type(part).__name__ for part in parts])
    any_of = {name: evidence.probabilities @ evidence.subsets[:, names == name].any(axis=1) for name in names.unique()}
    return pd.Series(any_of, name="probability", dtype=float).rename_axis("part").clip(upper=1)
