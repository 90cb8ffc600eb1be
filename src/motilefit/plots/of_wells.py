"""Figures of an assay's wells."""

import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from tqdm.auto import tqdm

from ..data.assay import Assay
from ..data.assay_batch import AssayBatch
from ..inference.runner import Runner
from ..models.interface import ModelInterface
from ..running.progress import progress_bar
from ..running.threads import run_in_batches
from ..studies.predicting.fitted import Fitted, Source
from .layout import DATA, MODEL, as_text, band, panels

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
    observed: Assay,
    *,
    draws: int = 200,
    seed: int | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> Figure:
    """Each well's density across the scratch, against `draws` simulations of the fitted model.

    Each well has the rates that `studies.predict` would give it, and its title says which those are. The profile
    runs along the axis on which the well's first image is the less even. By default the seed is the posterior's.
    """
    if not isinstance(observed, Assay):
        raise TypeError(f"profiles needs an Assay from read_assay, but got {type(observed).__name__}.")
    fitted, lattice, each = Fitted(posterior, observed, model, draws, seed, "profiles"), observed.lattice, []
    # An assay in silico keeps its own seeding, and any cells outside its window.
    of_well = fitted.model_of_well if fitted.model.replicates_vary(observed) else fitted.part_of_whole
    with progress_bar("Predicting", show=progress) as bar:
        for number, (alone, source) in enumerate(fitted.wells(observed)):
            each.append((alone, source, _simulated(Runner(of_well(observed, number)), source, workers, bar)))
    figure, grid = panels(len(observed.wells), most_columns=3)
    for axes, (alone, source, predicted) in zip(grid, each, strict=True):
        (well,), (name,), (seen,) = alone.wells, alone.names, _profiles(alone.batch)
        axis = int(np.nanvar(seen[0], axis=1).argmax())
        lines, side = (lattice.rows, lattice.height) if axis == 0 else (lattice.columns, lattice.width)
        edges = _edges(lines) * side / lines
        x = (edges[1:] + edges[:-1]) / 2
        axes.plot(x, seen[0, axis, : len(x)], ":", color=DATA, label=f"{well.initial.time:g} h")
        for later, image in enumerate(well.snapshots[1:], 1):
            where = np.s_[..., later, axis, : len(x)]
            band(axes, x, predicted[where], seen[where], f"C{(later - 1) % 10}", f"{image.time:g} h")
        axes.set_title(f"{as_text(name)}, with {source.whose}", fontsize="medium")
        axes.set(xlabel=f"{'yx'[axis]} (µm)", ylim=(0, None))
        axes.legend(fontsize="small", frameon=False)
    figure.supylabel("share of sites filled", fontsize="medium")
    figure.suptitle("Data (dots) and the fitted model (bands: 90%)", fontsize="medium")
    return figure


def _simulated(runner: Runner, source: Source, workers: int | None, bar: tqdm) -> np.ndarray:
    theta, found = source.theta_for(runner.model), {}
    theta = theta[runner.model.possible(theta)]
    seeds = source.streams.seeds(len(theta))

    def job(part: slice) -> None:
        found[part.start] = np.concatenate([_profiles(batch) for batch in runner.batches(theta[part], seeds[part])])

    run_in_batches(job, len(theta), workers=runner.workers(workers), largest=runner.model.largest_batch, bar=bar)
    return np.concatenate([found[start] for start in sorted(found)])


def _edges(lines: int) -> np.ndarray:
    return np.linspace(0, lines, min(lines, _BINS) + 1).round().astype(int)


def _profiles(batch: AssayBatch) -> np.ndarray:
    """The share of sites filled, by (draw, image, axis, bin). A short side leaves its last bins NaN."""
    images = len(batch.starts) - 1
    image, result = np.repeat(np.arange(images), np.diff(batch.starts)), np.full((images, 2, _BINS), np.nan)
    for axis, lines in enumerate((batch.lattice.rows, batch.lattice.columns)):
        edges = _edges(lines)
        counts = np.bincount(image * lines + batch.cells[:, axis], minlength=images * lines).reshape(images, lines)
        area = np.diff(edges) * batch.lattice.sites / lines
        result[:, axis, : len(area)] = np.add.reduceat(counts, edges[:-1], axis=1) / area
    return result.reshape(len(batch), -1, 2, _BINS)
