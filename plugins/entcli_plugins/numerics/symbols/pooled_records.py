"""Pooling for estimators whose counts cannot be added."""

from dataclasses import dataclass

import numpy as np

from entcli import GAP, Array, SymbolBatch


@dataclass(frozen=True)
class PooledRecords:
    """The records themselves, kept until all of a pool have come."""

    batches: tuple[SymbolBatch, ...]

    def __add__(self, other: "PooledRecords") -> "PooledRecords":
        return PooledRecords(self.batches + other.batches)

    def samples(self, gaps: int = 1) -> SymbolBatch:
        """One record a sample. Pooled records are parted by gaps, which nothing shorter spans."""
        first = self.batches[0]
        if not first.pooled:
            return first
        codes = np.concatenate([join_with_gaps(batch, gaps) for batch in self.batches])
        return SymbolBatch.from_lengths(codes, [len(codes)], alphabet=first.alphabet)


def join_with_gaps(records: SymbolBatch, gaps: int = 1) -> Array:
    """The records end to end, each followed by gaps."""
    return np.insert(
        records.concatenate_values(records.values), records.lengths.cumsum().repeat(gaps), GAP
    )
