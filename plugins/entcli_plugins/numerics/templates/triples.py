"""The points in boxes of three axes: the matches of templates of two values and of three.

The points are taken in blocks along the first axis. Each point of a block is one bit, at its rank
on the second axis, and a table holds the set of points below every rank on the third, with running
counts along each row. A box that spans the block on the first axis is then a rectangle in that
table, and its four corners give the count. Only in the two blocks where a box ends are sets
intersected, and only over the bits of its second range.

The boxes must be in the order of their first ranges.
"""

import numpy as np

from entcli import Array, kernel, load_vector, popcount, store_vector
from entcli_plugins.numerics.common.allocation import allocate_aligned
from entcli_plugins.numerics.templates.prefix_sets import ABSENT, U, count_marked_below, mark_axis

BLOCK = 2048
_LANES = 8
_WORDS = np.arange(_LANES)


def allocate_scratch(points: int, _boxes: int, _axes: int) -> tuple[Array, ...]:
    """The working arrays of `count_blocks`."""
    words = min(BLOCK // 64, -(-points // (64 * _LANES)) * _LANES)
    height = 64 * words + 1
    # A vector may run on into the spare row at the end.
    tables = allocate_aligned(2 * height + 1, words)
    marks = np.empty((2, points // 64 + 1, 2), U)
    return tables, marks, np.empty((2, BLOCK), np.uint32), np.empty((height, words + 1), np.uint16)


@kernel
def count_blocks(
    points: Array,
    boxes: Array,
    start: int,
    stop: int,
    tables: Array,
    marks: Array,
    arrivals: Array,
    sums: Array,
    counts: Array,
) -> None:
    """Add to `counts[:, box]` its points from `start` to `stop`, on two axes and on all three."""
    by_third, by_first, seconds, thirds = tables, tables[len(sums) :], marks[0], marks[1]
    begin = end = 0
    for first in range(start, stop, BLOCK):
        block = points[first : min(first + BLOCK, stop)]
        while begin < len(boxes) and boxes[U(begin), 0, 1] <= first:
            begin += 1
        while end < len(boxes) and boxes[U(end), 0, 0] < first + len(block):
            end += 1
        arrived = _assign_bits(block, seconds, thirds, arrivals[0], arrivals[1])
        _fill_sets(arrivals[0, : len(block)], by_first)
        _fill_sets(arrivals[1, :arrived], by_third)
        _fill_sums(arrivals[1, :arrived], sums)
        for place in range(begin, end):
            box = boxes[U(place)]
            left = count_marked_below(seconds, box[1, 0])
            right = count_marked_below(seconds, box[1, 1])
            under = count_marked_below(thirds, box[2, 0])
            over = count_marked_below(thirds, box[2, 1])
            below, upto = max(box[0, 0] - first, 0), min(box[0, 1] - first, len(block))
            if upto - below == len(block):
                shorter = np.int64(right - left)
                longer = _count_band(by_third, sums, under, over, right)
                longer -= _count_band(by_third, sums, under, over, left)
            else:
                rows = U(below + len(sums)), U(upto + len(sums)), under, over
                shorter, longer = _intersect(tables, rows, np.int64(left), np.int64(right))
            counts[0, U(place)] += shorter
            counts[1, U(place)] += longer


@kernel
def _assign_bits(
    block: Array, seconds: Array, thirds: Array, by_first: Array, by_third: Array
) -> int:
    """List the points' bits in the orders of two axes. Returns the length of the second list."""
    mark_axis(block, 1, seconds)
    arrived = mark_axis(block, 2, thirds)
    for index in range(len(block)):
        second, third = block[index, 1], block[index, 2]
        by_first[index] = count_marked_below(seconds, second) if second != ABSENT else U(ABSENT)
        if third != ABSENT:
            by_third[count_marked_below(thirds, third)] = by_first[index]
    return arrived


@kernel
def _fill_sets(bits: Array, table: Array) -> None:
    """Row j of the table becomes the set of the first j bits."""
    for start in range(0, table.shape[1], _LANES):
        words = load_vector(_WORDS, 0, _LANES) + start
        held = words.astype(U) & 0
        store_vector(table, start, held)
        for row in range(len(bits)):
            held |= (words == bits[row] >> 6).astype(U) << (bits[row] & 63)
            store_vector(table, (row + 1) * table.shape[1] + start, held)


@kernel
def _fill_sums(bits: Array, sums: Array) -> None:
    """`sums[j, word]` becomes the number of the first j bits that lie before this word."""
    for row in range(len(bits) + 1):
        sums[row, 0] = 0
    for start in range(1, sums.shape[1], _LANES):
        words = (load_vector(_WORDS, 0, _LANES) + start).astype(np.int16)
        held = words.astype(np.uint16) & 0
        store_vector(sums, start, held)
        for row in range(len(bits)):
            held += (words > min(bits[row], BLOCK) >> 6).astype(np.uint16)
            store_vector(sums, (row + 1) * sums.shape[1] + start, held)


@kernel
def _count_band(table: Array, sums: Array, under: U, over: U, bit: U) -> int:
    """The points by which two rows differ, before a bit."""
    word, width = bit >> U(6), U(table.shape[1])
    band = load_vector(table, over * width + word, 1) ^ load_vector(table, under * width + word, 1)
    within = popcount(band & ((U(1) << (bit & U(63))) - U(1))).sum()
    return np.int64(sums[over, word]) - np.int64(sums[under, word]) + within


@kernel
def _intersect(tables: Array, rows: tuple[U, U, U, U], left: int, right: int) -> tuple[int, int]:
    """Between two bits: the points by which the first two rows differ, and the last two as well."""
    width, words = U(tables.shape[1]), load_vector(_WORDS, 0, _LANES)
    both = words.astype(U) & 0
    for word in range(left >> 6, (right + 63) >> 6, _LANES):
        shorter = _mask_below(words + word, left) ^ _mask_below(words + word, right)
        shorter &= load_vector(tables, rows[0] * width + U(word), _LANES) ^ load_vector(
            tables, rows[1] * width + U(word), _LANES
        )
        longer = load_vector(tables, rows[2] * width + U(word), _LANES) ^ load_vector(
            tables, rows[3] * width + U(word), _LANES
        )
        # Two counts in one word need only one sum across the vector.
        both += popcount(shorter) + (popcount(shorter & longer) << 32)
    total = both.sum()
    return total & 0xFFFFFFFF, total >> 32


@kernel
def _mask_below(words: Array, bit: int) -> Array:
    """The bits of these words that come before this one."""
    return ((words == bit >> 6).astype(U) << (bit & 63)) - (words <= bit >> 6).astype(U)
