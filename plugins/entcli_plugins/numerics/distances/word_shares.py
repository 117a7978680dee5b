"""The words of each record, in order, with their shares of all its words."""

from dataclasses import dataclass

import numpy as np

from entcli import Array, SymbolBatch, UsageError, kernel, parallel, require_memory

_NUCLEOTIDES = (tuple("ACGT"), tuple("ACGU"))
_SYMBOLS_A_PIECE = 1 << 20


@dataclass(frozen=True)
class WordShares:
    """Record i has the entries from `edges[i]` to `edges[i + 1]`, and `totals[i]` words in all."""

    words: Array
    shares: Array
    edges: Array
    totals: Array


def measure_word_shares(records: SymbolBatch, length: int, both_strands: bool) -> WordShares:
    """With `both_strands`, a word of nucleotides and its reverse complement count as one."""
    size = max(len(records.alphabet), 1)
    if size**length >= 2**62:
        raise UsageError(f"words of {length} of these {size} symbols are too long; lower --length")
    require_memory(
        40.0 * min(records.lengths.sum(), len(records) * size**length),
        length,
        "letters a word",
        "lower --length",
    )
    both_strands &= records.alphabet in _NUCLEOTIDES

    def count(span: slice) -> list[tuple[Array, Array]]:
        own = zip(records.starts[span].tolist(), records.stops[span].tolist(), strict=True)
        return [
            _count(records.values[start:stop], size, length, both_strands) for start, stop in own
        ]

    pieces = parallel(
        count, records.cut_by_cost(records.lengths, _SYMBOLS_A_PIECE), "counting words"
    )
    words, counts = zip(*(each for piece in pieces for each in piece), strict=True)
    sizes, totals = list(map(len, words)), np.array([each.sum() for each in counts])
    shares = np.concatenate(counts) / totals.repeat(sizes)
    return WordShares(np.concatenate(words), shares, np.cumsum([0, *sizes]), totals)


def _count(codes: Array, size: int, length: int, both_strands: bool) -> tuple[Array, Array]:
    """In a table if the record is long enough to fill much of one, and otherwise by sorting."""
    is_tabled = size**length <= 2 * len(codes)
    found = np.zeros(size**length if is_tabled else len(codes), np.int64)
    total = _scan_words(codes, size, length, both_strands, is_tabled, found)
    if is_tabled:
        return (words := np.flatnonzero(found)), found[words]
    return np.unique(found[:total], return_counts=True)


@kernel
def _scan_words(
    codes: Array, size: int, length: int, both_strands: bool, is_tabled: bool, found: Array
) -> int:
    """Count or list the words that touch no gap, and return their number."""
    highest = size ** (length - 1)
    word = reverse = run = total = 0
    for place in range(len(codes)):
        code = int(codes[place])
        if code < 0:
            word = reverse = run = 0
            continue
        if run >= length:
            word -= codes[np.uint64(place - length)] * highest
        word, reverse, run = word * size + code, (reverse >> 2) + (3 - code) * highest, run + 1
        if run >= length:
            named = min(word, reverse) if both_strands else word
            if is_tabled:
                found[np.uint64(named)] += 1
            else:
                found[np.uint64(total)] = named
            total += 1
    return total
