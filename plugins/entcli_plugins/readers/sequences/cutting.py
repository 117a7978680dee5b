"""Cutting records by intervals, wherever those came from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from entcli import GAP, Array, Batch, DataError, Scope, SymbolBatch
from entcli_plugins.readers.sequences.intervals import Interval

# Parts are views, but those on the minus strand are copied.
_VALUES_A_BATCH = 1 << 22


class Cutter:
    """Cuts batch after batch, and remembers which of the intervals' records it has not met.

    The parts have the labels `name` and `strand` if any of the intervals has one.
    """

    def __init__(self, intervals: Iterable[Interval]) -> None:
        self._intervals: dict[str, list[Interval]] = defaultdict(list)
        for interval in intervals:
            self._intervals[interval.record].append(interval)
        self._labels = [
            label
            for label in ("name", "strand")
            if any(getattr(x, label) != "." for own in self._intervals.values() for x in own)
        ]
        self.unmet = dict.fromkeys(self._intervals)

    def cut(self, batch: Batch) -> Iterator[Batch]:
        """The parts of these records: in their order, and within one in that of the intervals."""
        owners, intervals = [], []
        for index, name in enumerate(batch.labels["record"].tolist()):
            if own := self._intervals.get(name):
                self.unmet.pop(name, None)
                owners += [index] * len(own)
                intervals += own
        if not owners:
            return
        parts = cut_parts(batch.select(np.array(owners)), intervals)
        labels = {x: np.array([getattr(y, x) for y in intervals], object) for x in self._labels}
        if "name" in labels:
            parts = parts.with_labels(Scope.WINDOW, name=labels["name"])
        if "strand" not in labels:
            yield parts
            return
        for span in parts.cut_by_cost(parts.lengths, _VALUES_A_BATCH):
            yield _orient(parts.select(span), labels["strand"][span])


def cut_parts(parents: Batch, intervals: list[Interval]) -> Batch:
    """An interval of each record. One that passes the record's end stops there."""
    start, end = np.array([(x.start, x.end) for x in intervals]).T
    if (beyond := (start >= parents.lengths) & (start > 0)).any():
        name, length = parents.labels["record"][beyond][0], parents.lengths[beyond][0]
        raise DataError(f"a region starts past the end of {name}, at {length:,}; mend it")
    return parents.cut(start, np.minimum(end, parents.lengths))


def _orient(parts: Batch, strands: Array) -> Batch:
    """The parts, with those on the minus strand as their reverse complements."""
    is_minus = strands == "-"
    if "strand" in parts.labels:
        # The records were reversed before, and the label refers to the original.
        strands = np.where((parts.labels["strand"] == "-") != is_minus, "-", "+")
    parts = parts.with_labels(Scope.WINDOW, strand=strands)
    if not is_minus.any():
        return parts.trim()
    if not isinstance(parts, SymbolBatch) or "".join(parts.alphabet) not in ("ACGT", "ACGU"):
        raise DataError("only DNA and RNA have a minus strand; remove the strands of the regions")
    parts = parts.separate()
    backwards, total = parts.values[::-1], 2 * len(parts.values)
    return replace(
        parts,
        values=np.concatenate([parts.values, np.where(backwards == GAP, backwards, 3 - backwards)]),
        starts=np.where(is_minus, total - parts.stops, parts.starts),
        stops=np.where(is_minus, total - parts.starts, parts.stops),
    ).separate()
