"""Curves: measures of whole wells over time, real or simulated."""

import dataclasses
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..account import remarks
from ..assay import fingerprint
from ..exports.csv_files import write_csv
from ..labels.labelled import Labelled, listed
from ..labels.values import LabelValues
from ..units import Duration, to_hours
from .account import describe_faults, describe_wells, facts_of_well
from .batch import CurveBatch, design_of
from .curve import Curve
from .faults import Faults, find_faults
from .measures import MEASURES


@dataclass(frozen=True, eq=False, repr=False)
class Curves(Labelled):
    """Measures of wells over time, from `read_curves` or from a model's `simulate`.

    ========================== ==================================================================================
    Measure                    Meaning
    ========================== ==================================================================================
    ``wound_width_um``         The mean width of the open wound, in µm
    ``wound_area_um2``         Its area in the image, in µm²
    ``wound_area_percent``     Its area as a share of the image, or of the region that was measured, in %
    ``wound_closure``          The share of its first area that has closed, in %
    ``relative_wound_density`` 100 (w(t) − w(0)) / (c(t) − w(0)), for the cover w in the first wound and c outside
    ``wound_confluence``       The share of the first wound that cells cover, in %
    ``confluence``             The share of the image that cells cover, in %
    ``cell_count``             The cells in the image, or in a strip of a profile
    ``cell_density``           Cells per µm²
    ``dead_confluence``        The share of the image that a marker of death covers, in %
    ``dead_confluence_2``      The same for a second marker
    ``dead_count``             The marked cells in the image
    ``dead_density``           Marked cells per µm²
    ========================== ==================================================================================

    Attributes
    ----------
    wells : tuple of Curve
        Each has `time` in hours, a dict of `measures`, and for a profile `position_um` and a dict of `profiles`.
    names : tuple of str
        One for each well.
    cell_diameter : float, optional
        In µm. It sets the density at which cells are confluent.
    field : (float or None, float or None)
        The size of an image in µm, across the wound and along it, as far as it is known.
    label_values : dict
        What `labels` shows.
    dropped : dict
        How many rows, columns or wells were left out, for each reason.
    notes : tuple of str
        Whatever else was done to the data.
    """

    wells: tuple[Curve, ...]
    names: tuple[str, ...]
    cell_diameter: float | None = None
    field: tuple[float | None, float | None] = (None, None)
    label_values: LabelValues = dataclasses.field(default_factory=dict)
    dropped: Mapping[str, int] = dataclasses.field(default_factory=dict)
    notes: tuple[str, ...] = ()

    unit = "well"
    own_columns = ("well", "time_h", "position_um", *MEASURES)

    @property
    def measures(self) -> tuple[str, ...]:
        """The measures that any well has for its whole image."""
        return tuple(name for name in MEASURES if any(name in well.measures for well in self.wells))

    @property
    def profiles(self) -> tuple[str, ...]:
        """The measures that any well has by position."""
        return tuple(name for name in MEASURES if any(name in well.profiles for well in self.wells))

    @cached_property
    def faults(self) -> Faults:
        """The `spikes`, the `dead` wells and the `copies` of other wells. They are found, but stay in the data."""
        return find_faults(self.names, self.wells)

    def without_faults(self, *, spikes: bool = True) -> "Curves":
        """Without the dead and the copied wells, and without the spikes too unless `spikes` is False."""
        faults, wells = self.faults, dict(zip(self.names, self.wells, strict=True))
        removed = faults.spikes if spikes else faults.spikes[:0]
        for (name, measure), own in removed.groupby(["well", "measure"]):
            well = wells[name]
            values = np.where(np.isin(well.time, own["time_h"]), np.nan, well.measures[measure])
            wells[name] = well._replace(measures={**well.measures, measure: values})
        kept = [index for index, name in enumerate(self.names) if name not in {*faults.dead, *faults.copies}]
        if not kept:
            raise ValueError(f"Every well is dead: nothing was measured in {list(self.names[:8])}. Check the export.")
        lost = {"wells that are dead": len(faults.dead), "wells that copy another": len(faults.copies)}
        dropped = Counter(self.dropped) + Counter(lost | {"spikes": len(removed)})
        return replace(replace(self, wells=tuple(wells.values())).take(kept), dropped=dict(dropped))

    @cached_property
    def batch(self) -> CurveBatch:
        """The curves as a batch of one draw."""
        return CurveBatch.of(self.wells)

    def design(self) -> dict[str, Any]:
        """How the curves were measured. A model that is fitted to them must agree."""
        return design_of(self.wells)

    def sizes(self) -> dict[str, list[float]]:
        """The fewest and the most readings of a well, and the first and the last time of any."""
        readings = [len(well.time) for well in self.wells]
        hours = np.concatenate([well.time for well in self.wells])
        return {"readings": [min(readings), max(readings)], "hours": [float(hours.min()), float(hours.max())]}

    def first_images(self) -> list[str]:
        """For each well, a short text from its name and its first values. Those alone may be the same in all wells."""
        return [f"{name} {_fingerprint(well, 1)}" for name, well in zip(self.names, self.wells, strict=True)]

    def fingerprints(self) -> list[str]:
        """For each well, a short text that changes with its values and not with its name."""
        return [_fingerprint(well, len(well.time)) for well in self.wells]

    def unusable(self) -> dict[str, str]:
        """The wells that a fit must leave out, and why."""
        copies = {name: f"it is a copy of {original}" for name, original in self.faults.copies.items()}
        return copies | dict.fromkeys(self.faults.dead, "nothing was measured in it")

    def take(self, indices: Sequence[int]) -> "Curves":
        """The wells at these places, counted from 0, with their labels."""
        return self._taken(indices, wells=self.wells)

    def select(
        self,
        *,
        wells: str | int | Iterable[str | int] | None = None,
        measures: str | Iterable[str] | None = None,
        start: Duration | None = None,
        end: Duration | None = None,
        **labels: Any,
    ) -> "Curves":
        """Some of the wells, measures or times. A well that is left with no value is dropped.

        Parameters
        ----------
        wells : name, index or list of them, optional
        measures : str or list of str, optional
        start, end : time, optional
            Such as "24 h". Both are included, and the clock stays as it was.
        **labels
            A value or a list of values, as in `condition=["control", "erlotinib"]`.
        """
        chosen = self._chosen(wells, labels)
        if measures is None and start is None and end is None:
            return chosen
        present = list(dict.fromkeys(self.measures + self.profiles))
        names = present if measures is None else listed(measures)
        if unknown := [name for name in names if name not in present]:
            raise ValueError(f"These curves have no measure {unknown[0]!r}. Choose among {present}.")
        low = -np.inf if start is None else to_hours(start, "start", zero=True) - 1e-9
        high = np.inf if end is None else to_hours(end, "end", zero=True) + 1e-9
        cut = tuple(well.restricted((low <= well.time) & (well.time <= high), names) for well in chosen.wells)
        if not (left := [index for index, well in enumerate(cut) if len(well.time)]):
            raise ValueError(f"No value is left after that choice of wells, measures and times, from these:\n{chosen}")
        return replace(chosen, wells=cut).take(left)

    def to_dataframe(self) -> pd.DataFrame:
        """A row for each well and time: `well`, `time_h`, the labels and the measures.

        A profile has a row for each `position_um` too. `read_curves` reads the table back.
        """
        blocks = []
        for name, well in zip(self.names, self.wells, strict=True):
            if well.measures:
                blocks.append({"well": np.full(len(well.time), name), "time_h": well.time, **well.measures})
            if well.profiles:
                position, time = (grid.ravel() for grid in np.meshgrid(well.position_um, well.time))
                values = {measure: values.ravel() for measure, values in well.profiles.items()}
                blocks.append({"well": np.full(len(time), name), "time_h": time, "position_um": position, **values})
        columns = {
            column: np.concatenate([block.get(column, np.full(len(block["well"]), np.nan)) for block in blocks])
            for column in self.own_columns
            if any(column in block for block in blocks)
        }
        table = pd.DataFrame(columns).dropna(how="all", subset=[name for name in columns if name in MEASURES])
        return self._labels_joined(table.reset_index(drop=True), after="time_h")

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write `to_dataframe` to a file that `read_curves` reads back. An earlier file stays until this is whole."""
        write_csv(self.to_dataframe(), path)

    def __repr__(self) -> str:
        lines = describe_wells(self.wells) + self._described_labels() + describe_faults(self.faults)
        return "\n".join(lines + remarks(self.dropped, self.notes))

    def _repr_html_(self) -> str:
        facts = [facts_of_well(well) for well in self.wells]
        return self._html(facts, describe_faults(self.faults) + remarks(self.dropped, self.notes))


def _fingerprint(well: Curve, times: int) -> str:
    values = [own[name] for own in (well.measures, well.profiles) for name in sorted(own)]
    return fingerprint([np.nan_to_num(own[:times]).round(9).ravel() for own in (well.time, *values)])
