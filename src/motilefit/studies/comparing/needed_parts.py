"""The one model for all conditions of wells or curves: it has death or a lag if any of them needs that."""

from typing import Any

from tqdm import tqdm

from ...models.defaults import default_model_for_all, parts_to_compare
from ...models.interface import ModelInterface
from ...running.job import Job
from ..finding.needs import MOST_WELLS, find_parts, spread_out
from .conditions import Conditions

_MOST_CONDITIONS = 4  # that are searched. They share `MOST_WELLS` between them.
#: A needless part would widen every interval, and each condition is a chance of one.
_SURE = 0.95


def model_for(conditions: Conditions, job: Job, bar: tqdm) -> ModelInterface:
    """Conditions are searched one at a time, since a drug may cause a lag that the control does not have."""
    base = default_model_for_all(conditions.data.values())
    # From the last backwards, as that is the highest of any doses.
    others = [name for name in reversed(conditions.data) if name != conditions.control]
    names = [conditions.control, *spread_out(others, _MOST_CONDITIONS - 1)]
    needed: dict[str, Any] = {}
    for data in (conditions.data[name] for name in names):
        own = base.for_data(data) or base
        if parts := {type(part).__name__: part for part in parts_to_compare(own, data)}:
            # The search keeps no checkpoint, and its seed leads it to the same model when a job is resumed.
            search_job = Job(job.streams.seed, job.threads)
            needs = find_parts(data, own, list(parts.values()), search_job, bar, most_wells=MOST_WELLS // len(names))
            needed |= {kind: part for kind, part in parts.items() if needs.probabilities[kind] >= _SURE}
    return base.adding(*needed.values()) if needed else base
