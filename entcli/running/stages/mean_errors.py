"""`--mean` with `--ci`: the error of a mean, from the spread of the independent units in it.

A unit is a row, except among windows, since neighbours resemble each other and may overlap. There
it is a record or, if the mean is over a single record, one of up to 20 stretches of its windows.
"""

import numpy as np

from entcli.plugin.stretches import STRETCHES
from entcli.records.labels import Scope
from entcli.records.record import Array
from entcli.records.schema import Statistic
from entcli.records.table import Table, row_groups, split_groups
from entcli.running.resampling.intervals import compute_interval

# Where windows overlap, a stretch is at least so many of them long.
_WINDOWS_A_STRETCH = 2
_WHOLES = (Scope.FILE, Scope.RECORD, Scope.EPOCH, Scope.REPLICATE)


class MeanErrors:
    """`groups` is the number of the mean that each row goes into."""

    def __init__(self, table: Table, groups: Array, level: float) -> None:
        self._groups, self._level = groups, level
        self._units, firsts = row_groups([groups, _number_units(table, groups)], table.height)
        self._owners = groups[firsts]

    def add_interval(self, means: Table, name: str, values: Array) -> None:
        """Set the standard error of a column of the means and, for a main one, its interval."""
        column = means.describe(name)
        for kind, found in self._compute(values, means[name]).items():
            if kind == "se" or column.is_main:
                means.add_column(f"{name}_{kind}", found, column.derive(name, kind))

    def _compute(self, values: Array, means: Array) -> dict[Statistic, Array]:
        """The jackknife over the units. If they are rows, that is the deviation over √n."""
        known, owners = ~np.isnan(values), self._owners
        sizes = np.bincount(self._units, known)
        rows, units = np.bincount(owners, sizes), np.bincount(owners, sizes > 0)
        with np.errstate(all="ignore"):
            excess = np.bincount(self._units, np.where(known, values - means[self._groups], 0))
            shifts = excess / (rows[owners] - sizes)
            squares = np.bincount(owners, shifts**2) - np.bincount(owners, shifts) ** 2 / units
            errors = np.where(units > 1, np.sqrt(squares * (units - 1) / units), np.nan)
        return compute_interval(means, errors, units - 1, self._level)


def _number_units(table: Table, groups: Array) -> Array:
    """Numbers that tell the units of each group apart."""
    units, scopes = np.arange(table.height), table.scopes
    if scopes.get("start") is not Scope.WINDOW or "end" not in scopes:
        return units
    wholes = [table[name] for name, scope in scopes.items() if scope in _WHOLES]
    records = row_groups(wholes, table.height)[0]
    for rows in split_groups(groups):
        if np.ptp(records[rows]):
            units[rows] = records[rows]
        else:
            units[rows] = _number_stretches(table["start"][rows], table["end"][rows])
    return units


def _number_stretches(starts: Array, ends: Array) -> Array:
    order, count = starts.argsort(kind="stable"), min(len(starts), STRETCHES)
    reached = np.maximum.accumulate(ends[order])
    shared = np.maximum(np.minimum(reached[:-1], ends[order][1:]) - starts[order][1:], 0).sum()
    if shared:
        lengths = ends - starts
        apart = (lengths.sum() - shared) / lengths.mean()
        # Windows that overlap but little are nearly as good as separate ones.
        spare = min(_WINDOWS_A_STRETCH, len(starts) / apart)
        count = int(np.clip(round(apart / spare), 1, count))
    return order.argsort() * count // len(starts)
