"""Find the model that describes the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from ...inference.simulator import Simulator
from ...inference.synthetic.posterior import fit_synthetic, usual_cost
from ...inference.widening import Problem
from ...models.base import as_model
from ...models.defaults import default_model
from ...models.interface import ModelInterface
from ...results.cautions import Limits, about_chains, about_parameters, limits_of, warn_of
from ...results.goodness import goodness
from ...results.labels import ModelCard
from ...results.origin import extent_of
from ...results.posterior import assemble, common_groups
from ...running.job import Job, Workers
from ...running.progress import expect, progress_bar
from ..fitting.fit import fit
from .evidence import PRIOR_PROBABILITY
from .misfit import about_misfit, misfit_effects
from .needs import Needs, find_parts
from .result import FoundModel

_CHAINS, _DRAWS = 4, 400
_MOST_CAUTIONS = 2  # about single parameters


def find_model(
    data: Any,
    *,
    base: ModelInterface | None = None,
    parts: Sequence[Any] | None = None,
    cell_diameter: float | None = None,
    seed: int | None = None,
    workers: Workers = None,
    progress: bool = True,
) -> FoundModel:
    """Which parts do these data need? The answer comes with the model that has them, and with its posterior.

    The model with all of the parts is fitted first. Parts are then switched on and off at random in a table of
    simulations near the data, which gives the evidence for every subset of them. A part pays for its parameters,
    and has a probability of ¼ beforehand, so one that the data cannot see is left out.

    Wells share the parts, and each has rates of its own. Up to eight of them are used to weigh the parts, and all
    are then passed to `fit`. Tracks get their posterior from the synthetic likelihood (Wood 2010), in which any
    misfit that remains counts as noise.

    Parameters
    ----------
    data : Tracks, Assay or Curves
    base : model, optional
        The model to start from, whose own parts always stay. By default ``PersistentWalk.like(data)`` for tracks,
        and ``ExclusionProcess.like(data)`` for wells and curves.
    parts : list, optional
        Up to 16 parts to try, such as ``[mf.parts.Bias()]``. By default, the built-in ones that suit the data.
    cell_diameter : float, optional
        In µm, for the default base of tracks. With 0, cells pass through each other.
    seed, workers, progress
        As for `fit`.

    Returns
    -------
    FoundModel
        With `parts`, `model`, `posterior` and `misfit`. Print it for an account in words.

    Warns
    -----
    FitWarning
        If even that model cannot reproduce the data, or a parameter is not informed or lies against an edge.

    References
    ----------
    Wood (2010), Nature 466, 1102, for the synthetic likelihood.

    Examples
    --------
    >>> import motilefit as mf
    >>> tracks = mf.read_tracks("spots.csv")  # doctest: +SKIP
    >>> found = find_model(tracks, parts=[mf.parts.Bias(), mf.parts.Pauses()], seed=1)  # doctest: +SKIP
    >>> found.parts["Bias"], mf.summary(found.posterior)  # doctest: +SKIP
    """
    start = _base_for(data, base, cell_diameter)
    if parts is not None and not isinstance(parts, list | tuple):
        raise TypeError(f"parts must be a list, such as [mf.parts.Bias()], but it is {parts!r:.80}.")
    with Job(seed, workers) as job, progress_bar("Fitting all parts", show=progress) as bar:
        needs = find_parts(data, start, start.parts_to_try(data) if parts is None else parts, job, bar)
        bar.set_description_str("Fitting the model", refresh=False)
        if start.replicates_vary(data):
            expect(bar, 0)  # the fit adds its own total
            posterior = fit(needs.model, data, seed=job.streams.seed, workers=workers, progress=progress)
        else:
            posterior = _posterior(data, needs, job, bar)
    probabilities = needs.probabilities.copy()
    if parts is None:  # a usual part is not tried if the base has it already, or if these data could not show it
        present = [part["name"] for part in start.settings().get("parts", ())]
        for name in start.usual_parts:
            probabilities[name] = probabilities.get(name, 1.0 if name in present else PRIOR_PROBABILITY)
    return FoundModel(probabilities, posterior, needs.model)


def _base_for(data: Any, base: ModelInterface | None, cell_diameter: float | None) -> ModelInterface:
    if base is None:
        return default_model(data, cell_diameter)
    if cell_diameter is not None:
        raise ValueError("Give cell_diameter to the base, as in its like(tracks, cell_diameter=0).")
    return as_model(base)


def _posterior(data: Any, needs: Needs, job: Job, bar: tqdm) -> Any:
    simulator = Simulator(needs.model, needs.statistics, None, data, job=job)
    card, layout, prior, streams = simulator.card, simulator.layout, simulator.prior, job.streams
    observed = simulator.observe(data)
    problem = Problem(simulator, observed, streams)
    expect(bar, usual_cost(problem, _CHAINS) + _CHAINS * _DRAWS)
    fitted = fit_synthetic(problem, _CHAINS, _DRAWS, bar, needs.region)
    predicted = simulator.predict(np.concatenate(fitted.theta), streams, workers=simulator.threads, bar=bar)
    prior_draws = prior.recorded_draws(streams)
    test = goodness(layout, observed, predicted)
    groups = common_groups(card, layout, observed, fitted.theta, predicted, prior_draws, test)
    groups["misfit"] = misfit_effects(card, fitted)
    limits = limits_of(fitted.theta, prior_draws, prior.bounds)
    cautions = [*about_misfit(groups), *about_chains(card, fitted.theta), *_about_limits(card, limits)]
    warn_of(cautions)
    settings = {
        "method": "find_model",
        "statistics": layout.names,
        "prior": prior.description,
        "observed": [extent_of(data)],
    }
    return assemble("posterior", groups, card, streams, settings, cautions)


def _about_limits(card: ModelCard, limits: Limits) -> list[str]:
    """A model with many parts has many parameters that hardly matter, and a warning for each would hide the rest."""
    if len(cautions := list(about_parameters(card, limits))) <= _MOST_CAUTIONS:
        return cautions
    names, sentences = np.array(list(card.reported)), []
    if limits.uninformed.any():
        sentences.append(f"These data do not inform {', '.join(names[limits.uninformed])}, so report no estimate.")
    if (at_edge := limits.against.any(axis=1)).any():
        sentences.append(f"The prior, and not the data, sets one end of the interval of {', '.join(names[at_edge])}.")
    return [" ".join(sentences)]
