"""Do cells differ from each other, or do short tracks only make it look so?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from tqdm import tqdm

from ..._checks import whole_number
from ..._printing import Block, Printed
from ...data.tracks import Tracks
from ...results.labels import ModelCard, provenance
from ...results.origin import extent_of
from ...running.progress import progress_bar
from ...running.seeds import Streams
from ...running.storage import stamp
from ...running.threads import count_workers, run_in_batches
from ...stats.ks import ks_distance
from ...stats.measures.profile import displaced
from ...stats.steps import steps_of
from .homogeneous import between_track_share, simulate_shares
from .track_groups import FAMILIES, Groups

KIND = "heterogeneity"
_MEASURES = list(FAMILIES)
_FEWEST_TRACKS = 5


def heterogeneity(
    tracks: Tracks,
    *,
    simulations: int = 199,
    fits: int = 5,
    datasets: int = 100,
    cell_diameter: float = 0,
    seed: int | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> "Heterogeneity":
    """Test whether cells have their own speeds and turn speeds.

    The p-value compares the tracks with those of identical cells that are filmed in the same way, and that have the
    same steps and the same memory of them, whether that comes from pauses, drift, jitter or a smooth velocity. The
    comparison of distributions by Read et al. (2016) is made as well.

    Parameters
    ----------
    simulations : int
        Data sets of identical cells. The smallest possible p-value is about 2 / (simulations + 1).
    fits, datasets : int
        How many times each of the paper's distributions is fitted, and how many data sets each fit makes. With
        ``fits=0`` that comparison is left out.
    cell_diameter : float
        In µm, if the identical cells are to collide. The recorded steps already show what collisions did.
    seed, workers, progress
        As for `fit`.

    References
    ----------
    Read, Bailey, Timmis & Chtanova (2016), PLoS Computational Biology 12, e1005082.

    Examples
    --------
    >>> import motilefit as mf
    >>> result = heterogeneity(mf.read_tracks("spots.csv"), seed=1)  # doctest: +SKIP
    >>> result.p_value, result.tests  # doctest: +SKIP
    """
    batch, streams, threads = displaced(tracks, 0), Streams.from_seed(seed), count_workers(workers)
    settings = {
        "simulations": whole_number(simulations, "simulations", least=39),
        "fits": whole_number(fits, "fits", least=0),
        "datasets": whole_number(datasets, "datasets"),
        "cell_diameter": cell_diameter,
        "observed": [extent_of(tracks)],
    }
    with progress_bar("Heterogeneity", simulations + 6 * fits * datasets, show=progress) as bar:
        usable = (np.diff(steps_of(batch).turn_starts) > 1).sum()
        observed = between_track_share(batch)[0]
        if usable < _FEWEST_TRACKS + len(tracks.movies) or np.isnan(observed).all():
            raise ValueError(
                f"Comparing cells needs at least {_FEWEST_TRACKS + len(tracks.movies)} tracks with two or more turns, "
                f"and speeds that vary. There are {usable} such tracks."
            )
        null = simulate_shares(tracks, simulations, cell_diameter, streams.child("identical"), workers=threads, bar=bar)
        data = _compare_distributions(tracks, fits, datasets, streams, threads, bar) if fits else xr.Dataset()
    data = data.assign(share=("measure", observed), share_if_identical=(("simulation", "measure"), null))
    attrs = provenance(ModelCard("identical cells", (), {}, {}, tracks.design(), {}), streams.seed, settings)
    return Heterogeneity(data.assign_coords(measure=_MEASURES).assign_attrs(stamp(KIND) | attrs, correction="Sidak"))


def _compare_distributions(
    tracks: Tracks, fits: int, datasets: int, streams: Streams, workers: int, bar: tqdm
) -> xr.Dataset:
    steps = steps_of(tracks.batch)
    groups = {
        "speed": Groups(steps.speed, steps.speed_starts, None),
        "turn_speed": Groups(steps.turn, steps.turn_starts, 180 / tracks.batch.track_interval),
    }
    names = list(dict.fromkeys(name for families in FAMILIES.values() for name in families))
    jobs = [(measure, name, fit) for measure in _MEASURES for name in FAMILIES[measure] for fit in range(fits)]
    shape, shares = (len(_MEASURES), len(names), fits), np.linspace(0, 1, 101)
    pooled, by_track, examples = (np.full(shape + extra, np.nan) for extra in ((), (datasets,), shares.shape))

    def job(part: slice) -> None:
        for measure, name, fit in jobs[part]:
            own, family = groups[measure], FAMILIES[measure][name]
            generator = streams.child(measure, name, fit).generator()
            where = _MEASURES.index(measure), names.index(name), fit
            parameters, pooled[where] = own.fit(family, generator)
            simulated = [own.simulated_medians(family, parameters, generator) for _ in range(datasets)]
            by_track[where] = [ks_distance(values, own.medians) for values in simulated]
            examples[where] = np.quantile(simulated, shares)
            bar.update(datasets)

    run_in_batches(job, len(jobs), workers=workers, largest=1)
    dims = ("measure", "distribution", "fit")
    variables = {
        "pooled_ks": (dims, pooled),
        "median_ks": ((*dims, "dataset"), by_track),
        "fitted_medians": ((*dims, "quantile"), examples),
        "observed_medians": (("measure", "quantile"), [np.quantile(groups[m].medians, shares) for m in _MEASURES]),
    }
    return xr.Dataset(variables, {"distribution": names, "quantile": shares})


@dataclass(frozen=True, eq=False, repr=False)
class Heterogeneity(Printed):
    """What `heterogeneity` returns. `data` holds every simulated share and KS distance."""

    data: xr.Dataset

    @property
    def tests(self) -> pd.DataFrame:
        """For each measure, the `share` of its variance between tracks, that of identical cells, and a `p_value`."""
        observed, null = self.data["share"], self.data["share_if_identical"]
        # A simulation with no share counts against the data, which errs on the side of no difference.
        p_values = (1 + (~(null < observed)).sum("simulation")) / (1 + null.sizes["simulation"])
        columns = {"share": observed, "if_identical": null.median("simulation"), "p_value": p_values}
        return pd.DataFrame({name: values.to_series() for name, values in columns.items()})

    @property
    def p_value(self) -> float:
        """That the cells are identical in both measures, allowing for the two tests."""
        least = float(self.tests["p_value"].min())
        # Šidák's correction keeps p uniform. Results stored before it was used keep the p-value that they gave.
        return 1 - (1 - least) ** 2 if self.data.attrs.get("correction") == "Sidak" else min(1.0, 2 * least)

    @property
    def distributions(self) -> pd.DataFrame:
        """The paper's comparison: each distribution's KS distances from pooled values and tracks' medians."""
        if "median_ks" not in self.data:
            return pd.DataFrame(columns=["pooled_ks", "median_ks"])
        table = self.data[["pooled_ks", "median_ks"]].to_dataframe(["measure", "distribution", "fit", "dataset"])
        return table.dropna().groupby(["measure", "distribution"]).median().sort_values(["measure", "median_ks"])

    def _blocks(self) -> Iterator[Block]:
        verdict = "Cells differ" if self.p_value <= 0.05 else "There is no evidence that cells differ"
        yield f"{verdict} (p = {self.p_value:.2g})."
        yield "The share of the variance that lies between tracks, in the data and if the cells were identical:"
        yield self.tests
        if len(self.distributions):
            yield "The KS distance of each fitted distribution from the pooled values, and from the tracks' medians:"
            yield self.distributions

    def to_tree(self) -> xr.DataTree:
        return xr.DataTree(self.data)

    @classmethod
    def from_tree(cls, tree: Any) -> "Heterogeneity":
        return cls(tree.to_dataset())
