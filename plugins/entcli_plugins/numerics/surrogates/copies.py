"""Random copies of the records of a batch: all the replicates of each in turn."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from entcli import Array, Batch, Chance, SeriesBatch, parallel, spans

# Given a stream for each record and replicate, it gives the values of the copies end to end.
Draw = Callable[[Array], Array]

_VALUES_AT_ONCE = 1 << 16
# Copies of more bytes than this are made only as they are needed.
_HUGE = 1 << 27


def make_copies(records: Batch, chance: Chance, draw: Draw) -> Iterator[Batch]:
    """The copies keep labels and times, but not beat annotations, which belong to the values."""
    indices = np.arange(len(records))

    def make(replicates: slice) -> Batch:
        streams = chance.streams(indices, replicates)
        copies = records.select(indices.repeat(streams.shape[1]))
        stops = copies.lengths.cumsum()
        fields: dict[str, Any] = {"starts": stops - copies.lengths, "stops": stops}
        if isinstance(records, SeriesBatch):
            time = None if records.time is None else copies.concatenate_values(records.time)
            fields |= {"time": time, "beats": None}
        return replace(copies, values=draw(streams), originals=None, **fields)

    if len(records) > 1:
        return iter([make(slice(None))])
    length = int(records.lengths[0])
    pieces = spans(len(chance), _VALUES_AT_ONCE // max(length, 1))
    is_huge = length * records.values.itemsize > _HUGE
    return map(make, pieces) if is_huge else parallel(make, pieces, "surrogates")


def make_common_streams(chance: Chance, records: int) -> Array:
    """A stream for each record, for what all its replicates share, whichever worker makes them."""
    return replace(chance.child(0), replicates=1, first=0).streams(np.arange(records))[:, 0]
