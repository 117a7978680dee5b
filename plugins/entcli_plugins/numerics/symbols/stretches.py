"""Counts without each stretch of a sample, by subtraction from the whole.

Whatever spans several places belongs to the stretch in which it starts. So each thing is left out
just once, whereas a gap also takes whatever reaches into it.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from entcli import Array, SymbolBatch


def count_without_each(
    records: SymbolBatch, reach: int, count: Callable[[SymbolBatch], Array]
) -> Array:
    """`count(records)` by sample, for things that end within `reach` places after their start."""
    if records.borders is None:
        return count(records)
    edges = np.ascontiguousarray(records.starts + records.borders.T)
    ends = np.minimum(edges[1:] + reach, records.stops)
    found = []
    for first, last, end in zip(edges, edges[1:], ends, strict=False):
        # Most records of a pool have no part in a given stretch.
        used = np.union1d(np.flatnonzero(first < last), [0]) if records.pooled else slice(None)
        whole, beyond = (
            replace(records, starts=start[used], stops=end[used], labels={}, borders=None)
            for start in (first, last)
        )
        found.append(count(whole) - count(beyond) if reach else count(whole))
    by_stretch = np.stack(found, axis=1)
    rest = by_stretch.sum(axis=1, keepdims=True) - by_stretch
    return rest.reshape(len(rest) * len(found), *rest.shape[2:])


def count_values_by_stretch(records: SymbolBatch, borders: Array) -> Array:
    """By record and stretch, the places that are no gaps."""
    edges = borders + records.starts[:, np.newaxis]
    parts = replace(records, starts=edges[:, :-1].ravel(), stops=edges[:, 1:].ravel())
    return (parts.lengths - parts.count_gaps()).reshape(len(records), -1)
