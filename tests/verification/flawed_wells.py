"""Plates from an independent simulator, each with one of the things that go wrong in a laboratory.

Full fits of 100 plates for each flaw would take hours. So each well's ABC-SMC is replaced by one round of rejection, in
a prior that reaches 400 µm²/h. The default model and statistics, the pooling of wells and the test of fit are `fit`'s.
"""

import runpy

import numpy as np
import pandas as pd
from support.shared import SHARED

import motilefit as mf
from motilefit.inference.chain import Chain
from motilefit.inference.estimator.interface import Simulations, defined_rows
from motilefit.inference.estimator.rejection import Rejection
from motilefit.inference.estimator.support import Support
from motilefit.inference.simulator import Simulator
from motilefit.inference.widening import Problem
from motilefit.results.cautions import interval_of
from motilefit.results.particles import Particles
from motilefit.running.progress import progress_bar
from motilefit.running.seeds import Streams
from motilefit.studies.fitting.chains import Effort
from motilefit.studies.fitting.plate_fit import PlateFit
from motilefit.studies.fitting.pooling import Pool
from motilefit.studies.fitting.well_fit import WellFit
from motilefit.studies.fitting.wells import single_wells

from .verdict import needs_reference_data, share, within

PLATES, WELLS, DRAWS, KEPT = 100, 3, 1200, 150
RATES = {"diffusivity": 100, "proliferation_rate": 0.03}
PRIOR = {"diffusivity": (0, 400), "proliferation_rate": (0, 0.1)}
THREE_IMAGES = (0, 12, 24)


def plates(count, *, miscount=0.0, slip=0.0, proliferation_rate=0.03, **options):
    """Each well slips by its own distance, of up to `slip` µm."""
    needs_reference_data()
    plain = runpy.run_path(str(SHARED / "yardsticks/plain_cells.py"))
    for plate in range(count):
        random = np.random.default_rng(plate)
        wells = [
            plain["well"](100, proliferation_rate, slip=random.uniform(-slip, slip), seed=[plate, well], **options)
            for well in range(WELLS)
        ]
        wells = [{time: miscounted(image, miscount, random) for time, image in well.items()} for well in wells]
        yield mf.read_assay(wells, field=plain["FIELD"], cell_diameter=plain["SPACING"])


def miscounted(image, error, random):
    """Cells are missed at random, or specks are counted anywhere in the view."""
    extra = round(len(image) * error * random.normal())
    specks = pd.DataFrame(random.uniform(0, (600, 800), (max(extra, 0), 2)), columns=image.columns)
    return pd.concat([image.sample(len(image) + min(extra, 0), random_state=random), specks])


def quick_fit(model, observed, seed, statistics=None):
    plate, fits = Simulator(model, statistics, PRIOR, observed), []
    for well in single_wells(observed):
        simulator, streams = plate.with_model(model.for_data(well)), Streams(seed).child(well.names[0])
        theta, row = simulator.prior.sample(DRAWS, streams.generator()), simulator.observe(well)
        values, columns = simulator.run(theta, streams.seeds(DRAWS)), np.flatnonzero(np.isfinite(row))
        table = Simulations(theta, values, defined_rows(values, columns), columns, Support(simulator.prior.bounds))
        draws = Rejection(table, KEPT).draws(row[None, columns]).theta[0, 0]
        chain = Chain(Particles(draws, draws, np.ones(KEPT), np.zeros(KEPT)), 0, 1, DRAWS, False)
        fits.append(WellFit(well, Problem(simulator, row, streams), [chain], simulator.prior.bounds, 0))
    with progress_bar("", show=False) as bar:
        fit = PlateFit(plate, fits, Effort(1, 300, DRAWS), Streams(seed), bar)
    fit.settle(Pool([fit]).population_of_each(600, Streams(seed).generator())[0], (), {})
    return fit


def intervals(fit):
    centre, wells = fit.labelled_population(), fit.labelled_wells()
    return {name: interval_of(centre[name].values, 0.9, wells[name].values) for name in fit.simulator.card.reported}


def check(observed, truth, *, parts=(), at_least=()):
    """A rate that is `at_least` covered has the same truth in every plate, and no data to narrow its prior."""
    fits = [quick_fit(mf.ExclusionProcess.like(own).adding(*parts), own, seed) for seed, own in enumerate(observed)]
    found = [intervals(fit) for fit in fits]
    for name, value in truth.items():
        hits = [name in own and own[name][0] <= value <= own[name][1] for own in found]
        share(f"90% intervals that hold {name}", hits, 0.9, 1 if name in at_least else 0.9)
    share("rejected at the 5% level", [fit.test.p_value <= 0.05 for fit in fits], high=0.05)
    return found


def tidy():
    observed = list(plates(PLATES))
    found, unaligned = check(observed, RATES), ["cell_count", "robust_invasion_depth", "profile_decay"]
    trusting = [
        intervals(quick_fit(mf.ExclusionProcess.like(own, counting_error=0), own, seed, unaligned))
        for seed, own in enumerate(observed[: PLATES // 2])
    ]
    for name in RATES:
        ratios = [np.ptp(own[name]) / np.ptp(other[name]) for own, other in zip(found, trusting, strict=False)]
        within(f"width for {name}, against no allowance for errors", np.exp(np.log(ratios).mean()), high=1.3)


def slips():
    check(plates(PLATES, slip=100), RATES)


def miscounts():
    check(plates(PLATES, miscount=0.05), RATES)


def no_division():
    check(plates(PLATES, proliferation_rate=0), RATES | {"proliferation_rate": 0}, at_least=["proliferation_rate"])


def death():
    check(plates(PLATES, death=0.04), RATES | {"death_rate": 0.04}, at_least=["proliferation_rate", "death_rate"])


def lag():
    check(plates(PLATES, lag=8, times=THREE_IMAGES), RATES | {"lag": 8}, parts=[mf.parts.Lag()])


def missing_lag():
    observed = plates(PLATES // 2, lag=10, times=THREE_IMAGES)
    fits = [quick_fit(mf.ExclusionProcess.like(own), own, seed) for seed, own in enumerate(observed)]
    share("rejected at the 5% level", [fit.test.p_value <= 0.05 for fit in fits], low=0.9)
    share("rejected at the 1% level", [fit.test.p_value <= 0.01 for fit in fits], low=0.9)


PARTS = (tidy, slips, miscounts, no_division, death, lag, missing_lag)
