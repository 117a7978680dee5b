"""The two strands of DNA and RNA."""

from dataclasses import replace

import numpy as np

from entcli import GAP, Array, Batch, SymbolBatch


def has_strands(records: Batch) -> bool:
    return isinstance(records, SymbolBatch) and records.alphabet in (tuple("ACGT"), tuple("ACGU"))


def complement(codes: Array) -> Array:
    return np.where(codes == GAP, codes, 3 - codes)


def reverse_some(records: Batch, which: Array) -> Batch:
    """The records, with the reverse complements of these in their place, or a series' reverse."""
    records = records.separate()
    backwards = records.values[::-1]
    total = 2 * len(records.values)
    return replace(
        records,
        values=np.concatenate(
            [records.values, complement(backwards) if has_strands(records) else backwards]
        ),
        starts=np.where(which, total - records.stops, records.starts),
        stops=np.where(which, total - records.starts, records.stops),
    ).separate()
