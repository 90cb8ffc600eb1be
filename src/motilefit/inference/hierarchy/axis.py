"""The scale on which a quantity's effects are normal."""

from typing import NamedTuple

import numpy as np

#: The knee lies this many of the smallest error above 0 if the rate may be 0, and else at this share of its value.
_ERRORS, _FAR_BELOW = 4, 1e-6


class Axis(NamedTuple):
    """The scale of a rate is the inverse hyperbolic sine: a log that turns linear below a `knee`.

    The knee lies where no unit could tell the rate from 0, and so 0 is an ordinary value. With no knee, the scale is
    linear throughout.
    """

    knee: float | None

    @classmethod
    def of_rate(cls, values: np.ndarray, errors: np.ndarray, *, may_be_zero: bool) -> "Axis":
        """The axis that suits the units' estimates of a rate, which have these standard errors."""
        knee = max(_ERRORS * errors.min(), _FAR_BELOW * values.max()) if may_be_zero else _FAR_BELOW * values.min()
        return cls(max(knee, 1e-100))

    def places(self, values: np.ndarray) -> np.ndarray:
        """Where values lie on the axis. The method `values` is the inverse."""
        return values if self.knee is None else np.arcsinh(values / self.knee)

    def values(self, places: np.ndarray) -> np.ndarray:
        return places if self.knee is None else self.knee * np.sinh(places)

    def log_stretch(self, places: np.ndarray) -> np.ndarray:
        """The log of the slope of `values`, apart from a constant."""
        return np.zeros_like(places) if self.knee is None else np.logaddexp(places, -places)
