"""The entropy of short words in many windows, each counted from the one before.

The sum of c log c over the counts is kept in fixed point. It is then exact, and the same whether a
window was slid to or counted afresh.
"""

from functools import cache

import numpy as np

from entcli import Array, SymbolBatch, kernel, load_vector, store_vector

_LONGEST = (1 << 14) - 1
_WORD_BITS = 16
_LANES = 32
_UNIT = 2.0**45


def can_slide(records: SymbolBatch, length: int) -> Array:
    """For each record, whether it and words of this length are short enough."""
    return (records.lengths <= _LONGEST) & (_count_bits(records) * length <= _WORD_BITS)


def slide_entropies(records: SymbolBatch, lengths: Array) -> Array:
    """The entropy in bits, the different words and all words, each by record and word length."""
    records, bits = records.trim(), _count_bits(records)
    terms = _tabulate_terms(int(records.lengths.max()).bit_length())
    words = np.empty(len(records.values), np.uint32)
    found = np.empty((len(lengths), 3, len(records)))
    are_apart, typical = (records.starts[1:] >= records.stops[:-1]).all(), records.lengths.mean()
    for length, own in zip(lengths.tolist(), found, strict=True):
        counts = np.zeros((1 << bits * length) + 1, np.uint32)
        _number_words(records.values, bits, length, words)
        count = _count_afresh if are_apart and len(counts) <= 2 * typical else _slide
        count(words, records.starts, records.stops - length + 1, terms, counts, own)
    # The fixed point is good to 13 decimals, and any further ones would be noise.
    found[:, 0] = found[:, 0].round(13)
    return found.transpose(1, 2, 0)


def _count_bits(records: SymbolBatch) -> int:
    return max(len(records.alphabet) - 1, 1).bit_length()


@cache
def _tabulate_terms(bits: int) -> Array:
    """c log₂ c in fixed point, and what it gains from c to c + 1."""
    counts = np.arange((1 << bits) + 1)
    terms = np.rint(counts * np.log2(np.maximum(counts, 1)) * _UNIT).astype(np.int64)
    return np.array([terms[:-1], np.diff(terms)])


@kernel
def _number_words(codes: Array, bits: int, length: int, words: Array) -> None:
    """The word that starts at each place; one past the largest if it touches a gap."""
    count, broken = max(len(codes) - length + 1, 0), 1 << bits * length
    # A gap is −1, and so makes its word negative.
    for start in range(0, count - _LANES + 1, _LANES):
        lanes = load_vector(codes, start, _LANES).astype(np.int32)
        for place in range(1, length):
            lanes |= load_vector(codes, start + place, _LANES).astype(np.int32) << bits * place
        signs = lanes >> 31
        store_vector(words, start, (lanes & ~signs | signs & broken).astype(np.uint32))
    for start in range(count - count % _LANES, count):
        word = 0
        for place in range(length):
            word |= codes[start + place] << bits * place
        words[start] = broken if word < 0 else word


@kernel
def _slide(
    words: Array, starts: Array, stops: Array, terms: Array, counts: Array, found: Array
) -> None:
    values, gains = terms[0], terms[1]
    first = last = total = different = 0
    for record in range(len(starts)):
        start, stop = starts[record], max(stops[record], starts[record])
        overlaps = first <= start <= last <= stop
        for word in words[first : start if overlaps else last]:
            counts[word] = count = counts[word] - np.uint32(1)
            total, different = total - gains[count], different - (count == 0)
        for word in words[last if overlaps else start : stop]:
            count = counts[word]
            counts[word] = count + np.uint32(1)
            total, different = total + gains[count], different + (count == 0)
        first, last = start, stop
        _put_row(stop - start, int(counts[-1]), total, different, values, found, record)


@kernel
def _count_afresh(
    words: Array, starts: Array, stops: Array, terms: Array, counts: Array, found: Array
) -> None:
    """As `_slide`, and faster if records share no words and the counts are few."""
    values, gains = terms[0], terms[1]
    for record in range(len(starts)):
        own = words[starts[record] : max(stops[record], starts[record])]
        total = different = 0
        for index in range(len(own)):
            count = counts[own[index]]
            counts[own[index]], total = count + np.uint32(1), total + gains[count]
        for word in range(len(counts)):
            different += counts[word] > 0
        _put_row(len(own), int(counts[-1]), total, different, values, found, record)
        counts[:] = 0


@kernel
def _put_row(
    words: int, broken: int, total: int, different: int, values: Array, found: Array, record: int
) -> None:
    """From sums that still include the `broken` words, which touch a gap."""
    whole = words - broken
    found[0, record] = (values[whole] - total + values[broken]) / (_UNIT * whole)
    found[1, record], found[2, record] = different - (broken > 0), whole
