"""The symbols in each column of an alignment."""

from dataclasses import dataclass

import numpy as np

from entcli import Array, SymbolBatch, kernel, require_memory


@dataclass(frozen=True)
class ColumnCounts:
    """By column and symbol, with the gaps last."""

    counts: Array

    def __add__(self, other: "ColumnCounts") -> "ColumnCounts":
        shorter, longer = sorted([self.counts, other.counts], key=len)
        total = longer.copy()
        total[: len(shorter)] += shorter
        return ColumnCounts(total)


def count_columns(records: SymbolBatch) -> ColumnCounts:
    longest, width = int(records.lengths.max()), len(records.alphabet) + 1
    require_memory((32 * width + 250) * longest, longest, "columns", "measure them in parts")
    counts = np.zeros((longest, width), np.int64)
    _count(records.values, records.starts, records.stops, counts)
    return ColumnCounts(counts)


@kernel
def _count(codes: Array, starts: Array, stops: Array, counts: Array) -> None:
    for record in range(len(starts)):
        own = codes[starts[record] : stops[record]]
        for column in range(len(own)):
            counts[column, own[column]] += 1
