"""Counting the pairs of a batch: by record or pooled, whole or without each stretch."""

from dataclasses import replace

import numpy as np

from entcli import GAP, Array, SymbolBatch
from entcli_plugins.numerics.pairs.counts import PairCounts, check_alphabet
from entcli_plugins.numerics.pairs.long_records import count_long_record
from entcli_plugins.numerics.pairs.methods import direct
from entcli_plugins.numerics.symbols.frequencies import count_symbols
from entcli_plugins.numerics.symbols.stretches import count_without_each

# Below this many pairs, a record is not worth a trip through Python.
_SMALL = 1 << 17


def count_pairs_or_refuse(records: SymbolBatch, lags: int) -> PairCounts:
    """`count_pairs` for an estimator that cannot do without them."""
    check_alphabet(records)
    return count_pairs(records, count_symbols(records), lags)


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
            direct.count_each(records.values, starts, stops, owners[small], pairs)
        for index in np.flatnonzero(~small):
            codes = records.values[records.starts[index] : records.stops[index]]
            if singles is not None and samples == len(records):
                own = singles[index]
            else:
                own = count_symbols(
                    SymbolBatch.from_lengths(codes, [len(codes)], alphabet=("",) * size)
                )[0]
            reach = min(lags, len(codes) - 1)
            pairs[owners[index], :reach] += count_long_record(codes, own, reach)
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
