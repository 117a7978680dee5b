"""`--format records`: from the rows that were kept, back to their records.

Each record gets two labels that lead back to it. They pass through the other stages as any do.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from entcli.records.batch import Batch
from entcli.records.labels import Scope
from entcli.records.table import Table, group_in_order, split_groups

_BATCH, _PLACE = "record's batch", "record's place"


def mark_records(batch: Batch) -> Batch:
    holder = np.empty(1, object)
    holder[0] = batch
    marks = {_BATCH: holder.repeat(len(batch)), _PLACE: np.arange(len(batch))}
    return replace(batch, originals=None).with_labels(Scope.RECORD, **marks)


def find_records(tables: Iterable[Table]) -> Iterator[Batch]:
    """Those of which any row is left."""
    for table in tables:
        for rows in split_groups(group_in_order([table[_BATCH]], table.height)[0]):
            if len(rows):
                batch = table[_BATCH][rows[0]]
                yield batch.select(np.flatnonzero(np.bincount(table[_PLACE][rows])))
