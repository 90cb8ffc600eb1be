"""Figures of an assay's wells."""

import math
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from tqdm import tqdm

from ..data.assay import Assay
from ..data.assay_batch import AssayBatch
from ..data.curves.curves import Curves
from ..inference.runner import Runner
from ..models.interface import ModelInterface
from ..running.progress import progress_bar
from ..running.threads import run_in_batches
from ..studies.predicting.fitted import Fitted, Source
from ..studies.predicting.wound import find_wound
from .layout import DATA, MODEL, as_text, band, panels
from .of_curves import curves

_BINS, _MOST_COLUMNS = 20, 8


def wells(assay: Assay) -> Figure:
    """Every image's cells, with a column for each well and a row for each time, and the tracks so far.

    More than eight wells go on in further rows.
    """
    lattice, times = assay.lattice, max(len(well.snapshots) for well in assay.wells)
    blocks = math.ceil(len(assay.wells) / _MOST_COLUMNS)
    columns, tall = math.ceil(len(assay.wells) / blocks), float(np.clip(1.8 * lattice.height / lattice.width, 1, 4))
    width, height = 2 * columns + 0.9, (tall + 0.55) * times * blocks + 0.4
    # The margins are fixed, because the time that a constrained layout takes grows faster than its panels.
    figure = plt.figure(figsize=(width, height))
    edges = {"left": 0.85 / width, "right": 1 - 0.2 / width, "bottom": 0.6 / height, "top": 1 - 0.35 / height}
    grid = figure.add_gridspec(times * blocks, columns, wspace=0.12, hspace=0.55 / tall, **edges)
    for number, (name, well) in enumerate(zip(assay.names, assay.wells, strict=True)):
        block, column = divmod(number, columns)
        for row, image in enumerate(well.snapshots, block * times):
            axes = figure.add_subplot(grid[row, column])
            axes.plot(image.x, image.y, ".", color=MODEL, markersize=np.clip(200 / lattice.columns, 1, 6))
            shown = well.tracks.time <= image.time + 1e-9
            breaks = np.flatnonzero(np.diff(well.tracks.track[shown])) + 1
            paths = (np.insert(values[shown], breaks, np.nan) for values in (well.tracks.x, well.tracks.y))
            axes.plot(*paths, color="tab:orange", linewidth=0.8)
            axes.set(xlim=(0, lattice.width), ylim=(lattice.height, 0), aspect="equal")
            axes.set_title(f"{as_text(name)}, {image.time:g} h", fontsize="small")
            axes.tick_params(labelsize="small", labelleft=column == 0, labelbottom=image is well.snapshots[-1])
    figure.supxlabel("x (µm)", y=0.05 / height, fontsize="medium")
    figure.supylabel("y (µm)", x=0.05 / width, fontsize="medium")
    return figure


def profiles(
    posterior: Any,
    model: ModelInterface,
    observed: Assay | Curves,
    *,
    draws: int = 200,
    seed: int | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> Figure:
    """Each well's density across the scratch, against `draws` simulations of the fitted model.

    Each well has the rates that `studies.predict` would give it, and its title says which those are. The profile
    runs along x or y or, for a round or slanted wound, by distance from its edge. By default the seed is the
    posterior's.
    """
    if isinstance(observed, Curves):
        measure = next(iter(observed.profiles), None)
        return curves(
            posterior, observed, measure, model=model, draws=draws, seed=seed, workers=workers, progress=progress
        )
    if not isinstance(observed, Assay):
        raise TypeError(f"profiles needs an Assay or Curves, but got {type(observed).__name__}.")
    fitted, each = Fitted(posterior, observed, model, draws, seed, "profiles"), []
    # An assay in silico keeps its own seeding, and any cells outside its window.
    of_well = fitted.model_of_well if fitted.model.replicates_vary(observed) else fitted.part_of_whole
    with progress_bar("Predicting", fitted.cost(observed), show=progress) as bar:
        for number, (alone, source) in enumerate(fitted.wells(observed)):
            own = fitted.resumed(of_well(observed, number), alone, source, alone.batch.schedule.image_times[0])
            bins = _bins_for(alone.batch)
            each.append((alone, source, bins, _simulated(Runner(own), source, bins, workers, bar)))
    figure, grid = panels(len(observed.wells), most_columns=3)
    for axes, (alone, source, bins, predicted) in zip(grid, each, strict=True):
        (well,), (name,), (seen,) = alone.wells, alone.names, bins.filled(alone.batch)
        axes.plot(bins.middles, seen[0], ":", color=DATA, label=f"{well.initial.time:g} h")
        for later, image in enumerate(well.snapshots[1:], 1):
            band(axes, bins.middles, predicted[:, later], seen[later], f"C{(later - 1) % 10}", f"{image.time:g} h")
        axes.set_title(f"{as_text(name)}, with {source.whose}", fontsize="medium")
        axes.set(xlabel=f"{bins.label} (µm)", ylim=(0, None))
        axes.legend(fontsize="small", frameon=False)
    figure.supylabel("share of sites filled", fontsize="medium")
    figure.suptitle("Data (dots) and the fitted model (bands: 90%)", fontsize="medium")
    return figure


class _Bins(NamedTuple):
    label: str
    of_site: np.ndarray  # (rows, columns)
    middles: np.ndarray

    def filled(self, batch: AssayBatch) -> np.ndarray:
        """The share of sites filled, by (draw, image, bin)."""
        images, bins = len(batch.starts) - 1, len(self.middles)
        image = np.repeat(np.arange(images), np.diff(batch.starts))
        counts = np.bincount(image * bins + self.of_site[tuple(batch.cells.T)], minlength=images * bins)
        return counts.reshape(len(batch), -1, bins) / np.bincount(self.of_site.ravel())


def _bins_for(batch: AssayBatch) -> _Bins:
    """Without a wound of another shape, they run along the axis on which the first image is the less even."""
    lattice, wound = batch.lattice, find_wound(batch)
    if wound is not None and not wound.is_straight:
        return _binned("distance into the wound", wound.distance_inside(), lattice.spacing)
    rows, columns = np.indices((lattice.rows, lattice.columns)) + 0.5
    axes = _binned("y", rows, lattice.height / lattice.rows), _binned("x", columns, lattice.width / lattice.columns)
    return max(axes, key=lambda bins: bins.filled(batch)[0, 0].var())


def _binned(label: str, position: np.ndarray, microns: float) -> _Bins:
    """Bins of whole sites, from each site's position in sites."""
    line = np.floor(position - np.floor(position.min())).astype(int)
    lines = line.max() + 1
    edges = np.linspace(0, lines, min(lines, _BINS) + 1).round()
    of_site = np.unique(np.searchsorted(edges, line, "right"), return_inverse=True)[1].reshape(line.shape)
    return _Bins(
        label, of_site, microns * np.bincount(of_site.ravel(), position.ravel()) / np.bincount(of_site.ravel())
    )


def _simulated(runner: Runner, source: Source, bins: _Bins, workers: int | None, bar: tqdm) -> np.ndarray:
    theta, found = source.theta_for(runner.model), {}
    theta = theta[runner.model.possible(theta)]
    seeds = source.streams.seeds(len(theta))

    def job(part: slice) -> None:
        found[part.start] = np.concatenate([bins.filled(batch) for batch in runner.batches(theta[part], seeds[part])])

    run_in_batches(job, len(theta), workers=runner.workers(workers), largest=runner.model.largest_batch, bar=bar)
    return np.concatenate([found[start] for start in sorted(found)])
