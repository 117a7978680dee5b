"""Telling apart records of one name, once they have been cut into windows or replicated."""

from collections.abc import Mapping
from itertools import repeat

import numpy as np

from entcli.records.labels import Scope, Scopes
from entcli.records.record import Array


class NamesakeCounter:
    """Numbers the records of each name from 1, as their parts come by.

    A stream does not say where a record ends. But no record has its first part twice, so a part
    with the same place and labels as that one begins the next record of that name.
    """

    def __init__(self) -> None:
        self._seen: dict[object, tuple[object, int]] = {}

    def count(self, keys: Mapping[str, Array], scopes: Scopes, size: int) -> Array:
        """Each part's number. `keys` are its labels, and in a table its axes too."""
        naming, placing = [], []
        for name, values in keys.items():
            if scopes.get(name) in (Scope.FILE, Scope.RECORD, Scope.EPOCH):
                naming.append(values.tolist())
            # The times and the deviation that come with a window differ between namesakes.
            elif scopes.get(name) is not Scope.WINDOW or values.dtype.kind != "f":
                placing.append(values.tolist())
        numbers = []
        rows = (zip(repeat(0, size), *columns, strict=True) for columns in (naming, placing))
        for record, place in zip(*rows, strict=True):
            first, number = self._seen.get(record, (place, 0))
            if place == first:
                self._seen[record] = first, (number := number + 1)
            numbers.append(number)
        return np.array(numbers, np.int64)
