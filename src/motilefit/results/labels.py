"""Put names and units on arrays of parameters and statistics."""

import functools
import json
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from ..data.seeding import seeding_fault
from ..models.base import reported_rates
from ..models.interface import ModelInterface, Rate
from ..stats.selection import Layout

DRAW_DIMS = ("chain", "draw")


class ModelCard(NamedTuple):
    """What a result remembers of its model."""

    name: str
    parameters: Sequence[str]
    units: dict[str, str]
    rates: dict[str, Rate]
    design: dict[str, Any]
    settings: dict[str, Any]
    nuisance: Sequence[str] = ()
    derived: Mapping[str, str] = {}
    #: The model's `replicate_scales`.
    scales: Mapping[str, str] = {}

    @classmethod
    def of(cls, model: ModelInterface) -> "ModelCard":
        name, parameters = model.model_name(), tuple(model.parameters)
        card = cls(name, parameters, dict(model.units), dict(model.rates), model.design(), model.settings())
        scales = dict(model.replicate_scales)
        return card._replace(nuisance=tuple(model.nuisance), derived=dict(model.derived), scales=scales)

    @classmethod
    def from_json(cls, text: str) -> "ModelCard":
        card = cls(**json.loads(text))
        rates = {name: Rate(*rate) for name, rate in card.rates.items()}
        return card._replace(parameters=tuple(card.parameters), rates=rates, nuisance=tuple(card.nuisance))

    def to_json(self) -> str:
        return to_json({k: value for k, value in self._asdict().items() if value or k not in self._field_defaults})

    def require_match(self, data: Any) -> None:
        """Refuse data from another experiment, whose statistics would not vary as the simulated ones do."""
        if not self.design:
            return
        if not callable(getattr(data, "design", None)):
            raise TypeError(
                f"{self.name} cannot be compared with a {type(data).__name__}. Pass what its reader or the "
                "model's simulate returns."
            )
        found = data.design() | (data.sizes() if callable(getattr(data, "sizes", None)) else {})
        for aspect, expected in self.design.items():
            if aspect == "seeding":
                fault = seeding_fault(data.batch, expected)
            else:
                fault = (
                    None
                    if _agrees(found.get(aspect), expected)
                    else f"{expected!s:.120} against {found.get(aspect)!s:.120}"
                )
            if fault:
                raise ValueError(
                    f"The model and the data differ in {aspect}: {fault}. Use "
                    f"{self.name.partition(' ')[0]}.like(observed), which mirrors the data."
                )

    @property
    def reported(self) -> dict[str, Rate]:
        """Each parameter in turn, by the name under which it is reported: that of its rate, if it has one."""
        return reported_rates(self.parameters, self.rates, self.units)

    def physical(self, parameter: str) -> tuple[str, float]:
        """The name under which a parameter is reported, and the factor that turns its values into those."""
        rates = ((name, rate.factor) for name, rate in self.rates.items() if rate.parameter == parameter)
        return next(rates, (parameter, 1.0))

    @property
    def quantities(self) -> dict[str, str]:
        """The units of what is to be reported and compared: the parameters but for nuisances, and what is derived."""
        wanted = {name: rate.units for name, rate in self.reported.items() if rate.parameter not in self.nuisance}
        return {**wanted, **self.derived}

    @property
    def factors(self) -> np.ndarray:
        """What turns a row of parameters into the values that are `reported`."""
        return np.array([rate.factor for rate in self.reported.values()])

    def label(self, theta: np.ndarray, dims: tuple[str, ...]) -> xr.Dataset:
        """The parameters, which lie along the last axis, and then their rates."""
        values = dict(zip(self.parameters, np.moveaxis(theta, -1, 0), strict=True))
        variables = {name: (dims, value, {"units": self.units.get(name, "1")}) for name, value in values.items()}
        for name, rate in self.rates.items():
            variables[name] = (dims, values[rate.parameter] * rate.factor, {"units": rate.units})
        return xr.Dataset(variables, _counted(dims, theta))


def _agrees(found: Any, expected: Any) -> bool:
    """Whether data match one aspect of a design. One that varies between simulations is a {"from": ..., "to": ...}."""
    if isinstance(expected, dict) and found is not None:
        return expected["from"] <= found <= expected["to"]
    return found == expected


def label_statistics(layout: Layout, rows: np.ndarray, dims: tuple[str, ...]) -> xr.Dataset:
    values = layout.split(rows)
    variables = {s.name: ((*dims, *s.axes), values[s.name], {"units": s.units or "1"}) for s in layout.slots}
    axes = {name: labels for slot in layout.slots for name, labels in slot.axes.items()}
    return xr.Dataset(variables, {**_counted(dims, rows), **axes})


def label_predictive(layout: Layout, rows: np.ndarray, dims: tuple[str, ...]) -> xr.Dataset:
    """As `label_statistics`, but a single number has an axis of length 1, which ArviZ's predictive plots need."""
    slots = (slot if slot.axes else slot._replace(axes={f"{slot.name}_dim_0": [0]}) for slot in layout.slots)
    return label_statistics(Layout(tuple(slots)), rows, dims)


def provenance(card: ModelCard, seed: int, settings: dict[str, Any]) -> dict[str, Any]:
    """The attributes that say how a result was made. netCDF holds no dicts, so those are JSON."""
    return {"seed": seed, "model": card.to_json(), "settings": to_json(settings), "versions": versions()}


def to_json(value: Any) -> str:
    return json.dumps(value, default=lambda other: other.tolist() if hasattr(other, "tolist") else str(other))


@functools.cache
def versions() -> str:
    """Of the packages that are running, as JSON."""
    packages = ("motilefit", "arviz", "numba", "numpy", "pyabc", "pymoo", "scipy", "xarray")
    return to_json({name: metadata.version(name) for name in packages})


def _counted(dims: tuple[str, ...], values: np.ndarray) -> dict[str, np.ndarray]:
    return {dim: np.arange(size) for dim, size in zip(dims, values.shape, strict=False)}
