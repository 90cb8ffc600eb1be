"""Fit a model to data."""

from collections.abc import Iterator, Sequence
from typing import Any

from .._checks import whole_number
from ..abc.smc import QUANTILE, Chain, run_chain, target_tolerance
from ..inference.pilot import run_pilot
from ..inference.simulator import Simulator
from ..results.posterior import PRIOR_DRAWS, build_posterior
from ..running.job import Job, Workers
from ..running.progress import progress_bar
from ..running.storage import PathLike
from .wells import WELL_SIMULATIONS, fit_wells

_PILOT_SHARE = 0.4
_FEWEST_PARTICLES = 25
_LEAST_BUDGET_A_CHAIN = 500
_LEAST_BUDGET_A_WELL = 1500


def fit(
    model: Any,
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
    then runs until its tolerance is below the summaries' own noise, and is regression-adjusted within the prior.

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
        ``{"diffusivity": (0, 1000)}``. The others keep the model's prior.
    seed : int, optional
        The result depends on this and not on `workers`. If it is left out, a fresh one is drawn and recorded.
    chains : int
        Independent runs.
    particles : int
        For each chain. Fewer are used if `max_simulations` is too small for them.
    max_simulations : int
        The most to make, in all. Fitting mirrored wells one by one adds a tenth, from 1,500 to 9,000.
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
        `weighted_particles`. For two or more mirrored wells, `wells` holds each one's own estimate, and `posterior`
        adds each rate's `_population`, which allows for variation between wells, and its `_well_spread`.

    Warns
    -----
    FitWarning
        If the model cannot reproduce the data, the budget ran out, the wells differ, or a parameter is not informed
        or lies against an edge of its prior.
    """
    chains = whole_number(chains, "chains")
    particles = whole_number(particles, "particles", least=_FEWEST_PARTICLES)
    budget = whole_number(max_simulations, "max_simulations", least=_LEAST_BUDGET_A_CHAIN * chains)
    with Job(seed, workers, checkpoint) as job, progress_bar("Pilot", show=progress) as bar:
        streams, simulator = job.streams, Simulator(model, statistics, prior, observed, job=job)
        row, threads = simulator.observe(observed), simulator.workers(job.threads)
        job.identify("fit", simulator.describe, data=row)
        pilot = run_pilot(simulator, row, int(_PILOT_SHARE * budget), streams, workers=threads, bar=bar)
        share = (budget - pilot.simulations - 1) // chains  # one went on the simulator's trial
        # Leave room for twice the expected cost of the first generation, and for one prediction a particle.
        size = min(particles, int(share / (2 / (QUANTILE * pilot.defined) + 1)))
        if size < _FEWEST_PARTICLES:
            raise ValueError(f"max_simulations={budget} leaves room for only {size} particles a chain. Raise it.")
        runs = []
        for number, own_seed in enumerate(streams.child("chains").seeds(chains).tolist(), 1):
            bar.set_description_str(f"Chain {number} of {chains}", refresh=False)
            options = {"particles": size, "budget": share - size, "seed": own_seed, "workers": threads}
            runs.append(run_chain(simulator, pilot, row, bar=bar, **options))
        settings = {
            **{"method": "fit", "statistics": simulator.layout.names, "prior": simulator.prior.description},
            **{"chains": chains, "particles": particles, "max_simulations": budget},
            "region": pilot.prior.bounds,
            "tolerances": [run.tolerance for run in runs],
            "generations": [run.generations for run in runs],
            "simulations": 1 + pilot.simulations + sum(run.simulations for run in runs),
        }
        pooled = build_posterior(
            [run.particles for run in runs],
            card=simulator.card,
            layout=simulator.layout,
            observed=row,
            predict=lambda theta: simulator.predict(theta, streams, workers=threads, bar=bar),
            prior_draws=simulator.prior.sample(PRIOR_DRAWS, streams.child("prior").generator()),
            bounds=simulator.prior.bounds,
            streams=streams,
            settings=settings,
            cautions=list(_about_stopping(runs, budget)),
        )
        each = min(max(budget // 10, _LEAST_BUDGET_A_WELL), WELL_SIMULATIONS)
        wells = fit_wells(
            simulator, observed, prior, streams, chains=chains, simulations=each, workers=threads, bar=bar
        )
        return pooled if wells is None else wells.added_to(pooled, streams)


def _about_stopping(runs: Sequence[Chain], budget: int) -> Iterator[str]:
    worst, target = max(run.tolerance for run in runs), target_tolerance(runs[0].particles.theta.shape[1])
    if any(run.out_of_budget for run in runs):
        yield (
            f"The budget of {budget:,} simulations ran out at a tolerance of {worst:.2g}, above the target of "
            f"{target:.2g}, so the posterior leans more on the adjustment. Raise max_simulations."
        )
    elif worst > 3 * target:
        yield (
            f"Simulations stopped getting closer to the data at a tolerance of {worst:.2g}, far above the "
            f"target of {target:.2g}. The model may be unable to produce these data with this prior."
        )
