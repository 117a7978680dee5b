"""`--wide` on epochs: one row an epoch, with the values of all its channels side by side."""

from collections.abc import Iterable, Iterator

from entcli.records.labels import Scope
from entcli.records.table import Table, row_groups
from entcli.running.features import FeatureTable


def spread_epochs(tables: Iterable[Table]) -> Iterator[Table]:
    """Each table is a whole one. The values of a sweep go side by side too."""
    for whole in tables:
        table = FeatureTable(whole, whole.schema)
        scopes = table.scopes
        if Scope.EPOCH in scopes.values() and table.height:
            labels = ["record"] * ("record" in scopes) + _list_swept(table)
            table = table.spread(*labels) if labels else table
        yield table


def _list_swept(table: Table) -> list[str]:
    """The numbers that vary within an epoch of a record, as a label from a sheet does not."""
    conditions = [name for name, scope in table.scopes.items() if scope is Scope.SWEEP]
    others = [table[name] for name in table.scopes if name not in conditions]
    samples, firsts = row_groups(others, table.height)
    numeric = [name for name in conditions if table[name].dtype != object]
    return [name for name in numeric if (table[name] != table[name][firsts[samples]]).any()]
