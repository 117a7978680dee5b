"""Drawing from Python."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, get_args

from entcli.api.arrays import convert_to_batches
from entcli.errors import DataError, UsageError
from entcli.plotting.layout import Log, View, lay_out
from entcli.plotting.series import tabulate_series
from entcli.records.record import Series
from entcli.records.sequence import Records
from entcli.records.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(
    result: Table | Records | Series,
    value: str | Sequence[str] | None = None,
    x: str | None = None,
    log: Log | None = None,
) -> "Figure":
    """Plot a result of `entcli.run`, as `entcli plot` does in the shell. It needs matplotlib.

    Args:
        result: A table, or one or more series.
        value: The column or columns to plot. The default is the main result.
        x: The column or label for the x axis. The default is the curve's own axis.
        log: Which axes have a log scale: `"x"`, `"y"`, `"xy"` or `"none"`. The default depends on
            the measure.

    Returns:
        A matplotlib figure, which you can change or save.
    """
    require_matplotlib()
    from entcli.plotting.paper.figure import draw_figure

    if log not in (None, *get_args(Log)):
        raise UsageError(f"log is one of {', '.join(get_args(Log))}, not {log!r}")
    if not isinstance(result, Table | Records | Series) or not len(result):
        raise DataError(
            f"plot takes a table or series from entcli.run, not this {type(result).__name__}"
        )
    table = (
        result if isinstance(result, Table) else tabulate_series(convert_to_batches(result, False))
    )
    columns = value if value is None or isinstance(value, str) else ",".join(value)
    return draw_figure(lay_out(table, View(columns, x, log)))


def require_matplotlib() -> None:
    from importlib.util import find_spec

    if find_spec("matplotlib") is None:
        raise UsageError("a figure needs entcli's extra [plot]; run `pip install matplotlib`")
