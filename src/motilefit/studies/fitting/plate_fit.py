"""The fitted wells of one condition: their draws, what they can tell, and whether the model reproduces them."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import xarray as xr
from tqdm import tqdm

from ...inference.hierarchy.interface import Population, Roles
from ...inference.hierarchy.normal import scales_of
from ...inference.simulator import Simulator
from ...models.interface import Scale
from ...results.cautions import Limits, about_ridges, cautions_about, limits_of, limits_of_population
from ...results.goodness import goodness
from ...results.labels import DRAW_DIMS
from ...results.particles import resample
from ...results.replicates import SPREAD, with_labels
from ...running.seeds import Streams
from .chains import Effort, about_stopping
from .well_fit import WellFit, borrowed_by, likelihood_of


class PlateFit:
    """It is complete once `settle` has given it its population.

    Attributes
    ----------
    values : array
        By (well, chain, draw, column). The columns are the parameters, and then any quantities that the model derives.
    factors, scales
        For each column, what puts it in physical units, and the scale on which it varies between wells.
    """

    population: Population
    limits: Limits
    cautions: list[str]

    def __init__(
        self, simulator: Simulator, wells: Sequence[WellFit], effort: Effort, streams: Streams, bar: tqdm
    ) -> None:
        self.simulator, self.wells, card, prior = simulator, wells, simulator.card, simulator.prior
        self.labels, self._budget = pd.concat([well.data.labels for well in wells]), effort.max_simulations
        self.factors = np.r_[card.factors, np.ones(len(card.derived))]
        self.scales: list[Scale] = scales_of(card.parameters, simulator.model.replicate_scales, prior.bounds)
        self.scales += ["log"] * len(card.derived)

        generator = streams.child("population").generator()
        count = int(np.median([min(run.particles.effective_size for run in well.runs) for well in wells]) + 1e-6)
        own = [resample([run.particles for run in well.runs], generator, count) for well in wells]
        self.values = np.array([self._columns(well, draws) for well, draws in zip(wells, own, strict=True)])
        self.prior_draws = prior.recorded_draws(streams)
        self._of_wells = [self._limits_of(values) for values in self.values]
        self.roles = self._roles()

        self.observed, self.predicted = self._predict(own, effort.particles, bar)
        self.test = goodness(simulator.layout, self.observed, self.predicted)

    def _columns(self, well: WellFit, theta: np.ndarray) -> np.ndarray:
        card, generator = self.simulator.card, well.problem.streams.child("derived").generator()
        derived = likelihood_of(well.problem).derive(theta.reshape(-1, theta.shape[-1]), generator)
        columns = [derived[name].reshape(theta.shape[:2]) for name in card.derived]
        return np.dstack([theta * well.problem.simulator.card.factors / card.factors, *columns])

    def _roles(self) -> Roles:
        names, likelihoods = self.simulator.card.parameters, [likelihood_of(well.problem) for well in self.wells]
        silent, entangled = np.isnan(self.values[:, 0, 0]), np.zeros(self.values[:, 0, 0].shape, bool)
        silent[:, : len(names)] = [[name in each.idle for name in names] for each in likelihoods]
        entangled[:, : len(names)] = [[name in each.entangled for name in names] for each in likelihoods]
        # What a rate owes to a parameter that no well informs, as division may to death, must not average out either.
        uninformed = np.mean([each.uninformed for each in self._of_wells], axis=0) > 0.5
        uninformed &= ~np.isin(names, self.simulator.card.nuisance) & ~silent[:, : len(names)].any(axis=0)
        entangled[:, : len(names)] |= uninformed & ~uninformed.all()
        return Roles(silent, entangled)

    def _limits_of(self, values: np.ndarray) -> Limits:
        """A range of several powers of ten is judged in the log, since much of it lies close to its lower edge."""
        bounds = self.simulator.prior.bounds
        by_factors = (bounds[:, 0] > 0) & (bounds[:, 1] > 1000 * bounds[:, 0])

        def placed(theta: np.ndarray) -> np.ndarray:
            return np.log(theta, out=theta.copy(), where=by_factors)

        limits = limits_of(placed(values[..., : len(bounds)]), placed(self.prior_draws), placed(bounds.T).T)
        return limits._replace(bounds=bounds)

    def settle(self, population: Population, known: Collection[str], left_out: Mapping[str, str]) -> None:
        """`known` are the parameters for which the user gave a prior, and `left_out` the wells that were not fitted."""
        self.population, card = population, self.simulator.card
        whole, columns = self._limits_of(population.centre), []
        for column, (silent, entangled) in enumerate(np.transpose(self.roles, (2, 0, 1))[: len(card.parameters)]):
            telling = next(np.flatnonzero(own) for own in (~silent & ~entangled, ~silent, silent) if own.any())
            own = limits_of_population(whole, [self._of_wells[well] for well in telling])
            columns.append((own.left[column], own.against[column]))
        left, against = map(np.array, zip(*columns, strict=True))

        # A rate that the design cannot resolve gets advice, in place of the usual cautions about its prior.
        unresolved, advice = self._unresolved(known)
        quiet = np.isin(card.parameters, [*card.nuisance, *unresolved])
        limits = Limits(whole.bounds, np.where(quiet, 0, left), against & ~quiet[:, None])
        unexplained, ridges = about_ridges(card, self.values[..., : len(quiet)], limits)
        others = [*_about_wells(left_out), *advice, *ridges]
        others += about_stopping([run for well in self.wells for run in well.runs], self._budget)
        centre = np.where(quiet, 0, population.centre[..., : len(quiet)])
        self.cautions = cautions_about(card, centre, unexplained, self.test, others)
        self.limits = limits._replace(left=np.where(np.isin(card.parameters, unresolved), 1, limits.left))

    def _unresolved(self, known: Collection[str]) -> tuple[list[str], list[str]]:
        """The parameters that these wells cannot give, and what to tell the user."""
        borrowed, each = [borrowed_by(w.problem) for w in self.wells], [likelihood_of(w.problem) for w in self.wells]
        lent = {name for own in borrowed for name in own if not all(name in other for other in borrowed)}
        free = set(self.simulator.card.parameters) - lent - set(known)
        unresolved = [name for own in each if free & set(own.borrowed[:1]) for name in own.confounded]
        return unresolved, list({text: None for own in each for name, text in own.advice.items() if name in free})

    def labelled_population(self) -> xr.Dataset:
        labelled, spread = self._labelled(self.population.centre, DRAW_DIMS), self.population.spread
        card = self.simulator.card
        for column, name in enumerate([*card.reported, *card.derived]):
            if name in card.quantities and (spread[..., column] > 0).any():
                is_log = self.scales[column] == "log"
                factor, units = (1, "1") if is_log else (self.factors[column], card.quantities[name])
                labelled[name + SPREAD] = (DRAW_DIMS, spread[..., column] * factor, {"units": units})
        return labelled

    def labelled_wells(self) -> xr.Dataset:
        labelled = self._labelled(np.moveaxis(self.values, 0, 2), (*DRAW_DIMS, "well"))
        images = [image for well in self.wells for image in well.data.first_images()]
        return with_labels(labelled, "well", self.labels).assign_coords(first_image=("well", images))

    def _labelled(self, values: np.ndarray, dims: tuple[str, ...]) -> xr.Dataset:
        card, size = self.simulator.card, len(self.simulator.card.parameters)
        derived = enumerate(card.derived.items(), size)
        variables = {name: (dims, values[..., column], {"units": units}) for column, (name, units) in derived}
        return card.label(values[..., :size], dims).assign(variables)

    def _predict(self, draws: Sequence[np.ndarray], count: int, bar: tqdm) -> tuple[np.ndarray, np.ndarray]:
        """The plate's statistics, in the data and in simulations of each well at its own draws."""
        totals, counts = np.zeros((2, 1 + len(draws[0]) * count, sum(self.simulator.layout.sizes)))
        for well, own in zip(self.wells, draws, strict=True):
            simulator, observed, streams = well.problem
            theta = own[:, np.arange(count) * own.shape[1] // count].reshape(-1, own.shape[-1])
            predicted = simulator.predict(theta, streams, workers=simulator.threads, bar=bar)
            known = np.isfinite(observed)
            rows, columns = np.vstack([observed, predicted])[:, known], self._columns_of(well)[known]
            totals[:, columns] += np.where(np.isfinite(rows), rows, 0)
            counts[:, columns] += np.isfinite(rows)
        means = totals / np.where(counts > 0, counts, np.nan)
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


def _about_wells(left_out: Mapping[str, str]) -> Iterator[str]:
    for reason in dict.fromkeys(left_out.values()):
        names = [name for name in left_out if left_out[name] == reason]
        yield f"{'Each of ' * (len(names) > 1)}{', '.join(names)} was left out, because {reason}."
