"""The sentences about a model, its priors and its summary statistics."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..data.account import duration
from ..inference.prior_record import upgraded
from ..models.accounts import MODELS, PARTS
from ..results.labels import ModelCard
from ..words import in_words, joined, part_in_words
from .phrases import amount, named, number, span, valued

_BOUNDED = ("uniform", "log-uniform")
_INTERNAL_OPTIONS = ("memory",)


def _account_of(card: ModelCard) -> str:
    """The base of a model. A user's class may share the name of a built-in one, but has no design or says so."""
    base = card.name.partition(" ")[0]
    is_built_in = base in MODELS and card.design and base not in card.settings.get("own code", ())
    return MODELS[base] if is_built_in else f"a custom model, {base}"


def the_model(card: ModelCard, subject: str = "The model", *, of_these_data: bool = True) -> Iterator[str]:
    """Unless it is `of_these_data`, the model is one of several that mirror them, and its lattice is left out."""
    settings = card.settings
    yield f"{subject} was {_account_of(card)}."
    if parts := settings.get("parts"):
        yield f"It was extended with {joined([_part(part, settings.get('own code', ())) for part in parts])}."
    if of_these_data and "step (h)" in settings:
        rows, columns = settings["lattice (rows, columns)"]
        spacing, step = amount(settings["lattice spacing (µm)"], "µm"), duration(60 * settings["step (h)"])
        yield f"The lattice had {columns} × {rows} sites, {spacing} apart, and the time step was {step}."
    if of_these_data and settings.get("counting error"):
        yield "Simulated cell counts included an error of counting."
    if of_these_data and (diameter := settings.get("cell diameter (µm)")):
        yield f"Cells were taken to be {amount(diameter, 'µm')} across."
    if (diameter := settings.get("cell_diameter")) == 0:
        yield "Simulated cells did not collide."
    elif of_these_data and diameter:
        yield f"Simulated cells were {amount(diameter, 'µm')} across and could not overlap."
    if fixed := settings.get("fixed"):
        yield f"We fixed {valued(fixed, card, settings.get('fixed units'))}."


def _part(part: Mapping[str, Any], own_code: Sequence[str]) -> str:
    options = {name: value for name, value in part["options"].items() if name not in _INTERNAL_OPTIONS}
    notes = [f"{in_words(name)} = {_numbers(value)}" for name, value in options.items()]
    name = part["name"]
    if name in own_code:
        return f"{part_in_words(name)} ({'; '.join(['custom code', *notes])})"
    return PARTS.get(name, part_in_words(name)) + f" ({'; '.join(notes)})" * bool(notes)


def _numbers(value: Any) -> str:
    return ", ".join(map(number, np.ravel(value))) if np.size(value) <= 6 else f"{np.size(value)} values"


def the_statistics(names: Sequence[str]) -> Iterator[str]:
    yield f"The summary {'statistics were' if len(names) > 1 else 'statistic was'} {named(names)}."


def the_priors(prior: Mapping[str, Any], card: ModelCard, whose: str = "The") -> Iterator[str]:
    """`prior` is a record from `inference.prior_record`."""
    if isinstance(prior.get("joint"), str):
        yield f"{whose} parameters ({named(card.reported, card.name)}) had a custom joint prior."
        return
    families: dict[str, list[str]] = {}
    for name, entry in upgraded(prior).items():
        family, words = _marginal(name, entry, card)
        families.setdefault(family, []).append(words)
    lists = "; ".join(f"{family} for {joined(entries)}" for family, entries in families.items())
    limited = not set(families) <= set(_BOUNDED)
    yield f"{whose} priors were {lists}{', within the values that the model allows' * limited}."


def ranges(bounds: Mapping[str, Sequence[float]], card: ModelCard) -> str:
    """Each parameter with the ends of its range."""
    entries = ({"distribution": "uniform", "loc": low, "scale": high - low} for low, high in bounds.values())
    return joined([_marginal(name, entry, card)[1] for name, entry in zip(bounds, entries, strict=True)])


def _marginal(given: str, entry: Mapping[str, Any], card: ModelCard) -> tuple[str, str]:
    """The family of a prior, and its parameter with the prior's numbers. SciPy's `loc` and `scale` carry the units."""
    name, factor = card.physical(given)
    words, units = in_words(name, model=card.name), card.reported[name].units if name in card.reported else ""
    if "distribution" not in entry:
        return "custom", words
    family, location, scale = entry["distribution"], entry["loc"] * factor, entry["scale"] * factor
    if family == "uniform":
        return "uniform", f"{words} ({span([location, location + scale], units)})"
    if family in ("loguniform", "reciprocal") and not location:
        return "log-uniform", f"{words} ({span([entry['a'] * scale, entry['b'] * scale], units)})"
    if family == "lognorm" and not location:
        return "log-normal", f"{words} (median {amount(scale, units)}, SD of the log {number(entry['s'])})"
    if family == "norm":
        return "normal", f"{words} (mean {amount(location, units)}, SD {amount(scale, units)})"
    shapes = [f"{key} = {number(value)}" for key, value in entry.items() if key not in ("distribution", "loc", "scale")]
    numbers = [*shapes, f"location {amount(location, units)}", f"scale {amount(scale, units)}"]
    return f"SciPy's {family} distribution", f"{words} ({', '.join(numbers)})"
