"""The records that a source or a mapping gives to Python."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any

from entcli.records.batch import Batch


class Records(Sequence[Any]):
    """A sequence of `Symbols` or `Series`. They stay in batches until one is asked for."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self.batches = list(batches)
        self._firsts = list(accumulate(map(len, self.batches), initial=0))

    def __len__(self) -> int:
        return self._firsts[-1]

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self.batches)

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return list(map(self.__getitem__, chosen))
        number = bisect_right(self._firsts, chosen) - 1
        return self.batches[number].record(chosen - self._firsts[number])

    def __repr__(self) -> str:
        return f"Records({self[:3]}{' and more' * (len(self) > 3)})"
