"""`--nearest`: each record's closest other."""

from collections.abc import Iterable, Iterator

import numpy as np

from entcli.errors import UsageError
from entcli.records.namesakes import NamesakeCounter
from entcli.records.schema import Column, Role
from entcli.records.table import Table, group_in_order


def keep_nearest(tables: Iterable[Table]) -> Iterator[Table]:
    """By the first main column, with the `margin` to the next. No part may split a record."""
    return map(_keep_nearest, tables)


def _keep_nearest(table: Table) -> Table:
    if "other" not in table:
        raise UsageError(
            "--mean has averaged over all the pairs, so none is nearest; leave out --mean or "
            "--nearest"
        )
    keys = {name: table[name] for name in table.row_keys}
    namesakes = NamesakeCounter().count(keys, table.scopes, table.height)
    groups, _ = group_in_order([*(keys[x] for x in keys if x != "other"), namesakes], table.height)
    column = table.describe(table.main[0])
    is_distance = column.comparison and column.comparison.is_distance
    distances = table[table.main[0]] * (1.0 if is_distance else -1.0)
    order = np.lexsort((distances, groups))
    bests = np.flatnonzero(np.diff(groups[order], prepend=-1))
    has_next = np.append(groups[order], -1)[bests + 1] == groups[order[bests]]
    with np.errstate(invalid="ignore"):
        margins = np.diff(distances[order], append=np.nan)[bests]
    nearest = table.take(order[bests])
    nearest["other"][np.isnan(nearest[table.main[0]])] = None
    result = Table({})
    for name, values in nearest.items():
        if name == column.status:
            margin = Column(Role.VALUE, column.unit, status=name)
            result.add_column("margin", np.where(has_next, margins, np.nan), margin)
        result.add_column(name, values, table.describe(name))
    return result
