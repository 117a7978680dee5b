"""`--where`: the rows that meet a condition."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from entcli.errors import UsageError
from entcli.expressions import evaluate_expression
from entcli.records.record import Array
from entcli.records.table import Table


def filter_rows(tables: Iterable[Table], condition: str) -> Iterator[Table]:
    for table in tables:
        yield table.take(np.flatnonzero(check_rows(table, condition, "--where")))


def check_rows(table: Table, condition: str, option: str) -> Array:
    """Whether each row meets it. A name that is no plain word, as `h_-5`, stands in backquotes."""
    columns = {name: values for name, values in table.items() if name.isidentifier()}
    for number, name in enumerate(re.findall("`(.+?)`", condition)):
        condition = condition.replace(f"`{name}`", word := f"quoted{number}")
        if name in table:
            columns[word] = table[name]
    is_met = np.asarray(evaluate_expression(condition, option, columns))
    if is_met.dtype != bool:
        raise UsageError(f"{option} takes a condition, such as 'h < 1.5'; add a comparison")
    return np.broadcast_to(is_met, table.height)
