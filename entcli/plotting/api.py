"""Drawing from Python."""

from typing import TYPE_CHECKING

from entcli.errors import UsageError
from entcli.plotting.layout import Log, View, picture_of
from entcli.plotting.series import series_table
from entcli.records.sequence import Records
from entcli.records.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(
    result: Table | Records, value: str | None = None, x: str | None = None, log: Log | None = None
) -> "Figure":
    """What `run` gave, as a matplotlib figure. The options are those of `entcli plot`."""
    require_matplotlib()
    from entcli.plotting.paper.figure import figure_of

    table = series_table(result.batches) if isinstance(result, Records) else result
    return figure_of(picture_of(table, View(value, x, log)))


def require_matplotlib() -> None:
    from importlib.util import find_spec

    if find_spec("matplotlib") is None:
        raise UsageError("a figure needs entcli's extra [plot]; run `pip install matplotlib`")
