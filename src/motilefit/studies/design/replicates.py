"""How many days, mice or donors does it take to detect an effect?"""

import bisect
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtri, ndtr, stdtrit

from ..._checks import interval_level, positive_number, whole_number
from ...results.frames import as_check
from .spread import read_pilot

#: Two replicates leave the verdict to the prior of their spread.
_COUNTS = range(3, 10_001)
_SHARES = (np.arange(200) + 0.5) / 200


def replicates_needed(
    pilot: Any = None,
    *,
    spread: float | Mapping[str, float] | None = None,
    ratio: float | Mapping[str, float] | None = None,
    difference: float | Mapping[str, float] | None = None,
    paired: bool | None = None,
    conditions: int = 2,
    power: float = 0.8,
    level: float = 0.95,
) -> pd.DataFrame:
    """The replicates in each condition with which `compare_conditions` will probably call an effect different.

    The power is that of Student's test, which `compare_conditions` matches or slightly exceeds. A pilot's spread is
    uncertain, so the power is averaged over it, and a small pilot asks for more replicates than a large one.

    Parameters
    ----------
    pilot : optional
        The result of `compare_conditions`, whose wells or movies in each replicate and whose pairing are to be kept.
        Or that of `fit` on several wells, and then each replicate is one such well.
    spread : float or dict by quantity, optional
        In place of a pilot: the SD of one replicate's estimate in one condition, with its measurement error. For a
        ratio it is the SD of the log, so 0.2 is about ±20%. If `paired`, leave out what a replicate's conditions
        share: it is then the SD of their differences, divided by √2.
    ratio, difference : float or dict by quantity
        The effect to detect: a ratio to the control or, for a signed quantity, a difference in its units.
    paired : bool, optional
        Whether each replicate will have every condition. By default as in the pilot, and otherwise False.
    conditions : int
        How many there will be, with the control.
    power, level : float
        The chance of detecting the effect, and the level of the intervals.

    Returns
    -------
    pandas.DataFrame
        A row for each `quantity`, with the `effect`, the `spread`, the `replicates` and the `power` that they give.
        It advises at least 3, and at most 10,000 even if those give too little.

    Examples
    --------
    >>> replicates_needed(spread=0.3, ratio=0.5, paired=True)[["replicates", "power"]].round(2)
       replicates  power
    0           6   0.89
    """
    if (pilot is None) == (spread is None):
        raise ValueError("Give either a pilot, which is the result of compare_conditions or fit, or a spread=.")
    if ratio is None and difference is None:
        raise ValueError("Give the effect to detect, such as ratio=0.5 or, for a signed quantity, difference=2.")
    if positive_number(power, "power") >= 1:
        raise ValueError(f"power is {power}, but it must be a share below 1, such as 0.8.")
    scatter, signed, paired = _stated(spread, ratio, difference, paired) if pilot is None else _seen(pilot, paired)
    test = paired, whole_number(conditions, "conditions", least=2), interval_level(level)

    rows, effects = [], {}
    for option, given in {"ratio": ratio, "difference": difference}.items():
        suited = [name for name in scatter if (name in signed) == (option == "difference")]
        for name, effect in _by_quantity(given, suited, option).items():
            effects[name] = option, effect
            sizes = _size(effect, option) / np.quantile(scatter[name], _SHARES)
            index = bisect.bisect_left(_COUNTS[:-1], power, key=lambda count: _power(sizes, count, *test))
            rows.append((name, effect, np.median(scatter[name]), _COUNTS[index], _power(sizes, _COUNTS[index], *test)))
    table = pd.DataFrame(rows, columns=["quantity", "effect", "spread", "replicates", "power"])
    settings: dict[str, Any] = {
        "effects": effects,
        "spreads": table["spread"].tolist(),
        "from_pilot": pilot is not None,
    }
    settings |= {"paired": paired, "conditions": conditions, "power": power, "level": level}
    return as_check(table, "replicates_needed", settings)


_Scatter = tuple[dict[str, np.ndarray], set[str], bool]


def _stated(spread: Any, ratio: Any, difference: Any, paired: bool | None) -> _Scatter:
    """One number is the spread of whichever quantities the effects name."""
    named = [name for effect in (ratio, difference) if isinstance(effect, Mapping) for name in effect]
    spreads = spread if isinstance(spread, Mapping) else dict.fromkeys(named or ["any"], spread)
    of_differences = difference if isinstance(difference, Mapping) else {}
    signed = set(spreads if ratio is None else of_differences)
    return {name: np.array([positive_number(value, "spread")]) for name, value in spreads.items()}, signed, bool(paired)


def _seen(result: Any, paired: bool | None) -> _Scatter:
    pilot = read_pilot(result)
    if pilot.one_replicate:
        raise ValueError("This pilot has one replicate, so it cannot show how replicates differ. State a spread=.")
    if pilot.paired and paired is False:
        raise ValueError("This pilot is paired. For an unpaired experiment, state a spread=, or keep the pairing.")
    scatter = {name: draws for name, draws in pilot.scatter.items() if np.isfinite(draws).all()}
    return scatter, pilot.signed, pilot.paired or bool(paired)


def _by_quantity(given: Any, suited: list[str], option: str) -> dict[str, Any]:
    if given is None:
        return {}
    effects = dict(given) if isinstance(given, Mapping) else dict.fromkeys(suited, given)
    if not effects or not set(effects) <= set(suited):
        raise ValueError(f"{option} is {given!r}, but the quantities that have a {option} and a spread are {suited}.")
    return effects


def _size(effect: Any, option: str) -> float:
    if not isinstance(effect, Real):
        raise ValueError(f"{option} must be a number, or a dict of them by quantity, but it is {effect!r}.")
    size = abs(np.log(positive_number(effect, option)) if option == "ratio" else float(effect))
    if not 0 < size < np.inf:
        raise ValueError(f"A {option} of {effect} is no effect that could be detected. Give the smallest that matters.")
    return float(size)


def _power(sizes: np.ndarray, count: int, paired: bool, conditions: int, level: float) -> float:
    """Averaged over effects of these `sizes`, in SDs. Šidák's level stands in for Dunnett's, a little lower."""
    freedom = (conditions - paired) * (count - 1)
    critical = stdtrit(freedom, (1 + level ** (1 / (conditions - 1))) / 2)
    threshold = critical * np.sqrt(chdtri(freedom, _SHARES) / freedom)  # at quantiles of the estimated SD
    return float(ndtr(sizes[:, None] * np.sqrt(count / 2) - threshold).mean())
