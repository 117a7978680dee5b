"""`--mean`: one row for all the replicates."""

from collections.abc import Iterable, Iterator

import numpy as np

from entcli.records.names import SIZES, is_status
from entcli.records.record import Array
from entcli.records.table import Table, concatenate, row_groups
from entcli.running.pooling import across_replicates


def averaged(tables: Iterable[Table]) -> Iterator[Table]:
    """Each measured column becomes its mean over the replicates in which it has a value."""
    if not (parts := list(tables)):
        return
    table = concatenate(parts)
    keys = [
        name for name in table.keys_of_rows if name not in across_replicates(table.keys_of_rows)
    ]
    groups, firsts = row_groups([table[name] for name in keys], table.height)
    # In the order of their first rows, as they would have come.
    groups, firsts = firsts.argsort().argsort()[groups], np.sort(firsts)
    columns, units, whole = {}, dict(table.units), set(SIZES)
    for name, column in table.items():
        if name in keys:
            columns[name] = column[firsts]
        elif name in table.keys_of_rows:
            continue
        elif is_status(name):
            columns.setdefault("replicates", np.bincount(groups))
            columns[name] = _common_status(column, groups, firsts)
        elif column.dtype == object:
            columns[name] = column[firsts]
        else:
            columns[name], deviation, count = _moments(column, groups, firsts)
            if name not in SIZES:
                columns[f"{name}_sd"] = deviation
                columns[f"{name}_se"] = deviation / np.sqrt(np.maximum(count, 1))
            if name in units:
                units[f"{name}_sd"] = units[f"{name}_se"] = units[name]
    whole = {name for name in whole & set(columns) if (columns[name] % 1 == 0).all()}
    yield Table(columns, units, frozenset(whole), tuple(keys), table.main, table.axis, table.log)


def _moments(column: Array, groups: Array, firsts: Array) -> tuple[Array, Array, Array]:
    """The mean, the sample deviation and the number of values in each group."""
    known = ~np.isnan(column)
    values, owners = column[known], groups[known]
    count = np.bincount(owners, minlength=len(firsts))
    # Measured from one of its own values, a constant column keeps every digit.
    origin = np.nan_to_num(column[firsts], nan=0, posinf=0, neginf=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = origin + np.bincount(owners, values - origin[owners], len(firsts)) / count
        squares = np.bincount(owners, (values - mean[owners]) ** 2, len(firsts))
        return mean, np.where(count > 1, np.sqrt(squares / (count - 1)), np.nan), count


def _common_status(column: Array, groups: Array, firsts: Array) -> Array:
    """The status that all replicates have, or else how many have the first that is not `ok`."""
    status, sizes = column[firsts], np.bincount(groups)
    for group in np.unique(groups[column != status[groups]]):
        own = column[groups == group]
        word = own[own != "ok"][0]
        status[group] = f"{np.sum(own == word)} of {sizes[group]} {word}"
    return status
