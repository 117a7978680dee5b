"""How the number of copies of a symbol varies from one window of length L to another."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from entcli import Array, SymbolBatch, kernel, parallel, spans
from entcli_plugins.numerics.pairs.counts import check_alphabet
from entcli_plugins.numerics.symbols.frequencies import count_symbols

_WINDOWS, _SUM, _HIGH, _LOW = range(4)


@dataclass(frozen=True)
class WindowSums:
    """`sums[s, a, l]` is about the copies of symbol a in the windows of length `lengths[l]`.

    It holds the number of windows that touch no gap, the sum of the copies, and the sum of their
    squares in two halves of 32 bits: whole numbers all, which add up exactly.
    """

    sums: Array
    singles: Array
    longest: Array

    def __add__(self, other: "WindowSums") -> "WindowSums":
        longest = np.maximum(self.longest, other.longest)
        return WindowSums(self.sums + other.sums, self.singles + other.singles, longest)

    def select(self, samples: Array) -> "WindowSums":
        return WindowSums(self.sums[samples], self.singles[samples], self.longest[samples])

    def windows(self) -> Array:
        return self.sums[..., _WINDOWS].max(axis=1)

    def variances(self) -> Array:
        """D(L): half the sum over the symbols, which for two is the variance of either."""
        windows = np.where(self.windows() > 0, self.windows(), np.nan)[:, np.newaxis]
        squares = self.sums[..., _HIGH] * 2.0**32 + self.sums[..., _LOW]
        each = np.maximum(squares / windows - (self.sums[..., _SUM] / windows) ** 2, 0)
        return each.sum(axis=1) / (1 if self.singles.shape[1] <= 2 else 2)

    def variance_of_one(self) -> Array:
        """D(1), of which uncorrelated symbols would give L times as much."""
        total = self.singles.sum(axis=1, keepdims=True)
        return (1 - ((self.singles / np.where(total > 0, total, np.nan)) ** 2).sum(axis=1)) / 2


def sum_windows(records: SymbolBatch, lengths: Array) -> WindowSums:
    check_alphabet(records)
    singles = count_symbols(records)
    samples, size = singles.shape
    sums = np.zeros((samples, 1 if size <= 2 else size, len(lengths), 4), np.int64)
    codes = records.concatenate_values(records.values)
    starts, stops, owners = _find_runs(codes, records.lengths)
    before = np.zeros(len(codes) + 1, np.int32)
    for symbol in [0] if size <= 2 else np.flatnonzero(singles.any(axis=0)).tolist():
        _count_before(codes, symbol, before)

        def add(span: slice) -> Array:
            found = np.zeros((samples, len(lengths[span]), 4), np.int64)
            _add_windows(before, starts, stops, owners % samples, lengths[span], found)
            return found

        pieces = spans(len(lengths), max((1 << 25) // max(len(codes), 1), 1))
        sums[:, symbol] = np.concatenate(list(parallel(add, pieces, "summing windows")), axis=1)
    longest = records.lengths.max(keepdims=True) if records.pooled else records.lengths
    return WindowSums(sums, singles, longest)


def _find_runs(codes: Array, lengths: Array) -> tuple[Array, Array, Array]:
    """The stretches between gaps and the ends of records, and the record of each."""
    ends = lengths.cumsum()
    edges = np.unique(np.r_[0, ends, np.flatnonzero(np.diff(codes < 0)) + 1])
    known = codes[edges[:-1]] >= 0
    return edges[:-1][known], edges[1:][known], ends.searchsorted(edges[:-1][known], "right")


@kernel
def _count_before(codes: Array, symbol: int, before: Array) -> None:
    """It may wrap round, which leaves the differences within a window as they are."""
    copies = 0
    for place in range(len(codes)):
        copies += codes[place] == symbol
        before[place + 1] = copies


@kernel
def _add_windows(
    before: Array, starts: Array, stops: Array, owners: Array, lengths: Array, sums: Array
) -> None:
    for run in range(len(starts)):
        for column in range(len(lengths)):
            if starts[run] + lengths[column] > stops[run]:
                break
            opening = before[starts[run] :]
            closing = before[starts[run] + lengths[column] : stops[run] + 1]
            total = high = low = 0
            for index in range(len(closing)):
                copies: Any = np.int64(np.uint32(closing[index] - opening[index]))
                total += copies
                high += (copies * copies) >> 32
                low += (copies * copies) & 0xFFFFFFFF
            own = sums[owners[run], column]
            own[_WINDOWS] += len(closing)
            own[_SUM] += total
            own[_HIGH] += high
            own[_LOW] += low
