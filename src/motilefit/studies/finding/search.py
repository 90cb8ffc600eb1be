"""Weigh the parts: fit the model that has them all, and then switch them on and off at random near the data."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from ...inference.prior import Prior, prior_of
from ...inference.simulator import Simulator
from ...inference.synthetic.linear import Linearisation
from ...inference.synthetic.posterior import round_size
from ...inference.synthetic.rounds import USUAL_ROUNDS, settle
from ...inference.synthetic.scores import Normal, parameters_at
from ...models.interface import ModelInterface
from ...running.job import Job
from ...running.progress import expect
from ...running.seeds import Streams
from .evidence import Evidence, in_use
from .switched import Switched

_TABLES, _SUBSETS_A_TABLE, _ROUNDS_A_TABLE = 2, 64, 2
#: The first round covers the whole prior, whose fast cells cost many times as much, and need only point the way.
_FEWEST_IN_FIRST_ROUND = 120
_ROWS_TO_SCREEN = 60  # for each part


class _Unit(NamedTuple):
    """A well, or all of the data. Units share the parts' parameters, and each has the base's to itself."""

    simulator: Simulator
    prior: Prior
    observed: np.ndarray
    #: Where its parameters lie among those of all units.
    columns: np.ndarray


class Search:
    """The simulations of one search. `models` has the base as it mirrors each of the `units`."""

    def __init__(
        self, models: Sequence[ModelInterface], units: Sequence[Any], parts: Sequence[Any], job: Job, bar: tqdm
    ) -> None:
        self.bar, self.streams, self.parts = bar, job.streams.child("parts"), len(parts)
        self.units: list[_Unit] = []
        places: dict[tuple[int, str], int] = {}
        owners: dict[int, int] = {}
        for number, (model, data) in enumerate(zip(models, units, strict=True)):
            switched = Switched(model, parts)
            prior = prior_of(switched.whole)
            simulator = Simulator(switched, None, switched.with_switches(prior), data, job=job)
            names = zip(switched.whole.parameters, switched.owners, strict=True)
            columns = [places.setdefault((number if owner < 0 else -1, name), len(places)) for name, owner in names]
            owners |= dict(zip(columns, switched.owners.tolist(), strict=True))
            self.units.append(_Unit(simulator, prior, simulator.observe(data), np.array(columns)))
        self.owners = np.array([owners[column] for column in range(len(owners))])
        self.size = max(round_size(len(unit.observed), len(unit.columns)) for unit in self.units)

    def fit_whole(self) -> Normal:
        """The region of the model with all of the parts."""
        prior = Normal.standard(len(self.owners))
        first = max(round_size(len(unit.observed), len(unit.columns), _FEWEST_IN_FIRST_ROUND) for unit in self.units)

        def linearise(region: Normal, streams: Streams) -> np.ndarray:
            count = first if region is prior else self.size
            residuals = [fit.residuals for fit in self._linearised(region, count, streams)]
            return self._joined(residuals, np.zeros(self.parts, bool))[:, : 1 + len(self.owners)]

        self.bar.set_description_str("Fitting all parts", refresh=False)
        self._expect(rounds=USUAL_ROUNDS)
        return settle(linearise, self.size, prior, self.streams.child("whole"))

    def weigh(self, region: Normal) -> Evidence:
        """The table of simulations grows in steps, each with the subsets that the last one found plausible.

        All subsets are measured against one noise, which allows for the misfit that even all the parts leave.
        """
        self.bar.set_description_str("Switching parts", refresh=False)
        self._expect(rounds=0)
        fits = self._linearised(region, self.size, self.streams.child("noise"))
        evidence = self._screened(fits, region, self.streams.child("screen"))
        scores, switches = np.empty((0, len(self.owners))), np.empty((0, self.parts), bool)
        rows = [np.empty((0, len(unit.observed))) for unit in self.units]
        for streams in (self.streams.child("table", number) for number in range(_TABLES)):
            if (needed := np.all(evidence.plausible, axis=0)).all():
                break
            more = self._table(evidence, streams.generator())
            scores, switches = np.vstack([scores, more[0]]), np.vstack([switches, more[1]])
            used, kept = scores * in_use(switches, self.owners), switches[:, needed].all(axis=1)
            residuals = []
            for number, (unit, fit) in enumerate(zip(self.units, fits, strict=True)):
                rows[number] = np.vstack([rows[number], self._simulate(unit, *more, streams.child(number))])
                features = np.hstack([used[:, unit.columns], switches[:, ~needed]])
                residuals.append(fit.refitted(features[kept], rows[number][kept]))
            evidence = Evidence(self._joined(residuals, ~needed), self.owners, needed, len(self.units))
        return evidence

    def _expect(self, rounds: int) -> None:
        """Tell the progress bar that these rounds of the whole model are left, and then all of `weigh`."""
        each = self.size * (rounds + 1 + _TABLES * _ROUNDS_A_TABLE) + _ROWS_TO_SCREEN * self.parts
        expect(self.bar, each * len(self.units))

    def _table(self, evidence: Evidence, generator: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Scores and switches for some of the plausible subsets, each about its own best parameters."""
        subsets = _varied(evidence.plausible, generator)
        each = math.ceil(_ROUNDS_A_TABLE * self.size / len(subsets))
        scores = np.vstack([evidence.region(on).sample(each, generator) for on in subsets])
        return scores, np.repeat(subsets, each, axis=0)

    def _screened(self, fits: Sequence[Linearisation], region: Normal, streams: Streams) -> Evidence:
        """Leave out one part at a time. That may lead far from the data, so it must not bend the slopes."""
        switches = np.repeat(~np.eye(self.parts, dtype=bool), _ROWS_TO_SCREEN, axis=0)
        residuals = []
        scores = region.sample(len(switches), streams.generator()) * in_use(switches, self.owners)
        for number, (unit, fit) in enumerate(zip(self.units, fits, strict=True)):
            rows = fit.compressed(self._simulate(unit, scores, switches, streams.child(number)))
            shifts = rows - fit.coefficients[0] - scores[:, unit.columns] @ fit.coefficients[1:]
            by_part = np.ma.masked_invalid(shifts).reshape(self.parts, _ROWS_TO_SCREEN, rows.shape[1])
            lost = fit.whitened(by_part.mean(axis=1).filled(0))
            residuals.append(np.column_stack([fit.residuals[:, 0] + lost.sum(axis=1), fit.residuals[:, 1:], -lost]))
        free = np.ones(self.parts, bool)
        return Evidence(self._joined(residuals, free), self.owners, ~free, len(self.units))

    def _linearised(self, region: Normal, count: int, streams: Streams) -> list[Linearisation]:
        """Each unit's linearisation in a region, with all of the parts switched on."""
        scores, all_on = region.sample(count, streams.generator()), np.ones((count, self.parts))
        fits = []
        for number, unit in enumerate(self.units):
            rows = self._simulate(unit, scores, all_on, streams.child(number))
            fits.append(Linearisation(scores[:, unit.columns], rows, unit.observed))
        return fits

    def _simulate(self, unit: _Unit, scores: np.ndarray, switches: np.ndarray, streams: Streams) -> np.ndarray:
        theta = np.hstack([parameters_at(scores[:, unit.columns], unit.prior), switches])
        return unit.simulator.predict(theta, streams, workers=unit.simulator.threads, bar=self.bar)

    def _joined(self, residuals: Sequence[np.ndarray], free: np.ndarray) -> np.ndarray:
        """The units' residuals as one matrix, with a column for every unit's parameters and for every switch."""
        blocks = []
        for unit, own in zip(self.units, residuals, strict=True):
            blocks.append(np.zeros((len(own), 1 + len(self.owners) + self.parts)))
            blocks[-1][:, np.r_[0, 1 + unit.columns, 1 + len(self.owners) + np.flatnonzero(free)]] = own
        return np.vstack(blocks)


def _varied(subsets: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Some of the subsets at random, among which each part is both on and off if it is so in any."""
    shuffled = generator.permutation(subsets)
    firsts = np.union1d(shuffled.argmax(axis=0), shuffled.argmin(axis=0))
    return shuffled[np.union1d(firsts, np.arange(min(len(subsets), _SUBSETS_A_TABLE)))]
