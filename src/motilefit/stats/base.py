"""What a statistic is, and how a user's function becomes one."""

import pkgutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import deepcopy
from types import FunctionType
from typing import Any, SupportsIndex

import numpy as np

from .._jit import kernel
from ..data.plain import as_batch


class Statistic(ABC):
    """A number or an array that summarises a data set. Call it on one to get its value."""

    name: str
    units: str = ""

    @abstractmethod
    def evaluate(self, batch: Any) -> np.ndarray:
        """The value for each draw of a batch, along the first axis. NaN means undefined."""

    def axes(self, batch: Any) -> dict[str, np.ndarray] | None:
        """Names and labels for the axes of a value, if it has any better than 0, 1, ..."""
        return None

    def vet(self, batch: Any) -> None:  # noqa: B027
        """Raise a ValueError if a user's function is not finite on this batch, so that it fails before a long job."""

    def __call__(self, data: Any) -> Any:
        return self.evaluate(as_batch(data))[0]

    def __repr__(self) -> str:
        return f"<statistic {self.name}>"

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A built-in statistic is pickled by its name."""
        if getattr(sys.modules[__package__], self.name, None) is self:
            return pkgutil.resolve_name, (f"{__package__}:{self.name}",)
        return super().__reduce_ex__(protocol)


def remembered(batch: Any, key: Any, compute: Callable[[], Any]) -> Any:
    """Compute something once for a batch, however many statistics need it."""
    if key not in batch.memo:
        batch.memo[key] = compute()
    return batch.memo[key]


class UserStatistic(Statistic):
    """A function of one replicate, averaged over the replicates for which it is defined."""

    def __init__(self, function: Callable[[Any], Any], name: str, units: str) -> None:
        self.function, self.name, self.units, self.__doc__ = function, name, units, function.__doc__

    def __getstate__(self) -> dict[str, Any]:
        """Pickle looks a function up by its name. If a decorator gave that to the statistic, it lies one step on."""
        function = self.function
        if isinstance(function, FunctionType) and function.__globals__.get(function.__qualname__) is self:
            function.__qualname__ += ".function"
        return vars(self)

    def evaluate(self, batch: Any) -> np.ndarray:
        return mean_of_members(self._by_replicate(batch))

    def vet(self, batch: Any) -> None:
        if not np.isfinite(self._by_replicate(batch)).all():
            raise ValueError(
                f"The statistic {self.name} returned NaN or infinity. Make it return finite numbers for every "
                "replicate, including one with few cells."
            )

    def _by_replicate(self, batch: Any) -> np.ndarray:
        draws, function = list(batch.replicates()), self.function
        try:
            # Each is copied at once, since the function may fill the same array or list for the next replicate.
            results = [deepcopy(function(replicate)) for replicates in draws for replicate in replicates]
        except Exception as error:
            raise ValueError(f"The statistic {self.name} raised {type(error).__name__}: {error}") from error
        expected = f"The statistic {self.name} must return a number, or a vector of numbers of one fixed length"
        try:
            values = np.array(results)
        except ValueError as error:
            raise ValueError(f"{expected}, but its length differs between replicates.") from error
        if values.dtype.kind not in "biuf":
            kinds = sorted({type(result).__name__ for result in results})
            raise ValueError(f"{expected}, but it returned {' and '.join(kinds)}.")
        if values.ndim > 2 or values.size == 0:
            raise ValueError(f"{expected}, but it returned the shape {values.shape[1:]}.")
        return values.astype(float).reshape(len(draws), -1, *values.shape[1:])


def statistic(function: Callable[[Any], Any] | None = None, *, name: str | None = None, units: str = "") -> Any:
    """Turn a function of one replicate into a statistic, for real and simulated data alike.

    The function returns a number, or a vector whose length is always the same, and the statistic is its mean
    over the replicates. For an assay a replicate is a `Well`, with each cell at the centre of its site. For
    tracks it is a `Movie`. A heavy function may be compiled first with `numba.njit(nogil=True)`.

    Examples
    --------
    >>> @statistic(units="µm")
    ... def front_position(replicate):
    ...     return replicate.final.y.max()
    >>> front_position
    <statistic front_position>
    """
    if function is None:
        return lambda function: statistic(function, name=name, units=units)
    label = name or getattr(function, "__name__", "")
    if not callable(function) or not label.isidentifier():
        raise ValueError(
            f"statistic() needs a function with a name made of letters, digits and _, but got {label or function!r}. "
            'Name it like this: statistic(function, name="front_position").'
        )
    return UserStatistic(function, label, units)


def mean_of_members(values: np.ndarray) -> np.ndarray:
    """Average (draws, members, ...) values over the members, leaving out what is not finite."""
    draws, members, *shape = values.shape
    means = mean_by_group(values.reshape(draws, members, -1), np.zeros(members, np.int64), 1)
    return means.reshape(draws, *shape)


@kernel
def mean_by_group(values: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    """Average (draws, members, length) values into (draws, groups, length), leaving out what is not finite."""
    draws, members, length = values.shape
    totals, counts = np.zeros((draws, groups, length)), np.zeros((draws, groups, length))
    for draw in range(draws):
        for member in range(members):
            for element in range(length):
                if np.isfinite(values[draw, member, element]):
                    totals[draw, group[member], element] += values[draw, member, element]
                    counts[draw, group[member], element] += 1
        for index in range(groups):
            for element in range(length):
                totals[draw, index, element] /= counts[draw, index, element]
    return totals
