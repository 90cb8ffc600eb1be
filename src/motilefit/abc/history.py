"""From a pyabc History to adjusted particles, and on to ArviZ."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyabc

from ..inference.estimator.adjustment import adjust as adjust_draws
from ..inference.estimator.adjustment import require_method
from ..inference.estimator.support import Support
from ..inference.prior import Prior, prior_of, read_prior
from ..models.base import as_row
from ..results.particles import Particles
from ..results.posterior import build_posterior
from ..running.progress import progress_bar
from ..running.seeds import Streams
from .distance import as_rows
from .model import Model


def adjust(
    history: pyabc.History, prior: Any = None, *, method: str = "bounded", m: int = 0, t: int | None = None
) -> tuple[pd.DataFrame, np.ndarray]:
    """Regression-adjust a generation of any pyabc run.

    Parameters
    ----------
    prior : pyabc distribution or dict
        The run's prior, or each parameter's (low, high). The "bounded" method needs it.
    method : {"bounded", "plain"}
        "bounded" reduces the statistics to one for each parameter, corrects the mean and the spread, and stays
        within the prior. "plain" is the least squares of Parker et al. (2018), with the particles' weights.
    m, t : int
        The model and the generation, as for `History.get_distribution`. By default, the last generation.

    Returns
    -------
    The parameters and the weights, in the form of `History.get_distribution`, which pyabc's plots take.
    """
    require_method(method)
    if prior is None and method == "bounded":
        raise ValueError(
            'A History does not store its prior. Pass it, as in adjust(history, prior), or use method="plain".'
        )
    population = _population(history, m, t)
    names = sorted(population[0].parameter)
    theta = np.array([[particle.parameter[name] for name in names] for particle in population])
    particles = _adjusted(
        population, history.observed_sum_stat(), theta, None if prior is None else read_prior(prior, names, {}), method
    )
    return pd.DataFrame(particles.theta, columns=names), particles.weight / particles.weight.sum()


def posterior(
    histories: pyabc.History | Sequence[pyabc.History],
    model: Model,
    *,
    prior: Any = None,
    m: int | None = None,
    adjustment: str | None = "bounded",
    seed: int | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> Any:
    """The last generations of independent pyabc runs as an ArviZ posterior, with one chain for each run.

    Parameters
    ----------
    model : motilefit.abc.Model
        The adapter that the runs used. It simulates the posterior predictive.
    prior : optional
        The runs' prior, if it was not the model's own.
    m : int, optional
        The model's place in a run of several. By default it is found by the adapter's name.
    adjustment : {"bounded", "plain", None}
        See `adjust`.
    """
    require_method(adjustment)
    runs = [histories] if isinstance(histories, pyabc.History) else list(histories)
    simulator, streams = model.simulator, Streams.from_seed(seed)
    used = prior_of(simulator.model, prior)
    chains = [
        adjust_population(
            _population(run, _place_of(model, run) if m is None else m, None),
            run.observed_sum_stat(),
            model,
            used,
            adjustment,
        )
        for run in runs
    ]
    effort = {"generations": [run.max_t + 1 for run in runs], "simulations": sum(r.total_nr_simulations for r in runs)}
    with progress_bar("Predicting", round(sum(chain.effective_size for chain in chains)), show=progress) as bar:
        return build_posterior(
            chains,
            card=simulator.card,
            layout=simulator.layout,
            observed=simulator.layout.join(runs[0].observed_sum_stat()),
            predict=lambda theta: simulator.predict(theta, streams, workers=simulator.workers(workers), bar=bar),
            prior_draws=used.recorded_draws(streams),
            bounds=used.bounds,
            streams=streams,
            settings={"method": "pyabc", "adjustment": adjustment, "prior": used.description} | effort,
        )


def adjust_population(
    population: list[pyabc.Particle], observed: dict[str, Any], model: Model, prior: Prior, method: str | None
) -> Particles:
    """Adjusted particles, in the order and the units of the model's parameters."""
    card = model.simulator.card
    theta = np.array([as_row(particle.parameter, card.parameters, card.rates) for particle in population])
    return _adjusted(population, observed, theta, prior, method)


def _place_of(model: Model, history: pyabc.History) -> int:
    """A History lists each name once, so the models that lived are counted to see whether some share one."""
    names, generations = history.model_names(), range(history.n_populations)
    distinct = all(history.alive_models(t) == list(map(names.index, history.model_names(t))) for t in generations)
    if not distinct or (len(names) > 1 and model.name not in names):
        raise ValueError(
            f"The run has several models, called {names}, and the name {model.name!r} does not pick out one of them. "
            "Give its place in the run, such as m=1."
        )
    return names.index(model.name) if len(names) > 1 else 0


def _population(history: pyabc.History, m: int, t: int | None) -> list[pyabc.Particle]:
    finished = history.max_t is not None and 0 <= (history.max_t if t is None else t) <= history.max_t
    population = history.get_population(t).get_particles_by_model().get(m) if finished else None
    if not population:
        raise ValueError(
            f"The History has no particles of model {m} in generation {history.max_t if t is None else t}."
        )
    if not population[0].sum_stat:
        raise ValueError("The History holds no statistics to regress on. Run with stores_sum_stats=True.")
    return population


def _adjusted(
    population: list[pyabc.Particle],
    observed: dict[str, Any],
    theta: np.ndarray,
    prior: Prior | None,
    method: str | None,
) -> Particles:
    names = sorted(name for name in observed if name in population[0].sum_stat)
    offsets = as_rows([particle.sum_stat for particle in population], names) - as_rows([observed], names)
    weights, distances = np.array([(particle.weight, particle.distance) for particle in population]).T
    support = Support(np.full((theta.shape[1], 2), [-np.inf, np.inf])) if prior is None else prior.support
    offsets = offsets[:, np.isfinite(offsets).all(axis=0)]
    (adjusted,) = adjust_draws(theta[None], offsets[None], weights[None], support, method)
    return Particles(adjusted, theta, weights, distances)
