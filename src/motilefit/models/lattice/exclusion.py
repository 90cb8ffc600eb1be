"""The lattice exclusion process of Parker, Simpson & Baker (2018)."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self, overload

import numpy as np

from ..._checks import number_from_zero
from ...data.assay import Assay, fingerprint
from ...data.assay_batch import AssayBatch, Schedule
from ...data.curves.curves import Curves
from ...data.lattice import Lattice
from ...data.units import Duration, to_hours
from ..compiled import CompiledModel
from ..interface import Rate
from ..mean_field.model import MeanFieldProcess
from ..parts.for_wells import WELL_PART_NAMES, WELL_PARTS, Death, Lag
from ..parts.hooks import WELL_HOOKS
from ..ranges import Range, Ranges
from . import timing
from .batches import simulate_assays
from .inspection.counts import counting_error_of, counts_fall, net_rates
from .inspection.persistence import are_persistent
from .microscope import miscounted
from .plan import Window
from .setup import Setup, in_silico, mirroring

# Real cells do not pack as lattice cells do, so on real wells the statistics of neighbours would report on
# the lattice and not on the rates. In silico the model is the truth, and all of them inform.
_COARSE = ("cell_count", "invasion_depth", "profile_decay")
_ROBUST = ("cell_count", "aligned_invasion_depth", "wound_filling", "log_sheet_density")  # real stages slip
_FINE = (
    *("largest_cluster_4", "largest_cluster_8", "binning_variance_2", "binning_variance_4"),
    *("binning_variance_8", "gyration", "pair_counts", "pair_correlation"),
    *("row_pair_counts", "row_pair_correlation"),
)
_MOST_COUNTING_ERROR = 0.3
_FASTEST_DIVISION = 0.1  # 1/h, a doubling time of 7 h
_BATCH_BYTES = 16_000_000
_PROBABILITIES = ("p_move", "p_divide")
_PAPER_TOPS = (timing.PAPER_P_MOVE, timing.PAPER_P_DIVIDE)
#: A default prior widens no further than this diffusivity and this proliferation rate, which no cells come near.
_HIGHEST_RATES = {"diffusivity": 128_000.0, "proliferation_rate": 3.84}


class ExclusionProcess(CompiledModel):
    """Cells that move and divide on a square lattice, at most one on a site.

    A step that starts with n cells picks one of them at random, n times over. The picked cell tries to move
    with probability `p_move`, or to divide with probability `p_divide`, towards one of its four neighbours.
    The try fails if that site is taken or off the lattice. A daughter can be picked from the next step on.
    With spacing Δ and step τ, `diffusivity` = `p_move` Δ² / (4τ) and `proliferation_rate` = `p_divide` / τ.

    With no options this is the paper's scratch assay. For real wells use `like`.

    Parameters
    ----------
    rows, columns : int
        The size of the lattice. Rows are counted along y.
    cell_diameter : float
        The spacing Δ, in µm.
    window : ((int, int), (int, int)), optional
        The rows and the columns that are imaged, each as (start, stop). By default, all.
    replicates : int, default 10
    cells : int, default 24
        How many cells are seeded at random in each replicate.
    seeded_rows : int, default 6
        Seed only this many of the first rows.
    seeding : (rows, columns) array of bool, optional
        Seed only these sites, in place of `seeded_rows`.
    initial_sites : list of (cells, 2) arrays, optional
        The (row, column) of each replicate's cells, in place of random seeding.
    step : time
        The step τ.
    duration : time, default "12 h"
        When the last image is taken.
    times : list of times, optional
        When other images are taken. Without `duration`, the last of them ends the assay.
    tracked_cells : int
        How many of the initial cells in view are tracked in each replicate.
    track_interval : time, default 8 steps

    Examples
    --------
    >>> model = ExclusionProcess(times=["6 h", "12 h"], replicates=3)
    >>> assay = model.simulate({"p_move": 0.25, "p_divide": 0.0025}, seed=1)
    >>> [image.time for image in assay.wells[0].snapshots]
    [0.0, 6.0, 12.0]
    """

    _setup: Setup
    _mirrored: Assay | None
    _step_was_chosen: bool
    _counting_error = 0.0
    _widening = 4.0
    _hooks = WELL_HOOKS
    usual_parts = WELL_PART_NAMES
    requirement = (
        "p_move and p_divide are probabilities, so each must be at least 0 and their sum at most 1 "
        "(faster cells need a shorter step)"
    )

    def __init__(
        self,
        *,
        rows: int = 24,
        columns: int = 32,
        cell_diameter: float = 18.75,
        window: Window | None = None,
        replicates: int | None = None,
        cells: int | None = None,
        seeded_rows: int | None = None,
        seeding: Any = None,
        initial_sites: Sequence[Any] | None = None,
        step: Duration = "2.5 min",
        duration: Duration | None = None,
        times: Sequence[Duration] | None = None,
        tracked_cells: int = 5,
        track_interval: Duration | None = None,
    ) -> None:
        options = {name: value for name, value in locals().items() if name != "self"}
        self._start(in_silico(**options), None, _PAPER_TOPS, step_was_chosen=True)

    @overload
    @classmethod
    def like(cls, observed: Assay, *, step: Duration | None = None, counting_error: float | None = None) -> Self: ...

    @overload
    @classmethod
    def like(cls, observed: Curves) -> MeanFieldProcess: ...

    @classmethod
    def like(
        cls, observed: Assay | Curves, *, step: Duration | None = None, counting_error: float | None = None
    ) -> Self | MeanFieldProcess:
        """The model of the user's own wells.

        Each replicate starts from its well's first image and is imaged at that well's times. Each track
        follows the cell nearest to the start of an observed track, and is recorded at that track's times.
        If counts fall, the model has `parts.Death`. Its default statistics are blind to a stage that slips.

        `Curves` show no single cells, and get the same model in its mean-field limit, a `MeanFieldProcess`.

        Parameters
        ----------
        step : time, optional
            By default the step is short enough for the prior to reach 2,000 µm²/h and 0.24/h, and a fit
            widens that prior, and shortens the step, if the data need it. With a step of your own it does not.
        counting_error : float, optional
            The relative SD of an image's count of cells, which simulated images are given too. By default it is
            estimated from the scatter between wells, up to 0.05, and a real well that has no replicate gets 0.05.
        """
        if isinstance(observed, Curves):
            if step is not None or counting_error is not None:
                raise ValueError(
                    "A model of curves runs in continuous time and learns its errors from the data. Leave out step= "
                    "and counting_error=."
                )
            return MeanFieldProcess.like(observed)
        schedule, model = _schedule_of(observed), cls.__new__(cls)
        error = counting_error_of(observed) if counting_error is None else counting_error
        if number_from_zero(error, "counting_error") > _MOST_COUNTING_ERROR:
            raise ValueError(f"counting_error is {error}, but it must be a share of at most {_MOST_COUNTING_ERROR}.")
        if step is None:
            hours = timing.step_for(schedule, timing.longest_step(observed.lattice.spacing))
            tops = timing.default_tops(observed.lattice.spacing, hours)
        else:
            hours, tops = to_hours(step, "step"), _PAPER_TOPS
            timing.require_whole_steps(timing.image_delays(schedule), hours, "The time between images")
        model._start(mirroring(observed, hours), observed, tops, step_was_chosen=step is not None)
        model = model._changed(_counting_error=float(error))
        return model._with_death(*net_rates(observed)) if counts_fall(observed) else model

    def _with_death(self, fall: float, rise: float) -> Self:
        """Faster division and faster death give the same counts, so the prior is all that limits the two together."""
        model, division = self.adding(Death()), max(_FASTEST_DIVISION, 2 * rise)
        tops = {
            "p_divide": min(division * self.step_hours, self.bounds["p_divide"][1]),
            "death_rate": 1.2 * (fall + division),
        }
        bounds = {name: (model.bounds[name][0], top) for name, top in tops.items() if name not in self._chosen}
        return model._changed(bounds=Ranges({**model.bounds, **bounds}), _assumed_death=True)

    def _start(self, setup: Setup, mirrored: Assay | None, tops: Sequence[float], *, step_was_chosen: bool) -> None:
        self.__dict__.update(_setup=setup, _mirrored=mirrored, _step_was_chosen=step_was_chosen)
        self._set_bounds({name: (0.0, top) for name, top in zip(_PROBABILITIES, tops, strict=True)}, {})

    def for_data(self, observed: Assay) -> Self:
        """The same cells, with the same prior in µm and hours, in other wells.

        The step stays too, unless the new times are not whole numbers of it or smaller sites need a shorter one.
        """
        return self._moved_from(self.lattice.spacing, self.step_hours, observed)

    def _moved_from(self, spacing: float, step: float, observed: Assay) -> Self:
        """Mirror `observed`, given the spacing and the step that `bounds` refer to."""
        schedule, top = _schedule_of(observed), self.bounds["p_move"][1]
        longest = step * min(1, max(timing.PAPER_P_MOVE / top, 1) * (observed.lattice.spacing / spacing) ** 2)
        stays = longest == step and timing.suits(step, schedule, tracks=not self._step_was_chosen)
        return self._at_step(step if stays else timing.step_for(schedule, longest), observed, spacing, step)

    def _at_step(self, step: float, observed: Assay, old_spacing: float, old_step: float) -> Self:
        bounds, shorter = dict(self.__dict__["bounds"]), step / old_step
        factors = shorter * (old_spacing / observed.lattice.spacing) ** 2, shorter
        for name, factor in zip(_PROBABILITIES, factors, strict=True):
            bounds[name] = (bounds[name][0] * factor, bounds[name][1] * factor)
        return self._changed(_setup=mirroring(observed, step), _mirrored=observed, bounds=Ranges(bounds))

    def widened(self, edges: Collection[tuple[str, str]]) -> Self | None:
        """The model with a default prior that reaches four times as far at these edges, or None if it cannot.

        The step is divided by a whole number, so that the probabilities stay as small as they were.
        """
        wider = super().widened(edges)
        if wider is None or self._mirrored is None:
            return wider
        tops = zip(_PROBABILITIES, _PAPER_TOPS, strict=True)
        excess = max(wider.bounds[name][1] / max(top, self.bounds[name][1]) for name, top in tops)
        step = self.step_hours / math.ceil(excess - 1e-9)
        if timing.span(self._setup.schedule) / step > timing.MOST_STEPS:
            return None
        return wider._at_step(step, self._mirrored, self.lattice.spacing, self.step_hours)

    def _widest(self, name: str) -> Range:
        # With death, division would widen without end, since the two can make up for each other.
        if self._step_was_chosen or (name == "p_divide" and "death_rate" in self.bounds):
            return self.bounds[name]
        highest = {self.rates[rate].parameter: top / self.rates[rate].factor for rate, top in _HIGHEST_RATES.items()}
        low, high = self.bounds[name]
        return low, high if math.isclose(high, highest[name]) else highest[name]

    @classmethod
    def _restored(cls, settings: Mapping[str, Any], data: Any) -> Self:
        _schedule_of(data)
        spacing, step = settings["lattice spacing (µm)"], settings["step (h)"]
        spacing = data.lattice.spacing if spacing == round(data.lattice.spacing, 6) else spacing
        # Format 1 recorded neither the bounds nor who chose the step. A step that `like` could have chosen counts
        # as its choice.
        default = "first images" in settings and step <= timing.longest_step(spacing) * (1 + 1e-6)
        tops = timing.default_tops(spacing, step) if default else _PAPER_TOPS
        bounds = settings.get("bounds", {name: (0.0, top) for name, top in zip(_PROBABILITIES, tops, strict=True)})
        model = cls.__new__(cls)
        model.__dict__.update(
            bounds=Ranges(bounds), _chosen=frozenset(), _step_was_chosen=settings.get("step was chosen", not default)
        )
        return model._changed(_counting_error=settings.get("counting error", 0.0))._moved_from(spacing, step, data)

    def _kernel_parameters(self) -> Collection[str]:
        return _PROBABILITIES

    def parts_to_try(self, data: Any) -> Sequence[Any]:
        """The built-in parts for wells. Two are left out where the data could not tell them from slower rates.

        Those are a lag, if there is only one later image, and death, unless counts fall.
        """
        schedule, present = _schedule_of(data), self._part_parameters()
        can_show = {Lag: len(schedule.later_times[0]) > 1, Death: counts_fall(data)}
        kinds = [kind for kind in WELL_PARTS if can_show.get(kind, True)]
        return [kind() for kind in kinds if not any(name in present for name in kind.parameters)]

    def replicates_vary(self, data: Any) -> bool:
        """Real wells differ, and the replicates of an assay in silico do not."""
        return self._mirrored is not None

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_") or hasattr(ExclusionProcess, name) or type(self) is ExclusionProcess:
            raise AttributeError(f"A model cannot be changed. Make a new one to set {name}.")
        super().__setattr__(name, value)

    @property
    def lattice(self) -> Lattice:
        """The sites in view."""
        return self._setup.lattice

    @property
    def step_hours(self) -> float:
        return self._setup.step

    @property
    def rates(self) -> Mapping[str, Rate]:  # type: ignore[override]
        return {
            "diffusivity": Rate("p_move", self.lattice.spacing**2 / (4 * self.step_hours), "µm²/h"),
            "proliferation_rate": Rate("p_divide", 1 / self.step_hours, "1/h"),
        }

    @property
    def statistics(self) -> Sequence[Any]:  # type: ignore[override]
        return self._with_statistics(self._own_statistics())

    def _own_statistics(self) -> Sequence[str]:
        tracked = len(self._setup.schedule.point_time) > 0
        if self._mirrored is not None:
            return _ROBUST + ("track_spreading" if are_persistent(self._mirrored) else "robust_displacement",) * tracked
        return _COARSE + _FINE + ("displacement", "tortuosity") * tracked

    @property
    def largest_batch(self) -> int:
        """How many draws `simulate_batch` can be given while its arrays stay small."""
        schedule = self._setup.schedule
        sites = schedule.well_images[-1] * (self._setup.plan.capacity if self._parts else self.lattice.sites) + len(
            schedule.point_time
        )
        return max(1, _BATCH_BYTES // (4 * int(sites)))

    def possible(self, theta: np.ndarray) -> np.ndarray:
        chances = self._columns(theta, _PROBABILITIES)
        return super().possible(theta) & (chances >= 0).all(axis=1) & (chances.sum(axis=1) <= 1 + 1e-12)

    def design(self) -> dict[str, Any]:
        return dict(self._setup.design)

    def settings(self) -> dict[str, Any]:
        plan = self._setup.plan
        seeding = fingerprint([plan.pools, plan.well_cells, plan.seen_as, plan.track_anchor])
        step = {"step (h)": self.step_hours, "step was chosen": self._step_was_chosen}
        microscope = {"counting error": self._counting_error} if self._counting_error else {}
        return {**super().settings(), **step, **microscope, "seeding and window": seeding}

    def simulate(self, parameters: Mapping[str, float], *, seed: int | None = None, progress: bool = True) -> Assay:
        """One assay, at `p_move` and `p_divide` or at `diffusivity` and `proliferation_rate`."""
        return Assay.from_batch(self._one_batch(parameters, seed, progress), self._setup.names)

    def simulate_batch(self, theta: np.ndarray, seeds: np.ndarray) -> AssayBatch:
        """One assay for each row of parameters and each random 64-bit seed."""
        theta, seeds = self.checked_batch(theta, seeds)
        chances, calls = self._columns(theta, _PROBABILITIES), {hook: self._calls(hook) for hook in WELL_HOOKS}
        with self._naming_parts():
            batch = simulate_assays(self._setup, chances, calls, self._values(theta), seeds)
        return miscounted(batch, self._counting_error, seeds) if self._counting_error else batch

    def __repr__(self) -> str:
        schedule, lattice = self._setup.schedule, self.lattice
        return (
            f"<{self.model_name()}: {schedule.wells} × ({lattice.rows} rows × {lattice.columns} columns of "
            f"{lattice.spacing:.4g} µm), to {schedule.later_times[0][-1]:g} h in steps of "
            f"{self.step_hours * 60:.3g} min, {schedule.well_tracks[-1]} tracks>"
        )


def _schedule_of(observed: Any) -> Schedule:
    if not isinstance(observed, Assay):
        raise TypeError(f"ExclusionProcess mirrors an Assay from read_assay, but got {type(observed).__name__}.")
    return observed.batch.schedule
