"""A prior as data, which is how results record it.

A record has an entry for each parameter or rate, such as {"distribution": "lognorm", "s": 1, "loc": 0, "scale": 200},
in SciPy's terms. A joint prior is code, so its record is only {"joint": the name of its class}.
"""

import ast
from collections.abc import Mapping
from typing import Any

import numpy as np

from .prior_forms import Range

Record = dict[str, Any]


def record_of(marginal: Any) -> Record:
    if isinstance(marginal, Range):
        return {"distribution": "uniform", "loc": marginal.low, "scale": marginal.width}
    import scipy.stats

    family: Any = marginal.dist
    standard: Any = getattr(scipy.stats, family.name, None)
    if type(family) is not type(standard):
        return {"own_distribution": family.name}
    names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = {"loc": 0, "scale": 1, **dict(zip(names, marginal.args, strict=False)), **marginal.kwds}
    return {"distribution": family.name, **{name: np.asarray(given[name], float).tolist() for name in names}}


def recorded_marginals(record: Mapping[str, Any]) -> dict[str, Any] | None:
    """The SciPy distributions that a result recorded, by name, or None if its prior was code."""
    import scipy.stats

    marginals = {}
    for name, entry in upgraded(record).items():
        arguments = dict(entry) if isinstance(entry, Mapping) else {}
        family = getattr(scipy.stats, arguments.pop("distribution", ""), None)
        if not isinstance(family, scipy.stats.rv_continuous):
            return None
        marginals[name] = family(**arguments)
    return marginals


def in_words(record: Mapping[str, Any]) -> str:
    """For messages."""

    def words(entry: Any) -> str:
        if not isinstance(entry, Mapping):
            return str(entry)
        if entry.get("distribution") == "uniform":
            return f"from {entry['loc']:g} to {entry['loc'] + entry['scale']:g}"
        family, *arguments = entry.items()
        return f"{family[1]}({', '.join(f'{name}={value}' for name, value in arguments)})"

    return ", ".join(f"{name} {words(entry)}" for name, entry in record.items())


def upgraded(record: Mapping[str, Any]) -> Record:
    """Files of format 1 recorded each distribution as text, such as "lognorm(1, scale=200)"."""
    return {name: _of_format_1(entry) if str(entry).endswith(")") else entry for name, entry in record.items()}


def _of_format_1(text: str) -> Record:
    import scipy.stats

    try:
        call: Any = ast.parse(text.replace("inf", "1e999"), mode="eval").body
        family = getattr(scipy.stats, call.func.id)
        keywords = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
        return record_of(family.freeze(*map(ast.literal_eval, call.args), **keywords))
    except (AttributeError, SyntaxError, TypeError, ValueError):
        return {"own_distribution": text.partition("(")[0]}
