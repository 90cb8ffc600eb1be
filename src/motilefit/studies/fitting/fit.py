"""Fit a model to data."""

from typing import Any

from tqdm import tqdm

from ...inference.simulator import Simulator
from ...inference.widening import Problem, pilot_alone
from ...models.interface import ModelInterface
from ...results.cautions import warn_of
from ...results.origin import extent_of
from ...results.posterior import assemble, posterior_groups
from ...running.job import Job, Workers
from ...running.progress import expect, progress_bar
from ...running.storage import PathLike
from .chains import Effort, about_stopping, run_chains
from .diameter import with_doubt_about_diameter
from .plate_result import plate_cautions, plate_groups, plate_settings
from .plates import fit_by_condition, has_wells_to_fit
from .wells import streams_for


def fit(
    model: ModelInterface,
    observed: Any,
    *,
    statistics: Any = None,
    prior: Any = None,
    seed: int | None = None,
    chains: int = 4,
    particles: int = 500,
    max_simulations: int = 100_000,
    workers: Workers = None,
    checkpoint: PathLike | None = None,
    progress: bool = True,
) -> Any:
    """Estimate a model's parameters with pyabc's ABC-SMC.

    A pilot finds the region that matches the data and learns one summary for each parameter there. Each chain
    starts from the pilot's nearest draws, runs until its tolerance is below the summaries' own noise, and is
    regression-adjusted within the prior.

    Two or more real wells are each fitted in that way, and the result is for the cell line that they came from.
    Wells that are labelled with several conditions get a population for each, along an axis `condition`. Wells of
    `Curves` have a known likelihood, which is sampled directly unless you give `statistics` or a joint prior.

    Parameters
    ----------
    model
        For real wells, ``ExclusionProcess.like(observed)``.
    observed
        A data set of the model's design, or a dict of the values of its statistics.
    statistics : list, optional
        What to learn the summaries from. By default, the model's own.
    prior : dict or pyabc distribution, optional
        For parameters or their rates: a (low, high) range or a frozen SciPy distribution, as in
        ``{"diffusivity": (0, 1000)}``. The others keep the model's prior, which widens if the data need it.
    seed : int, optional
        The result depends on this and not on `workers`. If it is left out, a fresh one is drawn and recorded.
    chains : int
        Independent runs.
    particles : int
        For each chain. Each of several wells gets a quarter as many, and fewer are used if `max_simulations` is too
        small for them.
    max_simulations : int
        The most simulations of the whole data set to make. Each widening of the prior may add a pilot to that.
    workers : int or dask.distributed.Client, optional
        The number of threads, or a cluster to simulate on. By default, a thread for each core.
    checkpoint : path, optional
        A folder in which to keep progress. Called again, the job goes on from there to the same result, and with
        no `seed` it uses the folder's. Progress made with another model, data, prior, statistic or seed is refused.
    progress : bool
        Whether to show progress bars.

    Returns
    -------
    arviz.InferenceData or, under ArviZ 1, xarray.DataTree
        With the groups `posterior`, `prior`, `observed_data`, `posterior_predictive`, `goodness_of_fit` and
        `weighted_particles`. For two or more wells, `posterior` holds the parameters of the cell line's median well
        and their `_well_spread`, and `wells` holds each well's own estimate. The rates of real wells allow for an
        error of about 20% in `cell_diameter`, and those in `posterior_given_diameter` do not.

    Warns
    -----
    FitWarning
        If the model cannot reproduce the data, the budget ran out, or a parameter is not informed or lies
        against an edge of its prior.
    """
    effort = Effort.checked(chains, particles, max_simulations)
    with Job(seed, workers, checkpoint) as job, progress_bar("Pilot", show=progress) as bar:
        simulator = Simulator(model, statistics, prior, observed, job=job)
        row = simulator.observe(observed)
        job.identify("fit", simulator.describe, data=row)
        if has_wells_to_fit(simulator, observed):
            plates = fit_by_condition(simulator, observed, prior, effort, bar)
            groups, cautions, facts = plate_groups(plates), plate_cautions(plates), plate_settings(plates)
            # The wells may have widened the prior.
            simulator = next(iter(plates.values())).simulator
            if len(plates) > 1:
                simulator = simulator.with_model(simulator.model.for_data(observed) or simulator.model)
        else:
            problem = Problem(simulator, row, streams_for(observed, job.streams))
            simulator, groups, cautions, facts = _fit_whole(problem, prior, effort, bar)
        groups = with_doubt_about_diameter(groups, simulator, observed, bar)
    settings: dict[str, Any] = {
        "method": "fit",
        "statistics": simulator.layout.names,
        "prior": simulator.prior.description,
    }
    settings["observed"] = [extent_of(observed)]
    warn_of(cautions)
    return assemble("posterior", groups, simulator.card, job.streams, settings | effort._asdict() | facts, cautions)


def _fit_whole(
    problem: Problem, prior: Any, effort: Effort, bar: tqdm
) -> tuple[Simulator, dict[str, Any], list[str], dict[str, Any]]:
    """The simulator that was used in the end, and the result's groups, cautions and settings."""
    expect(bar, effort.usual_cost(problem) + effort.draws)
    problem, pilot = pilot_alone(problem, prior, effort.pilot_budget, bar)
    bar.set_description_str("Chains", refresh=False)
    (simulator, _, streams), runs = problem, run_chains(problem, pilot, effort, bar)
    groups, cautions = posterior_groups(
        [run.particles for run in runs],
        card=simulator.card,
        layout=simulator.layout,
        observed=problem.observed,
        predict=lambda theta: simulator.predict(theta, streams, workers=simulator.threads, bar=bar),
        prior_draws=simulator.prior.recorded_draws(streams),
        bounds=simulator.prior.bounds,
        streams=streams,
        cautions=list(about_stopping(runs, effort.max_simulations)),
    )
    facts = {
        "sampler": "abc_smc",
        "region": pilot.prior.bounds,
        "tolerances": [run.tolerance for run in runs],
        "generations": [run.generations for run in runs],
        "simulations": 1 + pilot.simulations + sum(run.simulations for run in runs),
    }
    return simulator, groups, cautions, facts
