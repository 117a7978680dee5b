"""Series as a table that can be drawn."""

from collections.abc import Iterable

import numpy as np

from entcli.records.batch import Batch, SeriesBatch
from entcli.records.conversion import converted
from entcli.records.table import Table, concatenate


def series_table(batches: Iterable[Batch]) -> Table:
    """A row a value, along the time if there is one."""
    tables = []
    for batch in batches:
        series = converted(batch, (SeriesBatch,), "a plot").apart()
        owners = np.repeat(np.arange(len(series)), series.lengths)
        columns = {name: column[owners] for name, column in series.labels.items()}
        if (time := getattr(series, "time", None)) is None:
            axis, time = "index", np.arange(len(owners)) - series.starts[owners]
        else:
            axis = "time"
        keys = (*columns, axis)
        columns |= {axis: time, "value": series.values}
        tables.append(Table(columns, keys_of_rows=keys, main=("value",), axis=(axis,)))
    return concatenate(tables)
