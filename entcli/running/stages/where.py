"""`--where`: the rows that meet a condition."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from entcli.errors import UsageError
from entcli.expressions import evaluate_expression
from entcli.records.table import Table


def filter_rows(tables: Iterable[Table], condition: str) -> Iterator[Table]:
    """A name that is no plain word, such as `h_-5`, stands between backquotes."""
    quoted = {f"quoted{number}": x for number, x in enumerate(re.findall("`(.+?)`", condition))}
    for word, name in quoted.items():
        condition = condition.replace(f"`{name}`", word)
    for table in tables:
        columns = {name: values for name, values in table.items() if name.isidentifier()}
        columns |= {word: table[name] for word, name in quoted.items() if name in table}
        is_kept = np.asarray(evaluate_expression(condition, "--where", columns))
        if is_kept.dtype != bool:
            raise UsageError("--where takes a condition, such as 'h < 1.5'; add a comparison")
        yield table.take(np.flatnonzero(np.broadcast_to(is_kept, table.height)))
