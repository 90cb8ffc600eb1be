"""What assays, tracks and curves share: labels, and choosing wells or movies by them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pandas as pd

from ..._printing import as_html
from ..account import some_of
from .names import index_of
from .values import LabelValues, as_text, dose_and_unit, tidy


class Labelled:
    """A frozen dataclass of wells or movies, which has the fields `names`, `label_values` and `dropped`."""

    #: What one of the named things is called, and the columns of `to_dataframe`, which no label may be called.
    unit: ClassVar[str]
    own_columns: ClassVar[tuple[str, ...]]
    if TYPE_CHECKING:
        __dataclass_fields__: ClassVar[dict[str, Any]]
        names: tuple[str, ...]
        label_values: LabelValues
        dropped: Mapping[str, int]
        notes: tuple[str, ...]

    def take(self, indices: Sequence[int]) -> Self:
        """The wells or movies at these places, counted from 0, with their labels."""
        raise NotImplementedError

    @property
    def labels(self) -> pd.DataFrame:
        """A row for each well or movie, with those of `condition`, `replicate`, `dose` and other labels that are known.

        `dose` is a number, in the unit that `dose_unit` gives. All other labels are text.
        """
        index = pd.Index(self.names, name=self.unit)
        columns = {
            label: pd.Series(values, index, dtype=float if label == "dose" else None)
            for label, values in self.label_values.items()
        }
        return pd.DataFrame(columns, index=index)

    def with_labels(self, table: pd.DataFrame | None = None, /, **labels: Any) -> Self:
        """The same data with labels added, replaced or removed.

        Parameters
        ----------
        table : DataFrame, optional
            Indexed by name as `labels` is, with a column for each label.
        **labels
            Each is one value for all, a list with a value for each well or movie, a dict or Series by name, a
            function of the name, or None to remove the label. Names that a dict leaves out keep the value they had.

        Examples
        --------
        >>> import motilefit as mf
        >>> wells = mf.ExclusionProcess(replicates=2).simulate({"p_move": 0.25, "p_divide": 0}, seed=1)
        >>> list(wells.with_labels(condition=["control", "treated"], replicate=1).split("condition"))
        ['control', 'treated']
        """
        if not isinstance(table, pd.DataFrame | None):
            raise TypeError(
                f"with_labels takes a DataFrame or keywords, such as condition=..., but was given a "
                f"{type(table).__name__}. Give a file to the reader, as layout=."
            )
        given = ({} if table is None else {str(label): values for label, values in table.items()}) | labels
        if taken := set(given) & set(self.own_columns):
            raise ValueError(f"A label cannot be called {min(taken)!r}, since the data have such a column. Rename it.")
        values = dict(self.label_values) | {label: self._for_each(label, value) for label, value in given.items()}
        return replace(self, label_values=tidy(values, self.names))

    def split(self, by: str | Sequence[str]) -> dict[Any, Self]:
        """The data for each value of a label, in order of appearance. With a list of labels, the keys are tuples.

        Wells or movies whose label is not known come under None.
        """
        keys = self._values_of(by) if isinstance(by, str) else zip(*map(self._values_of, by), strict=True)
        groups: dict[Any, list[int]] = {}
        for index, key in enumerate(keys):
            groups.setdefault(key, []).append(index)
        return {key: self.take(indices) for key, indices in groups.items()}

    def _chosen(self, names: Any, labels: Mapping[str, Any]) -> Self:
        """Those of `names`, or of all if it is None, that have one of the given values of every label."""
        if names is None and not labels:
            return self
        indices = list(range(len(self.names)) if names is None else dict.fromkeys(map(self._index, listed(names))))
        if not indices:
            raise ValueError(f"{self.unit}s is empty. Give at least one of {list(self.names)}.")
        for label, wanted in labels.items():
            matches = [self._having(label, value) for value in listed(wanted)]
            indices = [index for index in indices if any(own[index] for own in matches)]
        if not indices:
            raise ValueError(f"No {self.unit} has all of {dict(labels)}. See .labels for the combinations there are.")
        return self.take(indices)

    def _having(self, label: str, wanted: Any) -> list[bool]:
        values, text = self._values_of(label), as_text(wanted)
        if label == "dose" and text is not None and (dose := dose_and_unit(text)):
            units = self.label_values.get("dose_unit", (None,) * len(values))
            matches = [value == dose[0] and dose[1] in (None, unit) for value, unit in zip(values, units, strict=True)]
        else:
            matches = [value == text for value in values]
        if not any(matches):
            raise ValueError(f"No {self.unit} has the {label} {wanted!r}. Choose among {list(dict.fromkeys(values))}.")
        return matches

    def _values_of(self, label: str) -> tuple[Any, ...]:
        if label not in self.label_values:
            raise ValueError(
                f"The {self.unit}s have no label {label!r}. They have {list(self.label_values) or 'none'}. Give the "
                f"reader a column of that name or a layout=, or add it with .with_labels({label}=...)."
            )
        return self.label_values[label]

    def _index(self, name: str | int) -> int:
        if (index := index_of(name, self.names)) is None:
            raise ValueError(
                f"There is no {self.unit} {name!r}. Give one of {list(self.names)}. An index from 0 will do only if "
                f"no {self.unit} is named by a number."
            )
        return index

    def _for_each(self, label: str, value: Any) -> tuple[Any, ...]:
        if isinstance(value, pd.Series) and not isinstance(value.index, pd.RangeIndex):
            value = value.to_dict()
        if isinstance(value, Mapping):
            earlier = self.label_values.get(label, (None,) * len(self.names))
            return tuple((dict(enumerate(earlier)) | {self._index(name): value[name] for name in value}).values())
        if callable(value):
            return tuple(map(value, self.names))
        if isinstance(value, str) or not isinstance(value, Iterable):
            return (value,) * len(self.names)
        if len(values := tuple(value)) != len(self.names):
            raise ValueError(
                f"{label} has {len(values)} values, but there are {len(self.names)} {self.unit}s. Give one value, one "
                f"for each {self.unit}, or a dict by name."
            )
        return values

    def _taken(self, indices: Sequence[int], **by_unit: Sequence[Any]) -> Self:
        """What `take` gives. `by_unit` are the subclass's fields that have an entry for each well or movie."""

        def kept(values: Sequence[Any]) -> tuple[Any, ...]:
            return tuple(values[index] for index in indices)

        labels = {label: kept(values) for label, values in self.label_values.items()}
        known = {label: values for label, values in labels.items() if any(value is not None for value in values)}
        dropped = Counter(self.dropped) + Counter({f"{self.unit}s not selected": len(self.names) - len(indices)})
        fields = {name: kept(values) for name, values in by_unit.items() if values}
        return replace(self, names=kept(self.names), label_values=known, dropped=dict(dropped), **fields)

    def _labels_joined(self, table: pd.DataFrame, after: str) -> pd.DataFrame:
        """A table of rows by well or movie, with a column for each label after the column `after`."""
        if not self.label_values:
            return table
        labels = self.labels.loc[table[self.unit]].set_axis(table.index)
        place = table.columns.get_loc(after) + 1
        return pd.concat([table.iloc[:, :place], labels, table.iloc[:, place:]], axis=1)

    def _html(self, facts: Sequence[Mapping[str, Any]], remarks: Sequence[str]) -> str:
        """For a notebook: the first line of the printed account, and a row of labels and `facts` for each unit."""
        labels = self.labels.astype(object).fillna("")
        table = pd.concat([labels, pd.DataFrame(facts, labels.index)], axis=1)
        return as_html([repr(self).partition("\n")[0], table, *map(str.strip, remarks)])

    def _described_labels(self) -> list[str]:
        """A line of the printed account for each label."""
        lines = []
        for label, values in self.label_values.items():
            known = list(dict.fromkeys(value for value in values if value is not None))
            shown = [f"{dose:g}" for dose in sorted(known)] if label == "dose" else known
            unknown = f"; not known for {values.count(None)} of {len(values)}" if None in values else ""
            lines.append(f"  Label {label}: {some_of(shown)}{unknown}")
        return lines


def listed(choice: Any) -> list[Any]:
    """An option that takes one value or several, as a list."""
    return list(choice) if isinstance(choice, Iterable) and not isinstance(choice, str) else [choice]
