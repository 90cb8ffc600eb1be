"""Independent runs of ABC-SMC on one data set, within a budget of simulations."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tqdm import tqdm

from ..._checks import whole_number
from ...inference.chain import ACCEPTANCE_AT_TARGET, QUANTILE, Chain, target_tolerance
from ...inference.pilot import Pilot, usual_cost_of_pilot
from ...inference.widening import Problem

FEWEST_PARTICLES = 25
LEAST_BUDGET_A_CHAIN = 500
_PILOT_SHARE = 0.4


class Effort(NamedTuple):
    """What to spend on one data set."""

    chains: int
    particles: int
    max_simulations: int

    @classmethod
    def checked(cls, chains: int = 4, particles: int = 500, max_simulations: int = 100_000) -> "Effort":
        return cls(
            whole_number(chains, "chains"),
            whole_number(particles, "particles", least=FEWEST_PARTICLES),
            whole_number(max_simulations, "max_simulations", least=LEAST_BUDGET_A_CHAIN * chains),
        )

    @property
    def pilot_budget(self) -> int:
        return int(_PILOT_SHARE * self.max_simulations)

    @property
    def draws(self) -> int:
        return self.chains * self.particles

    def usual_cost(self, problem: Problem) -> int:
        """About how many simulations a pilot and the chains will take, for the progress bar."""
        pilot = usual_cost_of_pilot(problem.simulator, problem.observed, self.pilot_budget)
        return min(pilot + round(self.draws / ACCEPTANCE_AT_TARGET), self.max_simulations)


def run_chains(problem: Problem, pilot: Pilot, effort: Effort, bar: tqdm) -> list[Chain]:
    from ...abc.smc import run_chain

    simulator, observed, streams = problem
    share = (effort.max_simulations - pilot.simulations - 1) // effort.chains  # one went on the simulator's trial
    # Leave room for twice the expected cost of the first generation, and for one prediction a particle.
    size = min(effort.particles, int(share / (2 / (QUANTILE * pilot.defined) + 1)))
    if size < FEWEST_PARTICLES:
        raise ValueError(
            f"max_simulations leaves room for only {size} particles a chain, and {FEWEST_PARTICLES} are needed. "
            "Raise it."
        )
    seeds = streams.child("chains").seeds(effort.chains).tolist()
    return [run_chain(simulator, pilot, observed, particles=size, budget=share - size, seed=s, bar=bar) for s in seeds]


def about_stopping(runs: Sequence[Chain], budget: int) -> Iterator[str]:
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
