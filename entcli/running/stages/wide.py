"""`--wide`: one row a sample, with a column for each value at each point of the axis."""

from collections.abc import Iterable, Iterator

from entcli.limits import require_memory
from entcli.records.namesakes import NamesakeCounter
from entcli.records.record import Array
from entcli.records.schema import Role
from entcli.records.table import Table, collect, group_in_order, make_empty_column, row_groups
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
    wider = Table({})
    for name, values in table.items():
        column = table.describe(name)
        if column.role in (Role.VALUE, Role.STATISTIC) and values.dtype != object:
            add_spread_columns(wider, table, name, samples, points, endings)
        elif column.role is Role.STATUS:
            wider.add_column(name, merge_side_by_side(values, samples, points), column)
        elif column.role is not Role.AXIS:
            wider.add_column(name, values[firsts], column)
    yield wider


def add_spread_columns(
    wider: Table, table: Table, name: str, rows: Array, points: Array, endings: list[str]
) -> None:
    """Add a column for each point, with its ending. Value i goes to `rows[i]` of `points[i]`."""
    column, height = table.describe(name), rows.max(initial=-1) + 1
    cells = make_empty_column(table[name], len(endings) * height).reshape(len(endings), height)
    cells[points, rows] = table[name]
    for ending, own in zip(endings, cells, strict=True):
        origin = column.of and f"{column.of}_{ending}"
        # `add_column` copies the schema each time, and a table of k-mers has 65,536 points.
        wider[title := f"{name}_{ending}"] = own
        wider.schema[title] = column._replace(of=origin)


def _name_points(table: Table, rows: Array) -> list[str]:
    points = zip(*(table[name][rows].tolist() for name in table.axis), strict=True)
    return [
        "_".join(f"{x:.12g}" if isinstance(x, float) else str(x) for x in each) for each in points
    ]
