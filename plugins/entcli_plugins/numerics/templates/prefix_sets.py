"""Sets of candidates as rows of bits, and ranks as marks that can be counted in constant time."""

import numpy as np

from entcli import Array, kernel, popcount

# Unsigned indices spare numba its test for negative ones, which here would double the work.
U = np.uint64
# The rank of a gap.
ABSENT = 2**32 - 1


@kernel
def mark(marks: Array, rank: int | U) -> None:
    """`marks[word]` holds a bit for each of 64 ranks, and then the number of bits before them."""
    marks[U(rank) >> U(6), 0] |= U(1) << (U(rank) & U(63))


@kernel
def count_marks(marks: Array) -> int:
    """Fill in the bits before each word, and return the number of all."""
    marked = 0
    for word in range(len(marks)):
        marks[word, 1] = marked
        marked += popcount(marks[word, 0])
    return marked


@kernel
def mark_axis(points: Array, axis: int, marks: Array) -> int:
    """Mark the ranks that the points have on an axis, and no others. Returns their number."""
    for word in range(len(marks)):
        marks[word, 0] = 0
    for index in range(len(points)):
        if points[index, axis] != ABSENT:
            mark(marks, points[index, axis])
    return count_marks(marks)


@kernel
def count_marked_below(marks: Array, bound: int | U) -> U:
    word, bit = U(bound) >> U(6), U(bound) & U(63)
    return marks[word, 1] + U(popcount(marks[word, 0] & ((U(1) << bit) - U(1))))


@kernel
def fill_prefixes(arrivals: Array, table: Array) -> None:
    """Row j of the table becomes the set of the first j arrivals."""
    for word in range(table.shape[1]):
        table[0, word] = 0
    for row in range(len(arrivals)):
        own_word, bit = arrivals[row] >> U(6), U(1) << (arrivals[row] & U(63))
        for word in range(table.shape[1]):
            table[row + 1, word] = table[row, word] | (bit if U(word) == own_word else U(0))


@kernel
def list_arrivals(points: Array, axis: int, marks: Array, arrivals: Array) -> int:
    """Mark an axis, and list the points in its order. Returns the number that have a rank there."""
    marked = mark_axis(points, axis, marks)
    for index in range(len(points)):
        if points[index, axis] != ABSENT:
            arrivals[count_marked_below(marks, points[index, axis])] = index
    return marked
