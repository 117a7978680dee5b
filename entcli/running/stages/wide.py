"""`--wide`: one row a sample, with a column for each value at each point of the axis."""

from collections.abc import Iterable, Iterator

import numpy as np

from entcli.limits import require_memory
from entcli.records.namesakes import NamesakeCounter
from entcli.records.record import Array
from entcli.records.schema import Role, Schema
from entcli.records.table import Table, collect, group_in_order, row_groups
from entcli.running.stages.statuses import merge_side_by_side


def spread_axis(tables: Iterable[Table]) -> Iterator[Table]:
    """The whole table, since the curves of later samples may reach further than the first."""
    if (table := collect(tables)) is None:
        return
    if not table.axis:
        yield table
        return
    keys = {name: table[name] for name in table.row_keys}
    namesakes = NamesakeCounter().count(keys, table.scopes, table.height)
    samples, firsts = group_in_order(
        [*map(keys.__getitem__, table.scopes), namesakes], table.height
    )
    points, examples = row_groups([table[name] for name in table.axis], table.height)
    require_memory(
        40.0 * len(firsts) * len(examples) * len(table), len(examples), "columns", "ask for fewer"
    )
    endings = _name_points(table, examples)
    columns: dict[str, Array] = {}
    schema: Schema = {}
    for name, values in table.items():
        column = table.describe(name)
        if column.role in (Role.VALUE, Role.STATISTIC) and values.dtype != object:
            spread = np.full((len(examples), len(firsts)), np.nan)
            spread[points, samples] = values
            for ending, own in zip(endings, spread, strict=True):
                origin = column.of and f"{column.of}_{ending}"
                columns[f"{name}_{ending}"] = own
                schema[f"{name}_{ending}"] = column._replace(of=origin)
        elif column.role is not Role.AXIS:
            is_status = column.role is Role.STATUS
            columns[name] = (
                merge_side_by_side(values, samples, points) if is_status else values[firsts]
            )
            schema[name] = column
    yield Table(columns, schema)


def _name_points(table: Table, rows: Array) -> list[str]:
    points = zip(*(table[name][rows].tolist() for name in table.axis), strict=True)
    return [
        "_".join(f"{x:.12g}" if isinstance(x, float) else str(x) for x in each) for each in points
    ]
