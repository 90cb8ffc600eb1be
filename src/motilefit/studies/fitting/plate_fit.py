"""From the fits of single wells to the result for their plate."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from tqdm.auto import tqdm

from ...abc.smc import Chain
from ...data.assay import Assay
from ...inference.hierarchy.interface import Hierarchy, Population
from ...inference.hierarchy.normal import NormalHierarchy, scales_of
from ...inference.pilot import Pilot
from ...inference.simulator import Simulator
from ...inference.widening import Problem
from ...results.cautions import cautions_about, limits_of, limits_of_population
from ...results.goodness import goodness
from ...results.particles import resample
from ...results.posterior import PRIOR_DRAWS, common_groups, label_particles
from ...results.replicates import SPREAD, with_labels
from ...running.seeds import Streams
from ...stats.base import mean_by_group
from .chains import Effort, about_stopping
from .wells import OneWell, first_image_of

_DRAWS = ("chain", "draw")


class WellFit(NamedTuple):
    data: Assay
    problem: Problem
    pilot: Pilot
    runs: list[Chain]


class PlateFit:
    """Each chain's population comes from that chain's own fits of the wells, so R-hat sees the noise in those."""

    def __init__(
        self, simulator: Simulator, wells: Sequence[WellFit], effort: Effort, streams: Streams, bar: tqdm
    ) -> None:
        self.simulator, self.wells, card, prior = simulator, wells, simulator.card, simulator.prior
        self.runs, generator = [run for well in wells for run in well.runs], streams.child("population").generator()
        count = int(np.median([min(run.particles.effective_size for run in well.runs) for well in wells]))
        own = [resample([run.particles for run in well.runs], generator, count) for well in wells]
        factors = [well.problem.simulator.card.factors / card.factors for well in wells]
        #: By (well, chain, draw, parameter).
        self.theta = np.array([draws * factor for draws, factor in zip(own, factors, strict=True)])

        scales = scales_of(card.parameters, simulator.model.replicate_scales, prior.bounds)
        self.hierarchy: Hierarchy = NormalHierarchy(prior, scales)
        self.labels = pd.concat([well.data.labels for well in wells])
        replicates = list(self.labels["replicate"]) if "replicate" in self.labels else None
        by_chain = self.theta.swapaxes(0, 1)
        chains = [self.hierarchy.population(list(x), effort.particles, generator, replicates) for x in by_chain]
        self.population = Population(*np.swapaxes(chains, 0, 1))

        self.observed, self.predicted = self._predict(own, effort.particles, bar)
        self.test = goodness(simulator.layout, self.observed, self.predicted)
        self.prior_draws = prior.sample(PRIOR_DRAWS, streams.child("prior").generator())
        limits = [limits_of(draws, self.prior_draws, prior.bounds) for draws in (self.population.centre, *self.theta)]
        self.limits = limits_of_population(limits[0], limits[1:])
        stopping = list(about_stopping(self.runs, effort.max_simulations))
        self.cautions = cautions_about(card, self.population.centre, self.limits, self.test, stopping)

    def groups(self) -> dict[str, xr.Dataset]:
        card, layout, centre = self.simulator.card, self.simulator.layout, self.population.centre
        particles = [label_particles(w.problem.simulator.card, [run.particles for run in w.runs]) for w in self.wells]
        together = xr.concat(particles, "well", join="outer", fill_value={"weight": 0}).transpose(..., "well")
        return {
            **common_groups(card, layout, self.observed, centre, self.predicted, self.prior_draws, self.test),
            "posterior": self.labelled_population(),
            "wells": self.labelled_wells(),
            "weighted_particles": together.assign_coords(well=self._names),
        }

    def settings(self) -> dict[str, Any]:
        """Regions, tolerances and generations are by well."""
        return {
            "replicate_scales": dict(zip(self.simulator.card.parameters, self.hierarchy.scales, strict=True)),
            "mirrored": not isinstance(self.wells[0].problem.simulator.model, OneWell),
            "region": [well.pilot.prior.bounds for well in self.wells],
            "tolerances": [[run.tolerance for run in well.runs] for well in self.wells],
            "generations": [[run.generations for run in well.runs] for well in self.wells],
            "simulations": sum(run.simulations for run in self.runs) + sum(w.pilot.simulations for w in self.wells),
        }

    def reported(self) -> Population:
        """The population in physical units."""
        factors, is_log = self.simulator.card.factors, np.array(self.hierarchy.scales) == "log"
        return Population(self.population.centre * factors, self.population.spread * np.where(is_log, 1, factors))

    def labelled_population(self) -> xr.Dataset:
        card, spreads = self.simulator.card, np.moveaxis(self.reported().spread, -1, 0)
        labelled = card.label(self.population.centre, _DRAWS)
        for (name, rate), scale, spread in zip(card.reported.items(), self.hierarchy.scales, spreads, strict=True):
            labelled[name + SPREAD] = (_DRAWS, spread, {"units": "1" if scale == "log" else rate.units})
        return labelled

    def labelled_wells(self) -> xr.Dataset:
        labelled = self.simulator.card.label(np.moveaxis(self.theta, 0, 2), (*_DRAWS, "well"))
        images = [first_image_of(well.data.wells[0]) for well in self.wells]
        return with_labels(labelled, "well", self.labels).assign_coords(first_image=("well", images))

    @property
    def _names(self) -> list[str]:
        return [well.data.names[0] for well in self.wells]

    def _predict(self, draws: Sequence[np.ndarray], count: int, bar: tqdm) -> tuple[np.ndarray, np.ndarray]:
        """The plate's statistics, in the data and in simulations of each well at its own draws."""
        rows = np.full((1 + len(draws[0]) * count, len(self.wells), sum(self.simulator.layout.sizes)), np.nan)
        for number, (well, own) in enumerate(zip(self.wells, draws, strict=True)):
            simulator, observed, streams = well.problem
            theta = own[:, np.arange(count) * own.shape[1] // count].reshape(-1, own.shape[-1])
            predicted = simulator.predict(theta, streams, workers=simulator.threads, bar=bar)
            known = np.isfinite(observed)
            rows[:, number, self._columns_of(well)[known]] = np.vstack([observed, predicted])[:, known]
        means = mean_by_group(rows, np.zeros(len(self.wells), np.int64), 1)[:, 0]
        return means[0], means[1:]

    def _columns_of(self, well: WellFit) -> np.ndarray:
        """Where a well's values go among the plate's, which may have more statistics and more times."""
        layout, parts = self.simulator.layout, []
        columns, slots = layout.split(np.arange(sum(layout.sizes))), {slot.name: slot for slot in layout.slots}
        for slot in well.problem.simulator.layout.slots:
            own, plate = columns[slot.name], slots[slot.name]
            if slot.shape != plate.shape:
                own = own[np.isin(plate.axes["time_h"], well.data.batch.schedule.later_times[0])]
            parts.append(own.ravel())
        return np.concatenate(parts)
