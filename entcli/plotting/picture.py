"""A picture, described apart from whatever draws it."""

from dataclasses import dataclass, field

import numpy as np

from entcli.records.matrix import Matrix
from entcli.records.record import Array

# More points than this cannot be told apart, on a screen or on paper.
MOST_POINTS = 4000
NULL_DEVIATIONS = 2
SPREAD_NAME, NULL_NAME = "± sd", f"null ± {NULL_DEVIATIONS} sd"
INTERVAL_NAME = "confidence interval"


@dataclass(frozen=True)
class Scale:
    """An axis. With `names`, its places 0, 1, ... stand for those."""

    title: str
    is_log: bool = False
    names: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Band:
    name: str
    low: Array
    middle: Array
    high: Array


@dataclass(frozen=True)
class Line:
    """NaN breaks it. Lines of one `shade` belong together, and only the first has a `name`.

    Where several columns are drawn for each of several records, `pair` numbers the two. `spread` is
    the confidence interval if there is one, and else the deviation of what was averaged.
    """

    name: str
    shade: int
    x: Array
    y: Array
    doubtful: Array
    spread: Band | None
    null: Band | None
    pair: tuple[int, int] | None = None


@dataclass(frozen=True)
class Strips:
    """Tracks as rows of colours: for each, its windows' starts and ends, and their values."""

    names: list[str]
    windows: list[Array]
    values: list[Array]
    doubtful: int

    @property
    def extent(self) -> tuple[float, float]:
        return min(x.min() for x in self.windows), max(x.max() for x in self.windows)

    @property
    def limits(self) -> tuple[float, float]:
        """Without the few most extreme windows, which would leave all others one colour."""
        low, high = np.nanpercentile(np.concatenate(self.values), [1, 99])
        return low, high

    def describe_doubt(self, doubt: str) -> str:
        windows = sum(np.count_nonzero(~np.isnan(each)) for each in self.values)
        return f"{doubt}: {self.doubtful:,} of {windows:,} windows" * (self.doubtful > 0)

    def average_cells(self, count: int) -> Array:
        """For so many cells in each row: the mean of the windows in it, or the window over it."""
        edges = np.linspace(*self.extent, count + 1)
        centres, rows = (edges[1:] + edges[:-1]) / 2, []
        for (starts, ends), values in zip(self.windows, self.values, strict=True):
            middles, known = (starts + ends) / 2, ~np.isnan(values)
            number = np.histogram(middles[known], edges)[0]
            total = np.histogram(middles[known], edges, weights=values[known])[0]
            nearest = np.rint(np.interp(centres, middles, np.arange(len(middles)))).astype(int)
            is_covered = (starts[nearest] <= centres) & (centres <= ends[nearest])
            over = np.where(is_covered, values[nearest], np.nan)
            rows.append(np.where(number > 0, total / np.maximum(number, 1), over))
        return np.array(rows)


@dataclass(frozen=True)
class Panel:
    """`graded` lines stand for rising values. Many tracks are `strips` instead."""

    y: Scale
    lines: list[Line]
    graded: bool
    strips: Strips | None

    @property
    def spread_names(self) -> list[str]:
        return list(dict.fromkeys(line.spread.name for line in self.lines if line.spread))

    @property
    def shades(self) -> int:
        return max(line.shade for line in self.lines) + 1


@dataclass(frozen=True)
class HeatMap:
    """One value of each pair of records. `doubtful` is the number whose status is not `ok`."""

    title: str
    matrix: Matrix
    doubtful: int

    @property
    def limits(self) -> tuple[float, float]:
        values = self.matrix.values[np.isfinite(self.matrix.values)]
        return (values.min(), values.max()) if len(values) else (0, 1)

    def describe_doubt(self, doubt: str) -> str:
        return f"{doubt}: {self.doubtful:,} of the pairs" * (self.doubtful > 0)


@dataclass(frozen=True)
class Picture:
    """Panels above one another, or else heat maps. `doubt` is the status of doubtful values."""

    title: str
    x: Scale
    panels: list[Panel]
    doubt: str
    heat_maps: list[HeatMap] = field(default_factory=list)
