"""The one model for all conditions of wells or curves: it has death or a lag if any of them needs that."""

from typing import Any

import numpy as np
from tqdm import tqdm

from ...models.defaults import default_model, parts_to_compare
from ...models.interface import ModelInterface
from ...running.job import Job
from ..finding.needs import find_parts
from .conditions import Conditions

_MOST_CONDITIONS, _MOST_WELLS = 4, 8  # that are searched, in all
#: A needless part would widen every interval, and each condition is a chance of one.
_SURE = 0.95


def plainest_model(conditions: Conditions) -> ModelInterface:
    """With only the parts that need no search, such as death where counts fall."""
    return max(map(default_model, conditions.data.values()), key=lambda model: len(model.parameters))


def model_for(conditions: Conditions, job: Job, bar: tqdm) -> ModelInterface:
    """Conditions are searched one at a time, since a drug may cause a lag that the control does not have."""
    base, others = plainest_model(conditions), [name for name in conditions.data if name != conditions.control]
    # From the last backwards, as that is the highest of any doses.
    names = [conditions.control, *(others[::-1][place] for place in _spread_out(len(others), _MOST_CONDITIONS - 1))]
    needed: dict[str, Any] = {}
    for name in names:
        data = conditions.data[name]
        data = data.take(_spread_out(len(data.names), _MOST_WELLS // len(names)))
        own = base.for_data(data) or base
        if parts := {type(part).__name__: part for part in parts_to_compare(own, data)}:
            # The search keeps no checkpoint, and its seed leads it to the same model when a job is resumed.
            found = find_parts(data, own, list(parts.values()), Job(job.streams.seed, job.threads), bar).probabilities
            needed |= {kind: part for kind, part in parts.items() if found[kind] >= _SURE}
    return base.adding(*needed.values()) if needed else base


def _spread_out(count: int, most: int) -> list[int]:
    return np.linspace(0, count, min(count, most), endpoint=False).astype(int).tolist()
