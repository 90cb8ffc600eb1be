"""How much a posterior has learned, in nats."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy.stats

from ..inference.information import PriorScale, gains, gains_on_a_grid
from ..inference.prior import Prior, prior_of, read_prior
from ..inference.prior_record import in_words, recorded_marginals
from ..results.labels import ModelCard, versions
from ..results.origin import origin_of
from ..results.posterior import to_tree
from ..running.storage import stamp

_ESTIMATORS = {"neighbours": gains, "grid": gains_on_a_grid}
_FEWEST_DRAWS = 50


def information_gain(posterior: Any, prior: Any = None, *, method: str = "neighbours") -> pd.DataFrame:
    """The Kullback-Leibler divergence of a posterior from its prior, ∫ p log(p / π), in nats.

    A gain of log 10 = 2.3 is that of narrowing a uniform prior to a tenth.

    Parameters
    ----------
    posterior
        A result of motilefit, any ArviZ posterior, or a dict or DataFrame of draws by parameter.
    prior : dict, pyabc distribution or model, optional
        As for `fit`, but for every parameter. A result of motilefit remembers its prior, unless that was joint.
    method : {"neighbours", "grid"}
        "grid" is the kernel estimate of Parker et al. (2018). It takes two parameters at most, and is too low
        for a posterior that is tilted, has several peaks, or is narrower than a few of its 512 cells a side.

    Returns
    -------
    pandas.DataFrame
        The `gain` and its Monte Carlo `standard_error`, for "joint" and for each parameter.

    Examples
    --------
    >>> draws = {"rate": np.random.default_rng(1).uniform(3, 4, 4000)}
    >>> float(information_gain(draws, {"rate": (0, 10)}).loc["joint", "gain"].round(1))
    2.3
    """
    if method not in _ESTIMATORS:
        raise ValueError(f"method is {method!r}, but it must be one of {tuple(_ESTIMATORS)}.")
    draws, attributes = _draws_of(posterior)
    names, used = _prior_for(prior, attributes, list(draws))
    if missing := [name for name in names if name not in draws]:
        raise ValueError(f"The posterior has no draws of {', '.join(missing)}. It has {', '.join(draws)}.")
    if method == "grid" and len(names) > 2:
        raise ValueError(f'method="grid" takes one or two parameters, but there are {len(names)}. Use the default.')
    theta = np.column_stack([np.ravel(draws[name]) for name in names]).astype(float)
    if outside := int((used.density(theta) <= 0).sum()):
        raise ValueError(
            f"{outside} of the {len(theta)} draws are NaN or lie outside the prior, so the gain is not finite. "
            'Pass the prior that made them, and do not use adjustment="plain".'
        )
    scale = PriorScale(used)
    shares, log_density = scale.shares(theta), scale.log_density(theta)
    fresh = np.flatnonzero(np.diff(shares, axis=0, prepend=-1).all(axis=1))
    if (distinct := min(len(fresh), *(len(np.unique(values)) for values in shares.T))) < _FEWEST_DRAWS:
        raise ValueError(f"The posterior has {distinct} distinct draws, and at least {_FEWEST_DRAWS} are needed.")
    # Runs of consecutive draws, so that a chain's autocorrelation shows in the error.
    cuts = [part[0] for part in np.array_split(fresh, min(20, distinct // 16))[1:]]
    blocks = [_ESTIMATORS[method](shares[rows], log_density[rows]) for rows in np.split(np.arange(len(theta)), cuts)]
    table = pd.DataFrame(
        {"gain": _ESTIMATORS[method](shares, log_density), "standard_error": scipy.stats.sem(blocks)},
        pd.Index(["joint", *names], name="parameter"),
    )
    table.attrs = {**stamp("information_gain"), "units": "nats", "method": method, "versions": versions()}
    if not isinstance(posterior, dict | pd.DataFrame):
        table.attrs |= origin_of(to_tree(posterior))
    return table


def _draws_of(posterior: Any) -> tuple[dict[str, Any], Mapping[Any, Any]]:
    if isinstance(posterior, dict | pd.DataFrame):
        return dict(posterior.items()), {}
    tree = to_tree(posterior)
    return {str(name): values.to_numpy() for name, values in tree["posterior"].data_vars.items()}, tree.attrs


def _prior_for(given: Any, attributes: Mapping[str, Any], drawn: Sequence[str]) -> tuple[Sequence[str], Prior]:
    if hasattr(given, "simulate"):
        return given.parameters, prior_of(given)
    if "model" not in attributes:
        if given is None:
            raise ValueError('These draws do not say what their prior was. Pass it, as in prior={"rate": (0, 10)}.')
        names = list(given) if isinstance(given, Mapping) else drawn
        return names, read_prior(given, names, {})
    card = ModelCard.from_json(attributes["model"])
    if given is None:
        record = json.loads(attributes["settings"])["prior"]
        if (given := recorded_marginals(record)) is None:
            raise ValueError(f"A result holds no code, so pass its prior, {in_words(record)}, or its model as prior=.")
    return card.parameters, read_prior(given, card.parameters, card.rates)
