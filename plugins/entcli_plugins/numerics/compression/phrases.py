"""The phrases of Lempel and Ziv's 1976 parsing.

A phrase is the longest copy of something that starts earlier, and one symbol more. Among sorted
suffixes, the best earlier start is the nearest one on either side. It is enough to sort by as many
symbols as fit in a word, and to try all that tie; a sequence with so many ties that this gets slow
has its suffixes sorted in full.
"""

import numpy as np

from entcli import Array, kernel

U = np.uint64
_STEPS_A_SYMBOL = 16
_GAVE_UP = -1


def count_phrases(rows: Array, size: int) -> Array:
    """For each row of codes below `size`. A phrase ends at a gap, and no copy holds one."""
    return _count(rows, size, np.empty((len(rows), 0)))


def count_phrases_between(rows: Array, size: int, borders: Array) -> Array:
    """By row and stretch. A phrase across a border is shared out by its places."""
    marks = borders.astype(float)
    _count(rows, size, marks)
    return np.diff(marks, axis=1)


def _count(rows: Array, size: int, marks: Array) -> Array:
    """`marks` has rising places for each row, and each becomes the number of phrases before it."""
    count, length = rows.shape
    phrases, places = np.zeros(count, np.int64), marks.copy()
    if not length:
        return phrases
    kinds = size + bool(rows.min() < 0)
    bits, place_bits = max(kinds - 1, 1).bit_length(), length.bit_length()
    depth = (64 - place_bits) // bits
    scratch = np.empty((2, length), np.int32 if length < 2**31 else np.int64)
    phrases[:] = _GAVE_UP
    if bits <= 3 or length < 1 << 16:
        keys = np.empty(rows.shape, U)
        _fill_keys(rows, size, bits, depth, place_bits, keys)
        keys.sort(axis=1)
        keys &= U(2**place_bits - 1)
        _parse_rows(rows, keys.view(np.int64), depth, scratch, phrases, places, marks)
    for row in np.flatnonzero(phrases == _GAVE_UP):
        from pydivsufsort import divsufsort

        letters = np.where(rows[row] < 0, size, rows[row].astype(np.min_scalar_type(size)))
        order = divsufsort(letters).astype(np.int64)[np.newaxis]
        _parse_rows(
            rows[row : row + 1], order, length, scratch, phrases[row:], places[row:], marks[row:]
        )
    return phrases


@kernel
def _fill_keys(rows: Array, gap: int, bits: int, depth: int, place_bits: int, keys: Array) -> None:
    for row in range(len(rows)):
        word = U(0)
        for place in range(rows.shape[1] - 1, -1, -1):
            code = rows[row, place] if rows[row, place] >= 0 else gap
            word = word >> U(bits) | U(code) << U(bits * (depth - 1))
            keys[row, place] = word << U(place_bits) | U(place)


@kernel
def _parse_rows(
    rows: Array,
    orders: Array,
    depth: int,
    scratch: Array,
    phrases: Array,
    places: Array,
    marks: Array,
) -> None:
    before, after = scratch[0], scratch[1]
    for row in range(len(rows)):
        # The nearest earlier start on each side, with `before` as the stack.
        top = -1
        for place in orders[row]:
            while top > place:
                after[top], top = place, before[top]
            before[place], after[place], top = top, -1, place
        phrases[row] = _parse(rows[row], before, after, depth, places[row], marks[row])


@kernel
def _parse(
    codes: Array, before: Array, after: Array, depth: int, places: Array, marks: Array
) -> int:
    phrases, place, mark, steps = 0, 0, 0, _STEPS_A_SYMBOL * len(codes) + 100_000
    while place < len(codes):
        if codes[place] < 0:
            place += 1
            continue
        longest, source = _count_shared(codes, after[place], place), before[place]
        while source >= 0:
            shared = _count_shared(codes, source, place)
            longest, steps = max(longest, shared), steps - shared
            if steps < 0:
                return _GAVE_UP
            is_complete = place + shared == len(codes) or codes[place + shared] < 0
            source = before[source] if shared >= depth and not is_complete else -1
        span = min(longest + 1, len(codes) - place)
        while mark < len(places) and places[mark] < place + span:
            marks[mark] = phrases + max(places[mark] - place, 0) / span
            mark += 1
        phrases, place = phrases + 1, place + span
    marks[mark:] = phrases
    return phrases


@kernel
def _count_shared(codes: Array, source: int, place: int) -> int:
    length = 0
    while source >= 0 and place + length < len(codes):
        if codes[place + length] < 0 or codes[place + length] != codes[source + length]:
            break
        length += 1
    return length
