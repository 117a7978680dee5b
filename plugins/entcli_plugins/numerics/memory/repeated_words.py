"""How often two long words of a record are equal.

Words are told apart by a rolling hash, and counted in an open table. In a long record only a share
of the different words is counted, chosen by their hash.
"""

from typing import Any

import numpy as np

from entcli import Array, SymbolBatch, kernel, load_vector, pack_bits

U = np.uint64
_TABLE_BITS = 16
_MULTIPLIER = 0x5851F42D4C957F2D
_WORDS_AT_ONCE = 1 << 14


def find_repeated_shares(records: SymbolBatch, wanted: Array, lengths: Array) -> Array:
    """By record, the share of the pairs of its words of this length that are equal, if wanted."""
    chosen, shares = np.flatnonzero(np.bincount(wanted)), np.zeros(len(records))
    if len(chosen):
        own, found = records.select(chosen), np.empty(len(chosen))
        scratch = np.empty((1 << _TABLE_BITS, 2), U), np.empty(_WORDS_AT_ONCE + 1, U)
        whole_lengths = np.ceil(lengths[chosen]).astype(np.int64)
        _count_equal_words(own.values, own.starts, own.stops, whole_lengths, *scratch, found)
        shares[chosen] = found
    return shares


@kernel
def _count_equal_words(
    codes: Array,
    starts: Array,
    stops: Array,
    lengths: Array,
    table: Array,
    hashes: Array,
    shares: Array,
) -> None:
    for record in range(len(starts)):
        own, length = codes[starts[record] : stops[record]], lengths[record]
        bits = 1
        while 1 << bits < 2 * len(own):
            bits += 1
        shift, slots = U(64 - bits), U(1 << min(bits, _TABLE_BITS))
        highest = (slots << shift) - U(1)
        table[:slots] = 0
        start, words, different, equal = 0, 0, 0, 0.0
        while start + length <= len(own):
            stop = _find_gap(own, start, min(start + _WORDS_AT_ONCE + length - 1, len(own)))
            if stop - start < length:
                start = stop + 1
                continue
            kept = _list_hashes(own[start:stop], length, highest, hashes)
            start, words = stop - length + 1, words + stop - start - length + 1
            for word in hashes[:kept]:
                if different + 1 == slots:
                    break
                slot = word >> shift
                while table[slot, 1] and table[slot, 0] != word:
                    slot = (slot + U(1)) & (slots - U(1))
                different, equal = different + (table[slot, 1] == 0), equal + table[slot, 1]
                table[slot, 0], table[slot, 1] = word, table[slot, 1] + U(1)
        shares[record] = 2 * equal * ((1 << bits) / slots) / max(words, 1) ** 2


@kernel
def _find_gap(codes: Array, start: int, stop: int) -> int:
    """The first gap from `start`, or else `stop`."""
    while start + 64 <= stop and pack_bits(load_vector(codes, start, 64) < 0) == 0:
        start += 64
    while start < stop and codes[start] >= 0:
        start += 1
    return start


@kernel
def _list_hashes(codes: Array, length: int, highest: Any, hashes: Array) -> Any:
    """Of the words in a stretch without gaps, those up to `highest`. Gives their number.

    Each hash waits for the one before it, so the two halves of the stretch take turns.
    """
    half, is_odd = divmod(len(codes) - length + 1, 2)
    later = codes[half:]
    first, second, oldest = U(0), U(0), U(_MULTIPLIER)
    for place in range(length):
        first, second = _append(first, codes[place]), _append(second, later[place])
        oldest *= U(_MULTIPLIER)
    kept = U(0)
    for turn in range(half):
        hashes[kept] = first
        kept += U(first <= highest)
        hashes[kept] = second
        kept += U(second <= highest)
        leaving, entering = U(turn), U(min(turn + length, len(later) - 1))
        first = _append(first, codes[entering]) - U(codes[leaving] + 1) * oldest
        second = _append(second, later[entering]) - U(later[leaving] + 1) * oldest
    hashes[kept] = second
    return kept + U(is_odd and second <= highest)


@kernel
def _append(word: Any, code: int) -> Any:
    return (word + U(code + 1)) * U(_MULTIPLIER)
