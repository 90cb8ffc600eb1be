"""The model of curves."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...data.curves.batch import CurveBatch, design_of
from ...data.curves.curves import Curves
from ...data.curves.optics import Optics
from ...data.curves.scales import KINDS
from ..compiled import CompiledModel
from ..interface import Likelihood
from ..parts.for_wells import WELL_PART_NAMES, WELL_PARTS, Death
from ..parts.hooks import WELL_HOOKS
from ..ranges import Range, Ranges
from . import parameters as known
from .closure import SHOWN_BY, closure_speeds
from .solver import solve
from .views import Draws, Solve
from .well import WellModel

_BATCH_BYTES = 16_000_000
_STREAMS_A_WELL = 8


class MeanFieldProcess(CompiledModel):
    """The cells of `ExclusionProcess` as curves show them. Make one with ``ExclusionProcess.like(curves)``.

    Cells spread with `diffusivity`, divide at `proliferation_rate` until they are confluent, and take any part that
    only sets rates. Their density follows the lattice's mean-field limit. Each well starts from its own first values.
    A fit also reports `closure_speed`, and `death_rate` if the curves fall or have a marker of death. Without a
    marker they seldom tell death from slower division, so it reports `daily_growth` too: the factor by which uncrowded
    cells multiply in a day, exp(24 h × (`proliferation_rate` − `death_rate`)).

    The other parameters are a nuisance, which a fit allows for and `summary` leaves out. A model has only those that
    its curves need, and `fixing` takes any that you know.

    ===================== ===========================================================================================
    ``edge_density``      The density at which the software sees the wound's edge, as a share of the first monolayer's
    ``edge_softness``     How gradually a place goes from open to covered about that density, from 0 to 1
    ``monolayer_density`` The first density beside the wound, as a share of a confluent layer's
    ``seeding_density``   The same for an unscratched well
    ``starting_width``    The wound's first width, in µm
    ``wound_share``       The share of the image that the wound takes at first
    ``<kind>_noise``      The SD of one reading's error, as a share of the first width, of 100% or of the amount
    ``<kind>_misfit``     The SD of how far a curve strays from the model's for a while, on the same scale
    ===================== ===========================================================================================

    Examples
    --------
    >>> import motilefit as mf
    >>> curves = mf.read_curves("plate.txt", layout="plate.PlateMap", cell_diameter=20)  # doctest: +SKIP
    >>> posterior = mf.fit(MeanFieldProcess.like(curves), curves, seed=1)  # doctest: +SKIP
    """

    _curves: Curves
    _wells: tuple[WellModel, ...]
    _optics: Optics
    #: For each kind of curve, the last time in the curves that the model was made from.
    _seen_until: Mapping[str, float]
    _hooks = {"set_rates": WELL_HOOKS["set_rates"]}
    usual_parts = WELL_PART_NAMES
    requirement = "rates and sizes of error must be at least 0, and shares between 0 and 1"

    def __init__(self, observed: Curves) -> None:
        self.__dict__.update(_mirroring(observed, _fitting_diameter(_checked(observed))))
        shortest_first = sorted(self._wells, key=lambda well: well.well.time[-1])
        seen_until = {kind: float(well.well.time[-1]) for well in shortest_first for kind in well.kinds}
        self._start({name: known.ALL[name].default for name in known.needed_by(self._wells)}, seen_until)

    def _start(self, bounds: Mapping[str, Range], seen_until: Mapping[str, float]) -> None:
        units = {name: entry.units for name, entry in known.ALL.items() if name in bounds and entry.units}
        self.__dict__.update(bounds=Ranges(bounds), _chosen=frozenset(), units=units, _seen_until=seen_until)

    @classmethod
    def like(cls, observed: Curves) -> Self:
        """The model of the user's own curves. It has `parts.Death` if they have a marker of death, or if they fall."""
        model = cls(observed)
        fall = known.fastest_fall(model._wells)
        if not fall and not any("dead" in well.kinds for well in model._wells):
            return model
        model = model.adding(Death())
        if fall:  # death must be able to outrun any division by that much
            top = fall + model.bounds["proliferation_rate"][1]
            model = model._changed(bounds=Ranges({**model.bounds, "death_rate": (0, top)}))
        return model._changed(_assumed_death=True)

    def for_data(self, data: Curves) -> Self:
        """The same cells and the same prior in other wells, which must need no further parameters."""
        model = self._changed(**_mirroring(_checked(data), self._optics.cell_diameter))
        if missing := [name for name in known.needed_by(model._wells) if name not in self.parameters]:
            raise ValueError(
                f"These curves were measured in other ways than the model's, and need the parameters "
                f"{', '.join(missing)} as well. Make the model from all of the curves together, or leave out the "
                "further measures with select(measures=...)."
            )
        return model

    @classmethod
    def _restored(cls, settings: Mapping[str, Any], data: Any) -> Self:
        model = cls.__new__(cls)
        model._start(settings["bounds"], settings["seen until (h)"])
        model.__dict__["_optics"] = Optics(settings["cell diameter (µm)"], None, None)
        return model.for_data(data)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"A model cannot be changed. Make a new one to set {name}.")

    def _kernel_parameters(self) -> Collection[str]:
        return known.ALL

    def _widest(self, name: str) -> Range:
        return self.bounds[name]

    def adding(self, *parts: Any) -> Self:
        """This model with more `motilefit.parts`. Curves show no single cells, so a part may only `set_rates`."""
        for part in parts:
            if others := [hook for hook in WELL_HOOKS if hook not in self._hooks and hasattr(part, hook)]:
                raise TypeError(
                    f"{type(part).__name__} has {others[0]}, which acts on single cells, but a model of curves follows "
                    "only their density. It takes parts whose one method is set_rates."
                )
        return super().adding(*parts)

    def parts_to_try(self, data: Any) -> Sequence[Any]:
        """The built-in parts for wells that these curves could show. Only a wound shows how cells move."""
        wells, present = self.for_data(data)._wells, self._part_parameters()
        shows = {"Lag": any(len(well.well.time) > 2 for well in wells)}
        shows |= dict.fromkeys(("Pushing", "Adhesion"), any(well.is_scratched for well in wells))
        kinds = [kind for kind in WELL_PARTS if kind().effects().keys() <= self._hooks.keys()]
        return [kind() for kind in kinds if shows.get(kind.__name__, True) and not present.keys() & kind.parameters]

    @cached_property
    def prior(self) -> Any:
        """The default prior, as a pyabc distribution. Sizes that are known only to within factors are log-uniform."""
        import pyabc

        return pyabc.Distribution({name: known.prior_of(name, *ends) for name, ends in self.bounds.items()})

    @property
    def nuisance(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(name for name in self.parameters if name in known.ALL and name not in known.RATES)

    @property
    def shared(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(name for name in self.parameters if name in known.SET_UP)

    @property
    def derived(self) -> dict[str, str]:  # type: ignore[override]
        shown = {kind for kind in KINDS if f"{kind}_noise" in self.bounds}
        derived = {"closure_speed": "µm/h"} if shown & SHOWN_BY.keys() else {}
        if "death_rate" in self.bounds and "dead" not in shown and shown & {"confluence", "count"}:
            derived["daily_growth"] = "1"
        return derived

    @property
    def statistics(self) -> Sequence[Any]:  # type: ignore[override]
        """The parts' own statistics are of cells' positions, so they do not join these."""
        kinds = [name.removesuffix("_noise") for name in self.parameters if name in known.ERRORS and "_noise" in name]
        return (*(f"{kind}_course" for kind in kinds), "curve_roughness")

    @property
    def largest_batch(self) -> int:
        return max(1, _BATCH_BYTES // (8 * 40 * max(len(well.well.time) for well in self._wells) * len(self._wells)))

    def possible(self, theta: np.ndarray) -> np.ndarray:
        own = {name: known.ALL[name] for name in self.parameters if name in known.ALL}
        return super().possible(theta) & self._within_limits(theta, own)

    def design(self) -> dict[str, Any]:
        return design_of(self._curves.wells)

    def settings(self) -> dict[str, Any]:
        own = {"cell diameter (µm)": self._optics.cell_diameter, "seen until (h)": dict(self._seen_until)}
        return {**super().settings(), **own}

    def simulate(self, parameters: Mapping[str, float], *, seed: int | None = None, progress: bool = True) -> Curves:
        """Curves like the user's. A size of error that is left out is 0, and any other nuisance is mid-range."""
        middles = {name: sum(self.bounds[name]) / 2 for name in self.nuisance}
        usual = {name: 0.0 if name in known.ERRORS else value for name, value in middles.items()}
        batch = self._one_batch(usual | dict(parameters), seed, progress)
        (wells,) = batch.replicates()
        return dataclasses.replace(self._curves, wells=tuple(wells), dropped={}, notes=())

    def simulate_batch(self, theta: np.ndarray, seeds: np.ndarray) -> CurveBatch:
        """One set of curves for each row of parameters and each random 64-bit seed."""
        theta, seeds = self.checked_batch(theta, seeds)
        draws, solver = self._by_name(theta), self._solver(theta)
        wells = [
            well.simulate(draws, solver, seeds, _STREAMS_A_WELL * n, self._seen_until)
            for n, well in enumerate(self._wells)
        ]
        scales = tuple(well.scales for well in self._wells), tuple(well.profile for well in self._wells)
        return CurveBatch(len(seeds), tuple(wells), *scales)

    def likelihood(self) -> Likelihood | None:
        """That of the well that the model mirrors, if it is one."""
        if len(self._wells) > 1:
            return None
        (well,) = self._wells
        needed, borrowed = known.needed_by([well]), known.borrowed_by(well)
        # A marker shows death directly. What other parts do is known only through the shape of a curve.
        shaped = [name for name in self._part_parameters() if name != "death_rate" or "dead" not in well.kinds]

        def derive(theta: np.ndarray, generator: np.random.Generator) -> dict[str, np.ndarray]:
            draws = self._by_name(theta)
            net_rate = np.nan if borrowed else draws["proliferation_rate"] - draws.get("death_rate", 0)
            daily_growth = np.broadcast_to(np.exp(24 * net_rate), len(theta))
            return {"closure_speed": closure_speeds(well, draws, generator), "daily_growth": daily_growth}

        return Likelihood(
            lambda theta: well.log_likelihood(self._by_name(theta), self._solver(theta)),
            derive,
            idle=tuple(name for name in self.parameters if name in known.ALL and name not in needed),
            entangled=tuple(dict.fromkeys([*borrowed, *shaped])),
            borrowed=borrowed,
            confounded=("diffusivity", *borrowed),
            advice=known.advice_on([*borrowed, *well.unknowns]),
        )

    def _by_name(self, theta: np.ndarray) -> Draws:
        return dict(zip(self.parameters, np.array(theta.T, float, order="C"), strict=True))

    def _solver(self, theta: np.ndarray) -> Solve:
        draws = self._by_name(theta)
        calls, values = self._calls("set_rates"), self._values(theta)
        rates = np.column_stack([draws.get(name, np.zeros(len(theta))) for name in known.RATES])

        def solver(steps: Any, *arrays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            with self._naming_parts():
                return solve(steps, *(np.array(array, float, order="C") for array in arrays), rates, calls, values)

        return solver

    def __repr__(self) -> str:
        scratched = sum(well.is_scratched for well in self._wells)
        measures = ", ".join(self.design()["measures"])
        return (
            f"<{self.model_name()}: {scratched} scratched and {len(self._wells) - scratched} other wells, {measures}>"
        )


def _checked(observed: Any) -> Curves:
    if not isinstance(observed, Curves):
        raise TypeError(f"This model mirrors Curves from read_curves, but got {type(observed).__name__}.")
    return observed


def _mirroring(curves: Curves, cell_diameter: float | None) -> dict[str, Any]:
    optics = Optics(cell_diameter, *curves.field)
    wells = tuple(WellModel(well, optics) for well in curves.wells)
    if not any(well.kinds for well in wells):
        raise ValueError("No well has a curve to fit. That needs two times or more, and a wound that is open at first.")
    return {"_curves": curves, "_optics": optics, "_wells": wells}


def _fitting_diameter(curves: Curves) -> float | None:
    """The cells' diameter or, if they were counted denser than it allows, the largest at which they fit."""
    if curves.cell_diameter is None:
        return None
    optics, fullest = Optics(curves.cell_diameter, *curves.field), [1.0]
    for well in curves.wells:
        for name in ("cell_count", "cell_density"):
            if name in well.measures and (full := optics.when_full(name)):
                fullest.append(np.median(well.series(name)[1][-3:]) / full)
            if name in well.profiles and (full := optics.when_full(name, np.median(np.diff(well.position_um)))):
                fullest.append(np.ma.median(np.ma.masked_invalid(well.profiles[name]), axis=1).max() / full)
    return float(curves.cell_diameter / np.sqrt(max(fullest)))
