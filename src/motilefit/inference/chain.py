"""When a run of ABC-SMC stops, and what it gives. The run itself is in `abc`, since pyabc takes seconds to import."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from ..results.particles import Particles

#: The share of a generation that lies within the next one's tolerance.
QUANTILE = 0.2
LEAST_TARGET, ACCEPTANCE_AT_TARGET = 0.7, 0.115


class Chain(NamedTuple):
    particles: Particles
    tolerance: float
    generations: int
    simulations: int
    out_of_budget: bool


def target_tolerance(parameters: int) -> float:
    """The root mean square distance, in units of the summaries' own errors, at which to stop.

    A smaller one costs many simulations and gains nothing that the adjustment does not give. It rises with the
    number of parameters so as to accept a steady share of proposals, whose summaries have a variance of about 4.
    """
    return max(LEAST_TARGET, float(np.sqrt(4 * chdtri(parameters, 1 - ACCEPTANCE_AT_TARGET) / parameters)))
