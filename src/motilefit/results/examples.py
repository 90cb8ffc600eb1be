"""Simulated replicates that a table keeps, with the values that the user's statistics gave for them.

A file holds no code. With these it can still tell whether the function that comes back is the one that made it.
"""

import contextlib
import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ..data.movie import Movie
from ..data.plain import as_batch
from ..data.wells import Snapshot, TrackPoints, Well
from ..running.spot_checks import agree, spanning_rows
from ..stats.base import Statistic, UserStatistic
from ..stats.selection import Layout

_MOST_REPLICATES = 16
_Arrays = dict[str, list[np.ndarray]]  # by their type of number
_NAMED_TUPLES: dict[str, Any] = {kind.__name__: kind for kind in (Movie, Snapshot, TrackPoints, Well)}


class Examples(NamedTuple):
    """Some simulated `replicates`, and the `values` of each statistic, with a row for each replicate."""

    replicates: Sequence[Any] = ()
    values: Mapping[str, np.ndarray] = {}

    @classmethod
    def chosen(
        cls, statistics: Sequence[Statistic], layout: Layout, rows: np.ndarray, simulate: Callable[[np.ndarray], Any]
    ) -> "Examples":
        """Replicates that span the values in a table's `rows`. `simulate` gives the batches of some draws again."""
        own = [entry for entry in statistics if isinstance(entry, UserStatistic)]
        if not own:
            return cls()
        draws = spanning_rows(rows[:, layout.subset([entry.name for entry in own])[1]], _MOST_REPLICATES)
        replicates = [one for batch in simulate(draws) for draw in batch.replicates() for one in draw]
        values = {entry.name: _measured(entry, replicates) for entry in own}
        kept = spanning_rows(np.hstack(list(values.values())), _MOST_REPLICATES)
        found = cls([replicates[index] for index in kept], {name: each[kept] for name, each in values.items()})
        # A statistic that draws random numbers never gives the same values twice.
        return found._replace(values={entry.name: found.values[entry.name] for entry in own if found._holds(entry)})

    def require_same(self, statistics: Sequence[Statistic]) -> None:
        if edited := [entry.name for entry in statistics if entry.name in self.values and not self._holds(entry)]:
            raise ValueError(edited_message(edited))

    def _holds(self, statistic: Statistic) -> bool:
        """Whether a statistic gives the stored values for the replicates."""
        if not isinstance(statistic, UserStatistic):
            return False
        found, stored = _measured(statistic, self.replicates), self.values[statistic.name]
        return found.shape == stored.shape and bool(agree(found, stored).all())

    def to_dataset(self) -> xr.Dataset:
        """The examples as a file holds them. There are none if the replicates are of a user's own class."""
        arrays: _Arrays = defaultdict(list)
        with contextlib.suppress(TypeError):
            outline = json.dumps(_outline({"replicates": list(self.replicates), "values": dict(self.values)}, arrays))
            variables = {name: (f"{name}_entry", np.concatenate(parts)) for name, parts in arrays.items()}
            return xr.Dataset(variables, attrs={"outline": outline})
        return xr.Dataset()

    @classmethod
    def from_dataset(cls, data: xr.Dataset) -> "Examples":
        return cls(**_rebuilt(json.loads(data.attrs["outline"]), data)) if data.attrs else cls()


def edited_message(names: Sequence[str]) -> str:
    return (
        f"The statistic {', '.join(names)} does not give the values that it gave when the table was made, so the "
        "table cannot be compared with data by it. Give the function as it was, or make the table again."
    )


def _measured(statistic: Statistic, replicates: Sequence[Any]) -> np.ndarray:
    return np.vstack([statistic.evaluate(as_batch([replicate])).reshape(1, -1) for replicate in replicates])


def _outline(value: Any, arrays: _Arrays) -> Any:
    """A value as [kind, content] in terms that JSON can hold. Its arrays of numbers are added to `arrays`."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return ["plain", value]
    if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in "biuf":
        start = sum(map(len, arrays[value.dtype.name]))
        arrays[value.dtype.name].append(np.ravel(value))
        return ["array", [value.dtype.name, start, start + value.size, value.shape]]
    if (
        kind is pd.DataFrame
        and isinstance(value.index, pd.RangeIndex)
        and value.index.equals(pd.RangeIndex(len(value)))
    ):
        return ["frame", _outline({name: column.to_numpy() for name, column in value.items()}, arrays)]
    if kind in (list, tuple, dict, *_NAMED_TUPLES.values()):
        return [kind.__name__, [_outline(part, arrays) for part in (value.items() if kind is dict else value)]]
    raise TypeError(f"A file cannot hold a {kind.__name__}.")


def _rebuilt(outline: Any, data: xr.Dataset) -> Any:
    kind, content = outline
    if kind == "plain":
        return content
    if kind == "array":
        name, start, stop, shape = content
        return data[name].to_numpy()[start:stop].reshape(shape)[()]
    if kind == "frame":
        return pd.DataFrame(_rebuilt(content, data))
    parts = [_rebuilt(part, data) for part in content]
    return (
        _NAMED_TUPLES[kind](*parts)
        if kind in _NAMED_TUPLES
        else {"list": list, "tuple": tuple, "dict": dict}[kind](parts)
    )
