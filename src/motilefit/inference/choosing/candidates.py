"""The simulations behind a choice of model, which are spent on the models that could have made the data.

Every model is first screened with a small table. One that fails its test of fit there is simulated no further. The
tables are draws from the stated priors, so stopping early changes no model's probability, only its precision.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ...results.cautions import MISFIT_LEVEL
from ...results.goodness import Goodness, goodness
from ...running.progress import progress_bar
from ...running.seeds import Streams
from ..simulator import Simulator
from ..table import ReferenceTable, simulate_table
from .classifier import Classifier

FEWEST_DRAWS = 500
#: The test of fit is lenient to a model of many parameters, so this wider level is enough if every model fails at it.
NONE_FITS = 0.05
#: A small table's p-value below this is checked by simulating from the table's posterior.
_DOUBTFUL = 0.1
_SCREENING_SHARE = 0.2
_TESTED_AGAINST = 300  # simulations
_FEWEST_DEFINED = 100
_FIXED = Streams(0).child("screening")


def screening_draws(draws: int) -> int:
    return max(round(_SCREENING_SHARE * draws), FEWEST_DRAWS)


class Judgement(NamedTuple):
    """What the simulations say of the `observed` statistics of one data set.

    The probabilities, the confusion and the tests are in the order of the models.
    """

    observed: np.ndarray
    probabilities: np.ndarray
    confusion: np.ndarray
    tests: dict[str, Goodness]
    #: The statistics that even the most probable model misses. If there are any, the probabilities mean nothing.
    missed: list[str]


class Candidates(Mapping[str, ReferenceTable]):
    """Each model's reference table, by name. A table is simulated when it is first needed.

    Attributes
    ----------
    screening : dict
        The small tables. They have a fixed seed, so a model's misfit, and whether it is ruled out, depend on that
        model and the data alone.
    """

    def __init__(self, simulators: Mapping[str, Simulator], draws: int, streams: Streams, *, progress: bool) -> None:
        self._simulators, self._draws, self._streams, self._progress = simulators, draws, streams, progress
        self._seeds = dict(zip(simulators, streams.child("models").seeds(len(simulators)).tolist(), strict=True))
        self._tables: dict[str, ReferenceTable] = {}
        self._classifiers: dict[Any, Classifier] = {}
        count = screening_draws(draws)
        with progress_bar("Screening the models", count * len(simulators), show=progress) as bar:
            self.screening = {name: simulate_table(own, count, _FIXED, bar) for name, own in simulators.items()}

    def __getitem__(self, name: str) -> ReferenceTable:
        self._simulate([name])
        return self._tables[name]

    def __contains__(self, name: object) -> bool:
        return name in self._simulators

    def __iter__(self) -> Iterator[str]:
        return iter(self._simulators)

    def __len__(self) -> int:
        return len(self._simulators)

    def __repr__(self) -> str:
        return f"<Reference tables of {self._draws:,} draws: {', '.join(self)}>"

    def judge(self, data: Any) -> Judgement:
        """The answer does not depend on which tables were simulated earlier, for other data or for the user."""
        observed, *_ = [table.observe(data)[2] for table in self.screening.values()]  # each checks the design
        tests = {name: self._screen(name, observed) for name in self}
        # A test that could not be made, for want of simulations with defined statistics, rules nothing out.
        remaining = [name for name, test in tests.items() if not test.p_value <= MISFIT_LEVEL]
        self._simulate(remaining)
        tests |= {name: _test_of_fit(self[name], observed) for name in remaining}

        known = np.isfinite(observed)
        classifier = self._classifier(remaining, known)
        probabilities = classifier(observed[None, known])[0]
        favourite = list(self)[probabilities.argmax()]
        # A classifier that is shown data unlike any of its simulations gives arbitrary answers, and is sure of them.
        level = MISFIT_LEVEL if any(test.p_value > NONE_FITS for test in tests.values()) else NONE_FITS
        return Judgement(observed, probabilities, classifier.confusion, tests, tests[favourite].missed(level))

    def _screen(self, name: str, observed: np.ndarray) -> Goodness:
        """The test of fit from the small table, followed by a posterior predictive check if it leaves a doubt.

        A small table's nearest simulations vary widely, which makes its test lenient. The check is much sharper.
        """
        table, simulator = self.screening[name], self._simulators[name]
        if not MISFIT_LEVEL < (test := _test_of_fit(table, observed)).p_value <= _DOUBTFUL:
            return test
        theta = np.vstack([run.theta for run in table.particles(table.layout, observed, accept=_share_of(table))[0]])
        with progress_bar(f"Testing the fit of {name}", len(theta), show=self._progress) as bar:
            predicted = simulator.predict(theta, _FIXED, workers=simulator.threads, bar=bar)
        return goodness(table.layout, observed, predicted)

    def _simulate(self, names: list[str]) -> None:
        missing = {name: self._simulators[name] for name in names if name not in self._tables}
        with progress_bar("Reference tables", self._draws * len(missing), show=self._progress) as bar:
            for name, simulator in missing.items():
                self._tables[name] = simulate_table(simulator, self._draws, Streams(self._seeds[name]), bar)

    def _classifier(self, remaining: list[str], known: np.ndarray) -> Classifier:
        """Trained on the `known` statistics of all the small tables, and of the `remaining` models' own."""
        if (key := (*remaining, known.tobytes())) not in self._classifiers:
            tables = [[small, self[name]] if name in remaining else [small] for name, small in self.screening.items()]
            thetas = [np.vstack([table.theta for table in own]) for own in tables]
            rows = [np.vstack([table.values[:, known] for table in own]) for own in tables]
            self._classifiers[key] = Classifier(thetas, rows, self._streams.child("network"), progress=self._progress)
        return self._classifiers[key]


def _test_of_fit(table: ReferenceTable, observed: np.ndarray) -> Goodness:
    """Against the simulations that are most like the data. It is NaN if their statistics are hardly ever defined."""
    closest = np.empty(0, int)
    if np.isfinite(table.values[:, np.isfinite(observed)]).all(axis=1).sum() >= _FEWEST_DEFINED:
        closest = table.particles(table.layout, observed, adjustment=None, accept=_share_of(table))[1]
    return goodness(table.layout, observed, table.values[closest])


def _share_of(table: ReferenceTable) -> float:
    """The share of a table's simulations that count as near the data."""
    return float(np.clip(_TESTED_AGAINST / len(table), 0.025, 0.4))
