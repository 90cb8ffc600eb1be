"""What parts add to the cost of a simulation, over the whole of the prior."""

import math
import time

import numpy as np
from support.own_parts import Flow

import motilefit as mf
from motilefit.models.parts.for_walks.candidates import WALK_PARTS
from motilefit.parts import Adhesion, ContactInhibition, Death, Jitter, Lag, Part, Pushing, WholePixels


class SmoothLag(Part):
    parameters = {"lag": (1, 10)}

    def set_rates(self, cell):
        cell.diffusivity *= 1 - math.exp(-cell.time / self.lag)
        cell.proliferation_rate *= 1 - math.exp(-cell.time / self.lag)


class Taxis(Part):
    parameters = {"taxis": (0, 0.5)}

    def move_chance(self, cell):
        return 1 - self.taxis * (cell.to_x < cell.x)


class Jostling(Part):
    reach = 20

    def steer(self, cells):
        for cell in range(cells.count):
            cells.speed[cell] /= 1 + 0.1 * cells.neighbours[cell]


def compare(base, additions, draws, others=()):
    """The models take turns, and each one's best processor time counts."""
    models, best = [base, *(base.adding(*parts) for parts in additions), *others], {}
    seeds = np.random.default_rng(1).bit_generator.random_raw(draws)
    for model in models * 8:
        columns = [np.random.default_rng(n).uniform(*pair, draws) for n, pair in enumerate(model.bounds.values())]
        began = time.process_time()
        model.simulate_batch(np.column_stack(columns), seeds)
        best[model] = min(best.get(model, math.inf), time.process_time() - began)
    for model in models:
        print(f"{model.model_name()}: {best[model] / draws * 1000:.2f} ms, {best[model] / best[base]:.2f} times plain")


if __name__ == "__main__":
    with_death = [[Death()], [Death(), Lag()], [Death(), SmoothLag()]]
    every = [Death(), Lag(), Pushing(), Adhesion(), ContactInhibition()]
    compare(mf.ExclusionProcess(), [*with_death, [Pushing()], every, [Taxis()]], 200)
    for walk in (mf.InverseHeteroCRW(), mf.LevyWalk()):
        compare(walk, [[Jitter()], [Flow()], [Jostling()]], 20)
    for diameter in (7, 0):
        walk = mf.PersistentWalk(cell_diameter=diameter)
        every = walk.adding(*(kind() for kind in WALK_PARTS if kind is not WholePixels), WholePixels(0.5))
        print(f"Cells {diameter} µm across:")
        compare(mf.InverseHeteroCRW(cell_diameter=diameter), [], 20, [walk, every])
