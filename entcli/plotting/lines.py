"""One line of a picture, from some rows of a table."""

import numpy as np

from entcli.plotting.axes import Axes
from entcli.plotting.picture import MOST_POINTS, NULL_DEVIATIONS, Band, Line
from entcli.records.record import Array
from entcli.records.table import Table

# In a series, a step of so many times the usual one is a break in the recording.
_JUMP = 20


class PlottedColumn:
    """A column as it can be drawn: `y` is NaN where it has no value on this scale."""

    def __init__(self, table: Table, name: str, roles: Axes, is_log: bool) -> None:
        self.table, self.name, self.roles = table, name, roles
        values, x = table[name], roles.x
        self.y = np.where(np.isfinite(values) & (values > 0 if is_log else True), values, np.nan)
        self.doubtful = table.doubtful(name)
        self._on_scale = np.isfinite(x) & (x > 0 if roles.scale.is_log else True)
        # A row that only another estimator has is no gap in this one's line.
        self._on_scale &= table.status(name) != "not measured"

    def select_drawable(self, rows: Array) -> Array:
        """Those of the rows that have a place, or none if none of them has a value."""
        rows = rows[self._on_scale[rows]]
        return rows[:0] if np.isnan(self.y[rows]).all() else rows

    def line(self, rows: Array) -> Line:
        stretches = np.r_[0, self._breaks(rows).cumsum()]
        kept = find_outline(self.roles.x[rows], self.y[rows], self.roles.scale.is_log)
        rows, breaks = rows[kept], np.flatnonzero(np.diff(stretches[kept])) + 1

        def broken(column: Array) -> Array:
            return np.insert(column[rows].astype(float), breaks, np.nan)

        def band(middle: str, deviation: str, width: int) -> Band | None:
            if deviation not in self.table or not np.isfinite(self.table[middle][rows]).any():
                return None
            centre = broken(self.table[middle])
            reach = width * np.nan_to_num(broken(self.table[deviation]))
            return Band(centre - reach, centre, centre + reach)

        x, name = self.roles.x[rows], self.name
        spread = band(name, f"{name}_sd", 1)
        null = band(f"{name}_null_mean", f"{name}_null_sd", NULL_DEVIATIONS)
        doubtful = broken(self.doubtful) > 0
        return Line("", 0, np.insert(x, breaks, x[breaks]), broken(self.y), doubtful, spread, null)

    def _breaks(self, rows: Array) -> Array:
        """Between which neighbours lies something that was not measured."""
        steps = np.diff(self.roles.x[rows])
        if self.roles.windows is not None:
            starts, ends = self.roles.windows[:, rows]
            return starts[1:] - ends[:-1] > 1e-6 * steps
        if self.table.axis == ("time",) and len(steps):
            return steps > _JUMP * (np.median(steps) or np.inf)
        return np.zeros(len(steps), bool)


def find_outline(x: Array, y: Array, is_log: bool) -> Array:
    """In each narrow stretch, the lowest point and the highest, which look the same as all."""
    every = np.arange(len(x))
    if len(x) <= MOST_POINTS:
        return every
    places = np.log(x) if is_log else x
    edges = np.linspace(places[0], places[-1], MOST_POINTS // 2)[1:-1]
    kept = [every[[0, -1]]]
    for own in filter(len, np.split(every, np.unique(places.searchsorted(edges)))):
        kept.append(own[[np.fmin(y[own], np.inf).argmin(), np.fmax(y[own], -np.inf).argmax()]])
    return np.unique(np.concatenate(kept))
