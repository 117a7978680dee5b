"""`--where`: the rows that meet a condition."""

from collections.abc import Iterable, Iterator

import numpy as np

from entcli.errors import UsageError
from entcli.expressions import evaluate_expression
from entcli.records.table import Table


def filter_rows(tables: Iterable[Table], condition: str) -> Iterator[Table]:
    for table in tables:
        columns = {name: values for name, values in table.items() if name.isidentifier()}
        is_kept = np.asarray(evaluate_expression(condition, "--where", columns))
        if is_kept.dtype != bool:
            raise UsageError("--where takes a condition, such as 'h < 1.5'; add a comparison")
        yield table.take(np.flatnonzero(np.broadcast_to(is_kept, table.height)))
