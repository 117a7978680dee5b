"""A wide table, which is also a matrix of features."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from entcli.errors import DataError, UsageError
from entcli.limits import require_memory
from entcli.records.labels import Scope
from entcli.records.preview import count_things
from entcli.records.record import Array
from entcli.records.schema import Role
from entcli.records.table import Table, group_in_order
from entcli.running.stages.statuses import merge_side_by_side
from entcli.running.stages.wide import add_spread_columns

# It comes with each window, but differs between the records that share that window.
_OF_ONE_RECORD = ("record_sd",)


class FeatureTable(Table):
    """The result of `wide=True`: a `Table` that numpy and scikit-learn accept as a matrix.

    The matrix holds only the main values, such as `sampen` at each scale. Labels, sizes, counts,
    error bars and statuses stay in the table, for `table["event"]` and for pandas. An index that is
    not a column's name, as in `table[rows, :]`, applies to the matrix.
    """

    @property
    def feature_names(self) -> list[str]:
        """The columns of the matrix, in order."""
        return [name for name in self.main if self[name].dtype != object]

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of features."""
        return self.height, len(self.feature_names)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("the columns of a table cannot be a matrix without a copy")
        matrix = np.empty(self.shape, dtype or float)
        for place, name in enumerate(self.feature_names):
            matrix[:, place] = self[name]
        return matrix

    def __getitem__(self, key: Any) -> Array:
        return super().__getitem__(key) if isinstance(key, str) else np.asarray(self)[key]

    def spread(self, *labels: str) -> "FeatureTable":
        """Pivot the table: merge the rows that differ only in these labels into one wider row.

        `table.spread("record")` turns a row for each window of each channel into a row for each
        window, with columns such as `sampen_Fz`. `length` and `gaps` become the largest of the
        rows that are joined, and the status says how many of them were not `ok`.

        Args:
            *labels: The names of the labels, such as `record` or a swept option.

        Returns:
            A new table, with NaN for any combination that had no row.
        """
        scopes = self.scopes
        if not labels or not scopes.keys() >= set(labels):
            raise UsageError(f"spread takes names of labels; choose among {', '.join(scopes)}")
        dropped = {*labels}
        if "record" in labels:
            labels += ("other",) * ("other" in scopes.keys() - dropped)
            dropped |= {x for x in scopes if scopes[x] is Scope.RECORD} | {*labels, *_OF_ONE_RECORD}
        rows, firsts = group_in_order([self[x] for x in scopes if x not in dropped], self.height)
        points, examples = group_in_order([self[name] for name in labels], self.height)
        if len(np.unique(rows * len(examples) + points)) < self.height:
            raise DataError(
                f"two rows have the same {labels[0]} and agree in all other labels; rename one"
            )
        size = 8.0 * len(firsts) * len(examples) * len(self)
        require_memory(size, len(examples) * len(self), "columns", "ask for fewer")
        endings, wider = self._name_points(labels, examples), FeatureTable({})
        for name, values in self.items():
            column = self.describe(name)
            if column.role in (Role.VALUE, Role.STATISTIC):
                add_spread_columns(wider, self, name, rows, points, endings)
            elif name not in dropped:
                joined = _join_cells(values, column.role, rows, points, firsts)
                wider.add_column(name, joined, column)
        return wider

    def _name_points(self, labels: Sequence[str], rows: Array) -> list[str]:
        """A number is written after the name of its label, as in `m2`."""
        parts = [
            [x if isinstance(x, str) else f"{name}{x:.12g}" for x in self[name][rows].tolist()]
            for name in labels
        ]
        return list(map("_".join, zip(*parts, strict=True)))

    def _describe_size(self) -> str:
        features = count_things(len(self.feature_names), "feature")
        return f"{super()._describe_size()}, {features}"


def _join_cells(values: Array, role: Role, rows: Array, points: Array, firsts: Array) -> Array:
    if role is Role.STATUS:
        return merge_side_by_side(values, rows, points)
    joined = values[firsts]
    if role is Role.SIZE:
        np.maximum.at(joined, rows, values)
    return joined
