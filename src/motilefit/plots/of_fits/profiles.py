"""The density of cells across a scratch, against the fitted model."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from tqdm import tqdm

from ...data.assay import Assay
from ...data.assay_batch import AssayBatch
from ...data.curves.curves import Curves
from ...inference.runner import Runner
from ...models.interface import ModelInterface
from ...running.progress import progress_bar
from ...studies.predicting.fitted import Fitted, Source
from ...studies.predicting.wound import find_wound
from ..drawing.colours import DATA, colours_of_times
from ..drawing.marks import line, prediction, prediction_entries, shade
from ..drawing.sheet import open_sheet
from .curves import curves

_BINS = 20


def profiles(
    posterior: Any,
    model: ModelInterface,
    observed: Assay | Curves,
    *,
    draws: int = 200,
    seed: int | None = None,
    workers: int | None = None,
    progress: bool = True,
    ax: Any = None,
) -> Figure:
    """Each well's density across the scratch, against `draws` simulations of the fitted model.

    Each well has the rates that `studies.predict` would give it, and its title says which those are. The profile
    runs along x or y or, for a round or slanted wound, by distance from its edge.

    Parameters
    ----------
    seed, workers, progress
        As for `studies.predict`. By default the seed is the posterior's.
    ax : Axes, optional
        One for each well.

    Examples
    --------
    ::

        posterior = mf.fit(model, observed, seed=1)
        mf.plots.profiles(posterior, model, observed).savefig("profiles.pdf")
    """
    if isinstance(observed, Curves):
        options: dict[str, Any] = {"draws": draws, "seed": seed, "workers": workers, "progress": progress, "ax": ax}
        return curves(posterior, observed, next(iter(observed.profiles), None), model=model, **options)
    if not isinstance(observed, Assay):
        raise TypeError(f"profiles needs an Assay or Curves, but got {type(observed).__name__}.")
    fitted, count = Fitted(posterior, observed, model, draws, seed, "profiles"), len(observed.wells)
    # An assay in silico keeps its own seeding, and any cells outside its window.
    of_well = fitted.model_of_well if fitted.model.replicates_vary(observed) else fitted.part_of_whole
    colours = colours_of_times(image.time for well in observed.wells for image in well.snapshots[1:])
    size, along = (2.4, 1.9) if count <= 12 else (1.2, 1.2), []
    with (
        open_sheet(count, ax, size=size) as sheet,
        progress_bar("Predicting", fitted.cost(observed), show=progress) as bar,
    ):
        for number, (axes, (alone, source)) in enumerate(zip(sheet.panels, fitted.wells(observed), strict=True)):
            own = fitted.resumed(of_well(observed, number), alone, source, alone.batch.schedule.image_times[0])
            bins = _bins_for(alone.batch)
            predicted = _simulated(Runner(own), source, bins, workers, bar)
            (well,), (name,), (seen,) = alone.wells, alone.names, bins.filled(alone.batch)
            axes.plot(bins.middles, seen[0], ":", color=DATA)
            for later, image in enumerate(well.snapshots[1:], 1):
                prediction(axes, bins.middles, predicted[:, later], seen[later], colours[image.time])
            axes.set_ylim(bottom=0)
            sheet.label(axes, title=f"{name}, with {source.whose}")
            along.append(f"{bins.label} (µm)")
        sheet.label_alike(along[0], "share of sites filled", same="y")
        if len(set(along)) > 1:
            for axes, label in zip(sheet.panels, along, strict=True):
                sheet.label(axes, label)
        times = (shade(f"{time:g} h", colour, 1) for time, colour in colours.items())
        sheet.explain(line("first image", DATA, ":"), *times, *prediction_entries())
    return sheet.figure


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
    strip = np.floor(position - np.floor(position.min())).astype(int)
    strips = strip.max() + 1
    edges = np.linspace(0, strips, min(strips, _BINS) + 1).round()
    of_site = np.unique(np.searchsorted(edges, strip, "right"), return_inverse=True)[1].reshape(strip.shape)
    return _Bins(
        label, of_site, microns * np.bincount(of_site.ravel(), position.ravel()) / np.bincount(of_site.ravel())
    )


def _simulated(runner: Runner, source: Source, bins: _Bins, workers: int | None, bar: tqdm) -> np.ndarray:
    def filled(batches: list[Any]) -> np.ndarray:
        return np.concatenate([bins.filled(batch) for batch in batches])

    theta = source.theta_for(runner.model)
    theta = theta[runner.model.possible(theta)]
    return runner.measure(filled, theta, source.streams.seeds(len(theta)), workers, bar)
