"""For each template, the number of templates within a tolerance, without comparing pairs.

Once the values are sorted, those within the tolerance of any one form a range of ranks. Candidates
are taken in blocks, one bit each. For each coordinate, a table holds the set of candidates below
every rank, so the set within a range is the XOR of two rows; AND over the coordinates and a
popcount then test a whole block in a few vector operations. Blocks follow the order of the first
coordinate, so a template meets only those that can hold a match.

The cost is m/512 vector operations for each pair that matches in the first coordinate, and the
memory is linear. Gaps are held as +∞: they have no rank, and match nothing.
"""

import numpy as np

from entcli import Array, kernel, popcount

BLOCK = 2048
RANK, LOW, HIGH = range(3)
_ONE = np.uint64(1)


def scratch(length: int, m: int) -> tuple[Array, Array, Array, Array]:
    """The working arrays of `count_blocks`."""
    block = min(BLOCK, length)
    words = -(-block // 64)
    size = (m + 1) * (block + 1) * words
    spare = np.empty(size + 8, np.uint64)
    # Rows that start on cache lines are read twice as fast.
    tables = spare[-spare.ctypes.data % 64 // 8 :][:size].reshape(m + 1, block + 1, words)
    marks = np.empty((m + 1, length // 64 + 1, 2), np.uint64)
    return tables, marks, np.empty(words, np.uint64), np.empty(block, np.int64)


@kernel
def count_rows(
    rows: Array,
    orders: Array,
    tolerances: Array,
    delay: int,
    circular: bool,
    ranges: Array,
    tables: Array,
    marks: Array,
    matching: Array,
    arrivals: Array,
    counts: Array,
) -> None:
    """Everything, for each row of a matrix of short series."""
    for row in range(len(rows)):
        ranked = rank(rows[row], orders[row], tolerances[row], circular, ranges)
        order = orders[row, :ranked]
        count_blocks(
            order, ranges, delay, 0, ranked, tables, marks, matching, arrivals, 0, counts[row]
        )


@kernel
def rank(values: Array, order: Array, tolerance: float, circular: bool, ranges: Array) -> int:
    """Give each position its rank and the range of ranks that it matches. Returns their number.

    `ranges` runs on past the end of the series: round to its start, or else as gaps. The ends of
    a range are found with the test |x − y| ≤ r itself, since x + r would round differently.
    """
    ranked = len(values)
    while ranked and values[order[ranked - 1]] == np.inf:
        ranked -= 1
        ranges[order[ranked]] = 0
    low = high = 0
    for place in range(ranked):
        value = values[order[place]]
        while value - values[order[low]] > tolerance:
            low += 1
        while high < ranked and values[order[high]] - value <= tolerance:
            high += 1
        own = ranges[order[place]]
        own[RANK], own[LOW], own[HIGH] = place, low, high
    for position in range(len(values), len(ranges)):
        for field in range(3):
            ranges[position, field] = ranges[position - len(values), field] if circular else 0
    return ranked


@kernel
def count_blocks(
    order: Array,
    ranges: Array,
    delay: int,
    start: int,
    stop: int,
    tables: Array,
    marks: Array,
    matching: Array,
    arrivals: Array,
    first_counted: int,
    counts: Array,
) -> None:
    """Add each template's matches among those whose first value ranks from `start` to `stop`.

    `counts[:, rank - first_counted]` is for m and m + 1 coordinates.
    """
    m, words = len(tables) - 1, len(matching)
    for first in range(start, stop, BLOCK):
        candidates = order[first : min(first + BLOCK, stop)]
        for axis in range(m + 1):
            _tabulate(candidates, ranges[axis * delay :], arrivals, marks[axis], tables[axis])
        # Matching is mutual, so those that can match the block are those that its ends match.
        for place in range(ranges[candidates[0], LOW], ranges[candidates[-1], HIGH]):
            position = order[place]
            below, upto = _rows(ranges[position], marks[0], tables[0])
            for word in range(words):
                matching[word] = below[word] ^ upto[word]
            for axis in range(1, m):
                below, upto = _rows(ranges[position + axis * delay], marks[axis], tables[axis])
                for word in range(words):
                    matching[word] &= below[word] ^ upto[word]
            below, upto = _rows(ranges[position + m * delay], marks[m], tables[m])
            both = 0
            for word in range(words):
                longer = matching[word] & (below[word] ^ upto[word])
                both += popcount(matching[word]) + (popcount(longer) << 32)
            counts[0, place - first_counted] += both & 0xFFFFFFFF
            counts[1, place - first_counted] += both >> 32


@kernel
def _tabulate(
    candidates: Array, ranges: Array, arrivals: Array, marks: Array, table: Array
) -> None:
    """Row j of the table becomes the set of the j candidates that rank lowest on this axis.

    `marks` has a bit for each rank that a candidate holds, and the number of bits before each word.
    """
    marks[:] = 0
    for position in candidates:
        if ranges[position, HIGH]:
            held = np.uint64(ranges[position, RANK])
            marks[held >> np.uint64(6), 0] |= _ONE << (held & np.uint64(63))
    marked = 0
    for word in range(len(marks)):
        marks[word, 1] = marked
        marked += popcount(marks[word, 0])
    for index in range(len(candidates)):
        if ranges[candidates[index], HIGH]:
            arrivals[_marked_below(marks, ranges[candidates[index], RANK])] = index
    table[0] = 0
    for row in range(marked):
        before, after, index = table[row], table[row + 1], arrivals[row]
        bit = _ONE << np.uint64(index & 63)
        for word in range(len(after)):
            after[word] = before[word] | (bit if word == index >> 6 else np.uint64(0))


@kernel
def _marked_below(marks: Array, bound: int) -> np.uint64:
    word, bit = np.uint64(bound) >> np.uint64(6), np.uint64(bound) & np.uint64(63)
    return marks[word, 1] + np.uint64(popcount(marks[word, 0] & ((_ONE << bit) - _ONE)))


@kernel
def _rows(bounds: Array, marks: Array, table: Array) -> tuple[Array, Array]:
    return table[_marked_below(marks, bounds[LOW])], table[_marked_below(marks, bounds[HIGH])]
