"""Tables that were saved as text. The installed estimators give back their units and scales."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import cast

import numpy as np

from entcli.errors import DataError, EntcliError
from entcli.formats.cells import NO_VALUE
from entcli.formats.input import Input, open_input
from entcli.formats.saved_tables import read_cells
from entcli.formats.streams import is_stream, read_stream
from entcli.plotting.series import tabulate_series
from entcli.plugin.estimator import Estimator
from entcli.plugin.registry import list_installed
from entcli.records.names import NAMES, SIZES, is_seed, is_status
from entcli.records.record import Array
from entcli.records.table import Table, concatenate, row_groups
from entcli.running.pipeline import errors_naming_file


def overlay_tables(paths: Sequence[str]) -> Table:
    """All their rows. If no label tells the tables apart, their names do."""
    tables = []
    for path in paths:
        with errors_naming_file(path, None), open_input(path) as file:
            tables.append(
                tabulate_series(read_stream(file))
                if is_stream(file)
                else _described(_columns(file))
            )
    if len({table.axis[:1] for table in tables}) > 1:
        axes = " and ".join(dict.fromkeys((*table.axis, "none")[0] for table in tables))
        raise DataError(f"the tables have different axes, {axes}; plot them apart")
    # Which status goes with a column shows only while the columns keep their order.
    for table in tables if tables[1:] else ():
        table |= {f"{name} status": table.status(name) for name in table}
    whole = concatenate(tables)
    whole.main = tuple(dict.fromkeys(name for table in tables for name in table.main))
    origins = np.repeat(np.array(paths, object), [table.height for table in tables])
    keys = [whole[key] for key in whole.keys_of_rows if not is_seed(key)]
    if len(row_groups([*keys, origins], whole.height)[1]) > len(row_groups(keys, whole.height)[1]):
        whole["table"], whole.keys_of_rows = origins, (*whole.keys_of_rows, "table")
    return whole


def _columns(file: Input) -> dict[str, Array]:
    import polars as pl

    frame = read_cells(file)
    if "length" not in frame.columns or frame.is_empty():
        raise DataError(
            "it is no table of entcli's, whose first line names a column `length`, above rows; "
            "save one with -o, or draw a series with `entcli numbers FILE --plot`"
        )
    if "gaps" in frame.columns[: frame.columns.index("length")]:
        raise DataError("its columns have been moved; keep the labels first, and then `length`")
    columns = {}
    # pandas and R write the number of each row, with no name.
    for cells in (cells for cells in frame if cells.name):
        known = cells.replace([NO_VALUE, "", "#N/A", "n/a"], None)
        numbers = known.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        odd = known.filter(numbers.is_null()).drop_nulls()
        is_text = cells.name in NAMES or is_status(cells.name) or len(odd) > 0
        is_measured = frame.columns.index(cells.name) > frame.columns.index("length")
        if is_measured and 0 < len(odd) < numbers.count() and cells.name not in _axes():
            raise DataError(f"its column {cells.name} has {odd[0]!r}; mend it, or write NA")
        columns[cells.name] = (cells if is_text else numbers).to_numpy()
    return columns


def _described(columns: dict[str, Array]) -> Table:
    names = list(columns)
    labels = names[: min(names.index(name) for name in SIZES if name in names)]
    measured = [name for name in names[len(labels) :] if name not in SIZES]
    authors = [(each, main) for each, main in _estimators() if set(main) & set(measured)]
    # A summary has the columns of its estimator, but not the axis, or not as its first.
    on_axis = [(each, main) for each, main in authors if each.axis[:1] == tuple(measured[:1])]
    authors = on_axis or authors
    axis = tuple(name for name in on_axis[0][0].axis if name in measured) if on_axis else ()
    samples = row_groups([columns[name] for name in labels], len(columns["length"]))[1]
    if len(samples) == len(columns["length"]):
        axis = ()
    elif not authors and measured[1:] and columns[measured[0]].dtype != object:
        # Its estimator is not installed, but several rows a record must have an axis.
        axis = (measured[0],)
    numeric = [name for name in measured if name not in axis and columns[name].dtype != object]
    main = [name for name in numeric if any(name in own for _, own in authors)] or numeric[:1]
    return Table(
        columns,
        units={name: unit for each, _ in authors for name, unit in each.units.items()},
        keys_of_rows=(*labels, *axis),
        main=tuple(main),
        axis=axis,
        log=frozenset(name for each, _ in authors for name in each.log),
    )


def _axes() -> set[str]:
    """An axis may be of symbols, some of which are digits."""
    return {name for each, _ in _estimators() for name in each.axis[1:]}


def _estimators() -> Iterator[tuple[Estimator[...], tuple[str, ...]]]:
    """Each that loads, and the columns by which to know its table."""
    for entry in list_installed():
        if entry.kind == "estimator":
            with suppress(EntcliError):
                each = cast(Estimator[...], entry.plugin.command)
                usual = {*each.units, each.title.replace("-", "_")} - set(each.axis)
                yield each, each.main or tuple(usual)
