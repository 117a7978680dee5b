"""Pair counts: how often symbol a is followed, r places on, by symbol b."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from entcli import GAP, Array, DataError, SymbolBatch, kernel, require_memory, spans
from entcli_plugins.numerics.common.axes import BYTES_A_ROW
from entcli_plugins.numerics.pairs import pair_kernels
from entcli_plugins.numerics.symbols.frequencies import count_symbols
from entcli_plugins.numerics.symbols.stretches import count_without_each

MAX_LAG = 10**7
MAX_SYMBOLS = 1024
# Below this many pairs, a record is not worth a trip through Python.
_SMALL = 1 << 17
_CELLS_AT_ONCE = 1 << 19
# Any record may use the whole of an alphabet up to this size.
_SMALL_ALPHABET = 64
# The peak memory for each lag: in any case, for a pair of symbols, and for one of coordinates.
_BYTES_A_LAG, _BYTES_A_PAIR, _BYTES_TO_SOLVE = 300, 50, 300


@dataclass(frozen=True)
class PairCounts:
    """The counts of some samples. A sample is one record, or all the records that were pooled.

    - `symbols[s, a]`: the code in the records' alphabet of what is called a here
    - `singles[s, a]`: its count
    - `pairs[s, r - 1, a, b]`: the pairs at lag r
    - `places[s, r]`: the pairs that there would be without gaps; at r = 0, the length
    """

    symbols: Array
    singles: Array
    pairs: Array
    places: Array

    def __len__(self) -> int:
        return len(self.singles)

    @property
    def lags(self) -> int:
        return self.pairs.shape[1]

    @cached_property
    def frequencies(self) -> Array:
        return self.singles / self.singles.sum(axis=1, keepdims=True)

    @cached_property
    def totals(self) -> Array:
        """n(r): the pairs at each lag that touch no gap."""
        return np.einsum("srab->sr", self.pairs)

    def correlations(self) -> Array:
        """C_ab(r), the mean of (δ(x_i, a) − p_a)(δ(x_i+r, b) − p_b); NaN where there is no pair."""
        correlations = np.empty(self.pairs.shape)
        _centre(self.pairs, self.frequencies, np.empty((2, self.pairs.shape[2])), correlations)
        return correlations

    def split_by_alphabet_size(self) -> Iterator[tuple[Array, "PairCounts"]]:
        """The samples in which equally many symbols occur, with their counts of those alone."""
        occurs = self.singles > 0
        if occurs.all():
            yield np.arange(len(occurs)), self
            return
        sizes = occurs.sum(axis=1)
        for size in np.unique(sizes):
            samples = np.flatnonzero(sizes == size)
            kept = np.nonzero(occurs[samples])[1].reshape(len(samples), size)
            rows = samples[:, np.newaxis]
            pairs = self.pairs[:0]
            if self.lags:
                pairs = self.pairs[rows[..., None], :, kept[:, :, None], kept[:, None, :]]
            pairs = pairs.reshape(len(samples), size, size, self.lags).transpose(0, 3, 1, 2)
            symbols, singles = self.symbols[rows, kept], self.singles[rows, kept]
            yield samples, PairCounts(symbols, singles, pairs.copy(), self.places[samples])

    def select(self, samples: slice) -> "PairCounts":
        arrays = self.symbols, self.singles, self.pairs, self.places
        return PairCounts(*(each[samples] for each in arrays))

    def split(self) -> Iterator["PairCounts"]:
        """The samples a few at a time, so that work on their tables stays small."""
        return map(self.select, spans(len(self), _CELLS_AT_ONCE // max(self.pairs[0].size, 1)))

    def keep(self, kept: Array) -> "PairCounts":
        """The counts of these symbols alone."""
        if len(kept) == self.singles.shape[1]:
            return self
        pairs = self.pairs.take(kept, axis=2).take(kept, axis=3)
        return PairCounts(
            self.symbols[:, kept], self.singles.take(kept, axis=1), pairs, self.places
        )

    def truncate(self, lags: int) -> "PairCounts":
        return replace(self, pairs=self.pairs[:, :lags].copy(), places=self.places[:, : lags + 1])

    def add_up(self, times: int) -> "PairCounts":
        """The counts of a whole that the samples together hold so many times."""
        arrays = self.singles, self.pairs, self.places
        sums = (each.sum(axis=0, keepdims=True) // times for each in arrays)
        return PairCounts(self.symbols[:1], *sums)

    def merge(self, chosen: Array) -> "PairCounts":
        """The counts with each sample's `chosen` symbols all taken for the first of them."""
        size = chosen.shape[1]
        targets = np.where(chosen, chosen.argmax(axis=1, keepdims=True), np.arange(size))
        moves = (targets[:, np.newaxis] == np.arange(size)[:, np.newaxis]).astype(float)
        singles = np.einsum("sab,sb->sa", moves, self.singles).astype(np.int64)
        pairs = moves[:, np.newaxis] @ self.pairs @ moves[:, np.newaxis].swapaxes(2, 3)
        return replace(self, singles=singles, pairs=pairs.astype(np.int64))

    def __add__(self, other: "PairCounts") -> "PairCounts":
        symbols = np.union1d(self.symbols, other.symbols)
        size, lags = len(symbols), max(self.lags, other.lags)
        singles = np.zeros((len(self), size), np.int64)
        pairs = np.zeros((len(self), lags, size, size), np.int64)
        places = np.zeros((len(self), lags + 1), np.int64)
        for part in (self, other):
            own = symbols.searchsorted(part.symbols[0])
            singles[:, own] += part.singles
            places[:, : part.lags + 1] += part.places
            if len(own) == size:
                pairs[:, : part.lags] += part.pairs
            elif part.lags:
                pairs[:, : part.lags, own[:, np.newaxis], own] += part.pairs
        return PairCounts(np.broadcast_to(symbols, singles.shape), singles, pairs, places)


def count_pairs_or_refuse(records: SymbolBatch, lags: int) -> PairCounts:
    """`count_pairs` for an estimator that cannot do without them."""
    check_alphabet(records)
    return count_pairs(records, count_symbols(records), lags)


def check_alphabet(records: SymbolBatch) -> None:
    if len(records.alphabet) > MAX_SYMBOLS:
        raise DataError(
            f"it has {len(records.alphabet):,} symbols, and this estimator takes {MAX_SYMBOLS:,}; "
            "merge some with `recode` or `quantize`"
        )


def require_lags(
    records: SymbolBatch, singles: Array, lags: int, rows: int, by_pair: bool, solves: bool
) -> float:
    """Refuse a job that one sample has no room for. Gives its bytes for each sample of the batch.

    It counts to `lags`, perhaps `solves` the memory equation, and writes `rows`, or with `by_pair`
    that many for each pair of symbols.
    """
    # A table may go on past the end of the record; the counts do not.
    lags = max(min(lags, int(records.lengths.max())), rows)

    def price(size: int) -> float:
        a_lag = _BYTES_A_LAG + _BYTES_A_PAIR * size**2 + solves * _BYTES_TO_SOLVE * (size - 1) ** 2
        cells = size**2 if by_pair and len(records.alphabet) > 2 else 1
        return a_lag * lags + BYTES_A_ROW * rows * cells

    size = len(records.alphabet)
    if size > _SMALL_ALPHABET:
        size = int((singles > 0).sum(axis=1).max())
    require_memory(price(size), lags, f"lags of {size} symbols", "ask for fewer")
    return price(int(singles.any(axis=0).sum()))


def count_pairs(records: SymbolBatch, singles: Array, lags: int) -> PairCounts:
    """Count up to `lags`, or as far as the longest record goes. `singles` is `count_symbols`.

    A batch with borders gives the counts without each stretch.
    """
    lags = max(min(lags, int(records.lengths.max()) - 1), 0)
    symbols = np.flatnonzero(singles.any(axis=0))
    samples, size = len(singles), len(symbols)
    known = singles.take(symbols, axis=1) if records.borders is None else None
    if known is None:
        singles = count_without_each(records, 0, count_symbols)
    if lags and size:
        records = renumber_symbols(records, symbols)
    return PairCounts(
        np.broadcast_to(symbols, (len(singles), size)),
        singles.take(symbols, axis=1),
        count_without_each(records, lags, lambda x: _count_tables(x, samples, lags, size, known)),
        count_without_each(records, lags, lambda x: _count_places(x.lengths, samples, lags)),
    )


def _count_tables(
    records: SymbolBatch, samples: int, lags: int, size: int, singles: Array | None
) -> Array:
    pairs = np.zeros((samples, lags, size, size), np.int64)
    lengths, owners = records.lengths, np.arange(len(records)) % samples
    if pairs.size:
        small = lengths * np.minimum(lengths // 2, lags) < _SMALL
        if small.any():
            starts, stops = records.starts[small], records.stops[small]
            pair_kernels.count_each(records.values, starts, stops, owners[small], pairs)
        for index in np.flatnonzero(~small):
            codes = records.values[records.starts[index] : records.stops[index]]
            own_singles = (
                singles[index] if singles is not None and samples == len(records) else None
            )
            reach = min(lags, len(codes) - 1)
            pairs[owners[index], :reach] += _count_long(codes, size, reach, own_singles)
    return pairs


def renumber_symbols(records: SymbolBatch, symbols: Array) -> SymbolBatch:
    """The records with codes 0, 1, ... for the symbols that occur, which keeps tables small."""
    if symbols[-1] == len(symbols) - 1:
        return records
    table = np.full(len(records.alphabet) + 1, GAP, records.values.dtype)
    table[symbols] = range(len(symbols))
    packed = SymbolBatch.from_lengths(
        table[records.concatenate_values(records.values)], records.lengths, alphabet=()
    )
    return replace(records, values=packed.values, starts=packed.starts, stops=packed.stops)


def _count_places(lengths: Array, samples: int, lags: int) -> Array:
    if samples == len(lengths):
        return np.maximum(lengths[:, np.newaxis] - np.arange(lags + 1), 0)
    # From one lag to the next, every record that is long enough loses one pair.
    longer = len(lengths) - np.bincount(np.minimum(lengths, lags), minlength=lags + 1).cumsum()
    return (lengths.sum() - np.r_[0, longer[:-1].cumsum()])[np.newaxis]


def _count_long(codes: Array, size: int, lags: int, singles: Array | None) -> Array:
    if singles is None:
        record = SymbolBatch.from_lengths(codes, [len(codes)], alphabet=("",) * size)
        singles = count_symbols(record)[0]
    # Without gaps, the pairs of the last symbol follow from the others.
    counted = size - 1 if size > 1 and singles.sum() == len(codes) else size
    method = _choose_method(counted, lags)
    if method is pair_kernels.count_directly or counted == size:
        return method(codes, size, lags)
    pairs = np.empty((lags, size, size), np.int64)
    pairs[:, :-1, :-1] = method(codes, counted, lags)
    _complete(codes, np.tile(singles, (2, 1)), pairs)
    return pairs


def _choose_method(size: int, lags: int) -> Callable[[Array, int, int], Array]:
    """The method with the lowest measured cost, in nanoseconds a symbol."""
    costs = {
        pair_kernels.count_directly: 0.6 * lags,
        pair_kernels.count_by_bit_planes: 0.1 * size + 0.0008 * size**2 * (lags // 64 + 1) * 64,
        pair_kernels.count_by_transforms: 7.0 * size + 0.25 * size**2,
    }
    return min(costs, key=costs.__getitem__)


@kernel
def _complete(codes: Array, margins: Array, pairs: Array) -> None:
    """Fill in the last row and column from the margins, which lose one symbol at each lag."""
    last = pairs.shape[1] - 1
    for lag in range(len(pairs)):
        table = pairs[lag]
        margins[0, codes[len(codes) - 1 - lag]] -= 1
        margins[1, codes[lag]] -= 1
        for first in range(last):
            table[first, last] = margins[0, first]
            for second in range(last):
                table[first, last] -= table[first, second]
        for second in range(last + 1):
            table[last, second] = margins[1, second]
            for first in range(last):
                table[last, second] -= table[first, second]


@kernel
def add_margins(table: Array, margins: Array) -> float:
    """Set the sums of the rows and of the columns, and return the sum of all."""
    total = 0.0
    margins[:] = 0
    for a in range(len(table)):
        for b in range(len(table)):
            margins[0, a] += table[a, b]
            margins[1, b] += table[a, b]
            total += table[a, b]
    return total


@kernel
def _centre(pairs: Array, frequencies: Array, margins: Array, correlations: Array) -> None:
    size = pairs.shape[2]
    for sample in range(len(pairs)):
        p = frequencies[sample]
        for lag in range(pairs.shape[1]):
            table = pairs[sample, lag]
            total = add_margins(table, margins)
            for a in range(size):
                for b in range(size):
                    excess = table[a, b] - p[b] * margins[0, a] - p[a] * margins[1, b]
                    correlations[sample, lag, a, b] = excess / total + p[a] * p[b]
