"""Seeing to it that a pool of windows or regions counts no place twice."""

import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict

import numpy as np

from entcli.errors import DataError
from entcli.records.record import Array
from entcli.running.samples.base import Members


class Coverage:
    """The parts of the current record that each pool has counted."""

    def __init__(self) -> None:
        self._record: object = None
        # By pool, the starts and ends of the stretches that are covered, in turn.
        self._edges: dict[int, list[int]] = defaultdict(list)
        self._counted: set[tuple[int, ...]] = set()

    def find_new(self, members: Members, namesakes: Array) -> Array:
        """The windows that do not repeat an earlier one. Any other overlap is refused."""
        batch, is_new = members.batch, []
        names, starts, ends = (batch.labels[name].tolist() for name in ("record", "start", "end"))
        records = zip(names, namesakes.tolist(), strict=True)
        for index, (record, pool) in enumerate(zip(records, members.samples.tolist(), strict=True)):
            if record != self._record:
                self._record, self._edges, self._counted = record, defaultdict(list), set()
            checksum = zlib.crc32(batch.values[batch.starts[index] : batch.stops[index]].data)
            window = pool, starts[index], ends[index], checksum
            is_new.append(starts[index] == ends[index] or window not in self._counted)
            if is_new[-1] and not _cover(self._edges[pool], starts[index], ends[index]):
                raise DataError(
                    f"windows or regions of {record[0]} overlap at {starts[index]:,}, and would be "
                    "counted twice; pool without --step, or merge the regions first"
                )
            self._counted.add(window)
        return np.flatnonzero(is_new)


def _cover(edges: list[int], start: int, end: int) -> bool:
    """Add a stretch, unless it overlaps one that is there."""
    if start == end:
        return True
    if (after := bisect_right(edges, start)) % 2 or after != bisect_left(edges, end):
        return False
    low, high = bisect_left(edges, start), bisect_right(edges, end)
    edges[low:high] = [start] * (low % 2 == 0) + [end] * (high % 2 == 0)
    return True
