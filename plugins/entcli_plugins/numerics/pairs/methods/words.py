"""Pairs by adding up what follows each word: N L m / w bit additions for words of w symbols.

The record is read as words, and their places are sorted by word. The L bits that follow a place in
a symbol's plane are a row, and the rows of one word are added up in a carry-save counter. That sum
then serves each of the word's w symbols, shifted by its place in the word.
"""

from functools import partial

import numpy as np

from entcli import Array, kernel, load_vector, pack_bits, store_vector
from entcli_plugins.numerics.common.allocation import allocate_aligned
from entcli_plugins.numerics.pairs.methods.carry_save import (
    GROUP,
    GROUP_DIGITS,
    ROW_BYTES,
    VECTOR_BYTES,
    add_counter,
    add_group,
    empty_counter,
)
from entcli_plugins.numerics.pairs.methods.pieces import cut_evenly, sum_pieces, take_padded

# A piece's plane has a byte for each word, and should fit the second cache.
_WORDS_A_PIECE = 1 << 18
_MOST_KINDS = 1 << 13
# Symbols that are turned into words at once, in the nearest cache.
_CHUNK = 1024


def estimate_time(length: int, size: int, lags: int) -> float:
    """In nanoseconds."""
    return _choose_word(length, size, lags)[0]


def count(codes: Array, size: int, lags: int) -> Array:
    word = _choose_word(len(codes), size, lags)[1]
    width = _find_width(lags, word)

    def add(span: slice, counts: Array) -> None:
        length = _CHUNK * -((span.start - span.stop) // _CHUNK)
        own = take_padded(codes, span.start, span.start + length + 8 * width + 64)
        _add_piece(own, length, word, width, counts)

    pieces = cut_evenly(len(codes), word * _WORDS_A_PIECE, _CHUNK)
    counts = sum_pieces(add, pieces, partial(np.zeros, (size, size, word + 8 * width), np.int64))
    return counts[..., word + 1 : word + 1 + lags].transpose(2, 1, 0)


def _choose_word(length: int, size: int, lags: int) -> tuple[float, int]:
    """The least time and the length of word that takes it. Longer words have more kinds."""

    def estimate(word: int) -> float:
        words, width = length / word, _find_width(lags, word)
        pieces = -(-words // _WORDS_A_PIECE)
        kinds = min((size + 1) ** word * pieces, words)
        rows = words + kinds * (40 + 20 * word)
        additions = rows * width * max(0.35 / VECTOR_BYTES, 0.009)
        a_plane = 0.25 * words + additions + 12 * pieces * word * size * width
        return 27_000 + 1.4 * words + size * a_plane

    return min((estimate(w), w) for w in (1, 2, 4, 8) if (size + 1) ** w <= _MOST_KINDS)


def _find_width(lags: int, word: int) -> int:
    """The bytes in a row, which starts where its word does."""
    return VECTOR_BYTES * -(-(lags + word) // (8 * VECTOR_BYTES))


def _add_piece(codes: Array, length: int, word: int, width: int, counts: Array) -> None:
    """Add to `counts[b, a, word + lag]` the pairs that start among the first `length` codes.

    Rows start on whole bytes, so `bits` holds a copy of the plane for each of a byte's 8 / w words.
    Then come a row of zeros, which fills up groups, and room for rows of carries.
    """
    size, words = len(counts), length // word
    kinds, stride = (size + 1) ** word, len(codes) // 8 - 8
    zeros = 8 // word * stride
    spelt, tallies = np.empty(words + _CHUNK, np.uint16), np.zeros(kinds, np.int64)
    _spell_words(codes[:length], size, word, spelt, spelt.view(np.uint32), tallies)
    groups = -(-tallies // GROUP)
    firsts = np.zeros(kinds + 1, np.int64)
    np.cumsum(GROUP * groups, out=firsts[1:])
    most = int(groups.max()) + GROUP
    rows = np.full(firsts[-1] + most, zeros, np.uint32)
    rows[-most:] = np.arange(0, most * ROW_BYTES, ROW_BYTES)
    _sort_rows(spelt[:words], 8 // word, stride, firsts.copy(), rows)
    carries = zeros + width
    bits = allocate_aligned(1, (carries + most * ROW_BYTES) // 8)[0].view(np.uint8)
    bits[zeros:carries] = 0
    digits = GROUP_DIGITS * -(-words.bit_length() // GROUP_DIGITS)
    counters = allocate_aligned((1 + word * size) * digits, ROW_BYTES // 8).view(np.uint8)
    counters = counters.reshape(-1, digits, ROW_BYTES)
    counters[:] = 0
    planes = bits[:zeros].view(np.uint64).reshape(8 // word, -1)
    for second in range(size):
        _pack_plane(codes, second, word, planes)
        _add_rows(bits, carries, rows, firsts, tallies, word, width, counters, counts[second])


@kernel
def _spell_words(
    codes: Array, size: int, word: int, spelt: Array, in_twos: Array, tallies: Array
) -> None:
    """Each word as a number in base `size + 1`, whose last digit stands for all other codes.

    Neighbours are joined in place until they are whole words. `in_twos` is a view of `spelt`.
    """
    for start in range(0, len(codes), _CHUNK):
        own, at = codes[start:], start // word
        digits = spelt[at:]
        for place in range(_CHUNK):
            digits[place] = min(np.uint16(own[place]), np.uint16(size))
        count, base = _CHUNK, size + 1
        while count * word > _CHUNK:
            for place in range(0, count // 2, 16):
                two = load_vector(in_twos, at // 2 + place, 16)
                low, high = two.astype(np.uint16), (two >> 16).astype(np.uint16)
                store_vector(digits, place, low + high * base)
            count, base = count // 2, base * base
        for place in range(count):
            tallies[digits[place]] += 1


@kernel
def _sort_rows(spelt: Array, copies: int, stride: int, ends: Array, rows: Array) -> None:
    """List where the rows of each kind of word start in the planes."""
    for copy in range(copies):
        for byte in range(len(spelt) // copies):
            kind = spelt[np.uint64(byte * copies + copy)]
            end = ends[kind]
            rows[np.uint64(end)] = copy * stride + byte
            ends[kind] = end + 1


@kernel
def _pack_plane(codes: Array, symbol: int, word: int, planes: Array) -> None:
    for at in range(planes.shape[1]):
        for copy in range(len(planes)):
            planes[copy, at] = pack_bits(load_vector(codes, 64 * at + copy * word, 64) == symbol)


@kernel
def _add_rows(
    bits: Array,
    carries: int,
    rows: Array,
    firsts: Array,
    tallies: Array,
    word: int,
    width: int,
    counters: Array,
    counts: Array,
) -> None:
    """The last counter is for the word in hand, the others for each symbol and place in a word."""
    size, counter = len(counts), counters[len(counters) - 1]
    for start in range(0, width, ROW_BYTES):
        part = min(width - start, ROW_BYTES)
        # The last kind has no symbol that is counted.
        for kind in range(len(tallies) - 1):
            if tallies[kind] == 0:
                continue
            # The carries that a round leaves are the rows of the next, four digits higher.
            first, offset, count, digits = firsts[kind], start, tallies[kind], 0
            while tallies[kind] >> digits:
                groups = (count + GROUP - 1) // GROUP
                own = counter[digits:]
                _clear_rows(own, 0, GROUP_DIGITS, part)
                for group in range(groups):
                    out = carries + group * ROW_BYTES
                    add_group(bits, rows[first + GROUP * group :], offset, part, own, out)
                _clear_rows(bits, carries + groups * ROW_BYTES, -groups % GROUP, part)
                first, offset, count = firsts[len(tallies)], carries, groups
                digits += GROUP_DIGITS
            rest = kind
            for place in range(word):
                rest, symbol = divmod(rest, size + 1)
                if symbol < size:
                    add_counter(counter, digits, part, counters[symbol * word + place])
        for symbol in range(size):
            for place in range(word):
                at = 8 * start + word - place
                empty_counter(counters[symbol * word + place], part, counts[symbol], at)


@kernel
def _clear_rows(bits: Array, start: int, count: int, width: int) -> None:
    for at in range(start, start + count * ROW_BYTES, ROW_BYTES):
        for column in range(at, at + width, VECTOR_BYTES):
            store_vector(bits, column, load_vector(bits, column, VECTOR_BYTES) & 0)
