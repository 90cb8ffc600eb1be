"""Assemble a posterior in the form that the installed ArviZ uses."""

import functools
import os
import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np
import xarray as xr

from ..running.seeds import Streams
from ..running.storage import stamp
from ..stats.selection import Layout
from .cautions import cautions_about, limits_of, warn_of
from .goodness import Goodness, goodness
from .labels import DRAW_DIMS, ModelCard, label_predictive, provenance, to_json
from .particles import Particles, resample


def build_posterior(chains: Sequence[Particles], *, settings: dict[str, Any], **parts: Any) -> Any:
    """The whole result from what `posterior_groups` takes. The user is warned of its cautions."""
    groups, cautions = posterior_groups(chains, **parts)
    warn_of(cautions)
    return assemble("posterior", groups, parts["card"], parts["streams"], settings, cautions)


def posterior_groups(
    chains: Sequence[Particles],
    *,
    card: ModelCard,
    layout: Layout,
    observed: np.ndarray,
    predict: Callable[[np.ndarray], np.ndarray],
    prior_draws: np.ndarray,
    bounds: np.ndarray,
    streams: Streams,
    cautions: Sequence[str] = (),
    reference: np.ndarray | None = None,
) -> tuple[dict[str, xr.Dataset], list[str]]:
    """The groups of a posterior, and all of its cautions.

    `predict` gives a row of statistics for each row of parameters. The fit is tested against those predictions or,
    if they are only approximate, against the simulations in `reference`.
    """
    draws = resample(chains, streams.child("resampling").generator())
    predicted = predict(draws.reshape(-1, draws.shape[-1]))
    test = goodness(layout, observed, predicted if reference is None else reference)
    groups = {
        **common_groups(card, layout, observed, draws, predicted, prior_draws, test),
        "weighted_particles": label_particles(card, chains),
    }
    return groups, cautions_about(card, draws, limits_of(draws, prior_draws, bounds), test, cautions)


def common_groups(
    card: ModelCard,
    layout: Layout,
    observed: np.ndarray,
    draws: np.ndarray,
    predicted: np.ndarray,
    prior_draws: np.ndarray,
    test: Goodness,
) -> dict[str, xr.Dataset]:
    """What the result of every fit holds. `predicted` has the rows of each chain in turn."""
    return {
        "posterior": card.label(draws, DRAW_DIMS),
        "posterior_predictive": label_predictive(layout, predicted.reshape(len(draws), -1, len(observed)), DRAW_DIMS),
        "prior": card.label(prior_draws[None], DRAW_DIMS),
        "observed_data": label_predictive(layout, observed, ()),
        "goodness_of_fit": test.to_dataset(),
    }


def assemble(
    kind: str,
    groups: Mapping[str, xr.Dataset],
    card: ModelCard,
    streams: Streams,
    settings: dict[str, Any],
    cautions: Sequence[str],
) -> Any:
    """A result, with the record of how it was made."""
    attributes = {**stamp(kind), **provenance(card, streams.seed, settings), "cautions": to_json(cautions)}
    labelled = {"/": xr.Dataset(attrs=attributes), **groups, "posterior": groups["posterior"].assign_attrs(attributes)}
    return to_arviz(xr.DataTree.from_dict(labelled))


def label_particles(card: ModelCard, chains: Sequence[Particles]) -> xr.Dataset:
    dims, size = ("chain", "particle"), max(len(chain.weight) for chain in chains)

    def stack(arrays: list[np.ndarray], fill: float) -> np.ndarray:
        padding = [[(0, size - len(array))] + [(0, 0)] * (array.ndim - 1) for array in arrays]
        return np.stack([np.pad(a, p, constant_values=fill) for a, p in zip(arrays, padding, strict=True)])

    unadjusted = card.label(stack([chain.unadjusted for chain in chains], np.nan), dims)
    return card.label(stack([chain.theta for chain in chains], np.nan), dims).assign(
        {f"unadjusted_{name}": unadjusted[name] for name in card.parameters}
        | {
            "weight": (dims, stack([chain.weight / chain.weight.sum() for chain in chains], 0)),
            "distance": (dims, stack([chain.distance for chain in chains], np.nan)),
        }
    )


@functools.cache
def import_arviz() -> Any:
    """ArviZ 0.23 warns once a day that version 1 is coming, which needs nothing of our users.

    It notes the date in the user's cache folder as it does so, and fails if it cannot.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"\s*ArviZ is undergoing", FutureWarning)
        try:
            return import_module("arviz")
        except OSError:
            usual = os.environ.get("XDG_CACHE_HOME", "")  # an empty value means the same as none
            with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
                try:
                    return import_module("arviz")
                finally:
                    os.environ["XDG_CACHE_HOME"] = usual


def to_arviz(tree: xr.DataTree) -> Any:
    """A result in the installed ArviZ's form: the tree itself under ArviZ 1, and an InferenceData under 0.23."""
    arviz = import_arviz()
    if not arviz.__version__.startswith("0."):
        return tree
    groups: dict[str, Any] = {name: group.to_dataset() for name, group in tree.children.items()}
    return arviz.InferenceData(attrs=dict(tree.attrs), **groups)


def to_tree(result: Any) -> xr.DataTree:
    """The inverse of `to_arviz`."""
    if isinstance(result, xr.DataTree):
        return result
    if not callable(getattr(result, "groups", None)):
        raise TypeError(f"Expected a result of motilefit, but got a {type(result).__name__}.")
    return xr.DataTree.from_dict({"/": xr.Dataset(attrs=result.attrs), **{g: result[g] for g in result.groups()}})
