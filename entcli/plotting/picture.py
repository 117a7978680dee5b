"""A picture, described apart from whatever draws it."""

from dataclasses import dataclass, field

from entcli.records.record import Array

# More points than this cannot be told apart, on a screen or on paper.
MOST_POINTS = 4000


@dataclass(frozen=True)
class Scale:
    """An axis. With `names`, its places 0, 1, ... stand for those."""

    title: str
    is_log: bool = False
    names: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Band:
    low: Array
    middle: Array
    high: Array


@dataclass(frozen=True)
class Line:
    """NaN breaks it. Lines of one `shade` belong together, and only the first has a `name`.

    Where several columns are drawn for each of several records, `pair` numbers the two.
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
class Panel:
    """`graded` lines stand for rising values. As `strips`, each is a row of colours instead."""

    y: Scale
    lines: list[Line]
    graded: bool
    strips: bool

    @property
    def shades(self) -> int:
        return max(line.shade for line in self.lines) + 1


@dataclass(frozen=True)
class Picture:
    """Panels above one another. `doubt` is the status of the doubtful values."""

    title: str
    x: Scale
    panels: list[Panel]
    doubt: str
