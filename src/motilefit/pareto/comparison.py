"""The three comparisons of Pareto fronts in Read et al. (2016), and hypervolume."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from pymoo.indicators.hv import HV
from scipy.stats import ks_2samp

from .._printing import Block, Printed
from ..running.storage import stamp
from ..words import in_words, joined
from .front import Front
from .indicator import lambda_values
from .overfitting import dominated

KIND = "front_comparison"
BEST = 30


def compare_fronts(fronts: Sequence[Front] | Mapping[str, Front]) -> "FrontComparison":
    """Compare models that were calibrated on the same data and objectives.

    Parameters
    ----------
    fronts : list or dict
        From `calibrate`. A dict names them; otherwise they go by their models' classes.
    """
    given = list(fronts.values() if isinstance(fronts, Mapping) else fronts)
    if len(given) < 2 or not all(isinstance(front, Front) for front in given):
        raise ValueError("compare_fronts needs two or more results of calibrate.")
    names = [str(name) for name in fronts] if isinstance(fronts, Mapping) else [front.name for front in given]
    if len(set(names)) < len(names):
        raise ValueError(f"The fronts are called {names}. Pass a dict, to give each a name of its own.")
    for name, front in zip(names, given, strict=True):
        for aspect in ("objectives", "min_displacement", "validation", "data"):
            if front.settings[aspect] != given[0].settings[aspect]:
                raise ValueError(
                    f"{name} and {names[0]} were calibrated with different {aspect}, so their scores cannot be "
                    f"compared: {front.settings[aspect]} against {given[0].settings[aspect]}."
                )
    ranked = sorted(zip(names, given, strict=True), key=lambda pair: pair[1].score.iloc[0])
    return FrontComparison(dict(ranked))


@dataclass(frozen=True, eq=False, repr=False)
class FrontComparison(Printed):
    """What `compare_fronts` returns. It prints its `verdict`, and every table lists the models from best to worst.

    Nothing here penalises a model for its parameters, or tests its fit: see `choose_model` for both.

    The solutions of a front are not independent draws, so the KS tests' p-values only describe.
    """

    fronts: dict[str, Front]

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """Each model's best score with its objectives, its front's size, and the front's hypervolume.

        The hypervolume is the share of a box that the front dominates. The box reaches 1 for KS distances, and
        otherwise a tenth past the worst solution of any front.
        """
        worst = pd.concat([front.objectives for front in self.fronts.values()]).max().to_numpy()
        box = np.ones(len(worst)) if self._first.score.name == "lambda" else np.where(worst > 0, 1.1 * worst, 1)
        volume = HV(ref_point=np.ones(len(box)))
        rows = {
            name: {front.score.name: front.score.iloc[0], **front.objectives.iloc[0]}
            | {"front_size": len(front), "hypervolume": volume(front.objectives.to_numpy() / box)}
            for name, front in self.fronts.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    @cached_property
    def noise(self) -> pd.DataFrame:
        """The median and the 95th percentile of a perfect model's distances, and the Λ or the sum of each row."""
        noise = pd.concat([front.noise for front in self.fronts.values()]).groupby(level=0, sort=False).mean().T
        score = self.ranking.columns[0]
        noise.insert(0, score, lambda_values(noise) if score == "lambda" else noise.sum(axis=1, skipna=False))
        return noise

    @property
    def verdict(self) -> str:
        """Which model scores best, and which score no worse than sampling noise alone would make a perfect one."""
        scores, limit = self.ranking.iloc[:, 0], self.noise.iloc[:, 0]["95%"]
        best = f"{scores.index[0]} has the lowest {self._first.score_name}, {scores.iloc[0]:.3g}."
        if np.isnan(limit):
            return f"{best} The sampling noise of these data is not known, so a small lead may be chance."
        within, beyond = (scores.index[flags].tolist() for flags in (scores <= limit, scores > limit))
        noise = f"By sampling noise alone, a perfect model could score up to {limit:.3g}."
        if not within:
            return f"{best} {noise} Every model scores worse than that, so even the best differs from the data."
        distances = self._first.objectives.iloc[0]
        if missed := [in_words(name) for name in distances.index[distances > self.noise.loc["95%", distances.index]]]:
            best = f"{best[:-1]}, though it differs from the data in {joined(missed)} by more than sampling noise."
        if not within[1:]:
            return f"{best} {noise} No other model is within that."
        worse = f" {joined(beyond)} {'are' if beyond[1:] else 'is'} beyond it." if beyond else ""
        return f"{best} {noise} {joined(within)} are within that, so their order means little.{worse}"

    @cached_property
    def non_dominated(self) -> pd.DataFrame:
        """The share of each row's front that the column's front does not dominate."""
        points = {name: front.objectives.to_numpy() for name, front in self.fronts.items()}
        shares = {b: {a: 1 - dominated(points[a], points[b]).mean() for a in points if a != b} for b in points}
        return pd.DataFrame(shares, index=list(points))

    @cached_property
    def score_tests(self) -> pd.DataFrame:
        """For each pair, a KS test on their 30 lowest scores."""
        return self._tests(lambda front: front.score.iloc[:BEST])

    @cached_property
    def objective_tests(self) -> pd.DataFrame:
        """For each objective and pair, a KS test on its values over the two fronts."""
        names = self._first.objectives.columns
        tests = {name: self._tests(lambda front, name=name: front.objectives[name]) for name in names}
        return pd.concat(tests, names=["objective"])

    @property
    def _first(self) -> Front:
        """The best front. All of the others have its objectives and its kind of score."""
        return next(iter(self.fronts.values()))

    def _tests(self, values: Callable[..., Any]) -> pd.DataFrame:
        rows, names = [], list(self.fronts)
        for index, a in enumerate(names):
            for b in names[index + 1 :]:
                one, other = values(self.fronts[a]), values(self.fronts[b])
                test = ks_2samp(one, other)
                rows.append((a, b, test.statistic, test.pvalue, a if one.median() <= other.median() else b))
        return pd.DataFrame(rows, columns=["model", "other", "ks", "p_value", "lower"]).set_index(["model", "other"])

    def to_tree(self) -> xr.DataTree:
        """Groups are numbered, because a name may hold characters that a netCDF name may not."""
        groups = {f"front_{number}": front.to_tree() for number, front in enumerate(self.fronts.values())}
        return xr.DataTree(xr.Dataset(attrs={**stamp(KIND), "names": json.dumps(list(self.fronts))}), groups)

    @classmethod
    def from_tree(cls, tree: xr.DataTree) -> "FrontComparison":
        names = json.loads(tree.attrs["names"])
        return cls({name: Front.from_tree(tree.children[f"front_{number}"]) for number, name in enumerate(names)})

    def _blocks(self) -> Iterator[Block]:
        yield self.verdict
        yield from self._first.explanation()
        yield "Each model's best solution:"
        yield self.ranking
        if self.noise.notna().any(axis=None):
            yield "What sampling noise alone would give:"
            yield self.noise
        yield "The share of each row's front that the column's does not dominate:"
        yield self.non_dominated.round(2)
