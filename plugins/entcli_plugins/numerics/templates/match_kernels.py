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
from entcli_plugins.numerics.common.allocation import allocate_aligned
from entcli_plugins.numerics.templates.prefix_sets import (
    U,
    count_marked_below,
    count_marks,
    fill_prefixes,
    mark,
)

BLOCK = 2048
RANK, LOW, HIGH = range(3)


def allocate_scratch(length: int, m: int) -> tuple[Array, Array, Array]:
    """The working arrays of `count_blocks`."""
    words = min(BLOCK // 64, -(-length // 256) * 4)
    tables = allocate_aligned((m + 1) * (64 * words + 1) + 1, words)
    return tables, np.empty((m + 1, length // 64 + 1, 2), U), np.empty(BLOCK, U)


@kernel
def count_rows(
    rows: Array,
    orders: Array,
    tolerances: Array,
    offsets: Array,
    circular: bool,
    whole: bool,
    ordered: Array,
    ranges: Array,
    templates: Array,
    tables: Array,
    marks: Array,
    arrivals: Array,
    counts: Array,
    coarse: Array,
) -> None:
    """Everything, for each row of a matrix of short series."""
    for row in range(len(rows)):
        order, ranked = orders[row], 0
        for place in range(len(order)):
            ordered[place] = rows[row, order[place]]
            ranked += ordered[place] < np.inf
        rank(ordered[:ranked], order, 0, len(order), tolerances[row], ranges)
        coarse[row] = is_too_coarse(ordered[:ranked], tolerances[row])
        extend(ranges, len(order), circular)
        gather(order[:ranked], ranges, offsets, whole, templates)
        count_blocks(templates, 0, ranked, tables, marks, arrivals, 0, counts[row])


@kernel
def rank(
    ordered: Array, order: Array, start: int, stop: int, tolerance: float, ranges: Array
) -> None:
    """Give the positions `order[start:stop]` their rank and the range of ranks that they match.

    `ordered` holds the sorted values without the gaps. The ends of a range are found with the test
    |x − y| ≤ r itself, since x + r would round differently.
    """
    low = high = _find_last_far_below(ordered, start, tolerance)
    for place in range(start, min(stop, len(ordered))):
        low, high = advance_range(ordered, ordered[U(place)], tolerance, low, high)
        own = ranges[U(order[U(place)])]
        own[RANK], own[LOW], own[HIGH] = place, low, high
    for position in order[max(start, len(ordered)) : stop]:
        ranges[position, LOW] = ranges[position, HIGH] = 0


@kernel
def advance_range(
    ordered: Array, value: float, tolerance: float, low: int, high: int
) -> tuple[int, int]:
    """The range of ranks that a value matches, from that of a lower value."""
    last = len(ordered) - 1
    # Four tests at a time seldom need a second round, so the branch is easy to predict.
    passed = 4
    while passed == 4 and low <= last:
        passed = 0
        for ahead in range(4):
            passed += value - ordered[U(min(low + ahead, last))] > tolerance
        low = min(low + passed, last + 1)
    passed = 4
    while passed == 4 and high <= last:
        passed = 0
        for ahead in range(4):
            passed += ordered[U(min(high + ahead, last))] - value <= tolerance
        high = min(high + passed, last + 1)
    return low, high


@kernel
def _find_last_far_below(ordered: Array, place: int, tolerance: float) -> int:
    """By bisection, the last rank that lies further than the tolerance below this one, or 0."""
    low, high = 0, place if place < len(ordered) else 0
    while high - low > 1:
        middle = (low + high) // 2
        is_far = ordered[place] - ordered[middle] > tolerance
        low, high = (middle, high) if is_far else (low, middle)
    return low


@kernel
def is_too_coarse(ordered: Array, tolerance: float) -> int:
    """Whether there are three different values or more, and none is within tolerance of another."""
    steps = 0
    for place in range(1, len(ordered)):
        step = ordered[U(place)] - ordered[U(place - 1)]
        if 0 < step <= tolerance:
            return 0
        steps += step > 0
    return int(steps > 1)


@kernel
def extend(ranges: Array, length: int, circular: bool) -> None:
    """Past the end of the series come its start again, or else gaps."""
    for position in range(length, len(ranges)):
        for field in range(3):
            ranges[position, field] = ranges[position - length, field] if circular else 0


@kernel
def gather(order: Array, ranges: Array, offsets: Array, whole: bool, templates: Array) -> None:
    """`templates[place, axis]` becomes the ranges of the template at that place in the order.

    With `whole`, a template whose last value is a gap does not exist at the shorter length either.
    """
    for place in range(len(order)):
        for axis in range(len(offsets)):
            own, out = ranges[U(order[place] + offsets[axis])], templates[place, axis]
            out[RANK], out[LOW], out[HIGH] = own[RANK], own[LOW], own[HIGH]
        if whole and not templates[place, -1, HIGH]:
            templates[place, 1, LOW] = templates[place, 1, HIGH] = 0


@kernel
def count_blocks(
    templates: Array,
    start: int,
    stop: int,
    tables: Array,
    marks: Array,
    arrivals: Array,
    first_counted: int,
    counts: Array,
) -> None:
    """Add each template's matches among those from `start` to `stop`.

    `counts[:, place - first_counted]` is for m and m + 1 coordinates.
    """
    for first in range(start, stop, BLOCK):
        candidates = templates[first : min(first + BLOCK, stop)]
        tabulate_block(candidates, arrivals, marks, tables)
        # Matching is mutual, so those that can match the block are those that its ends match.
        low, high = candidates[0, 0, LOW], candidates[-1, 0, HIGH]
        visit(templates, low, high, first, len(candidates), tables, marks, first_counted, counts)


@kernel
def tabulate_block(candidates: Array, arrivals: Array, marks: Array, tables: Array) -> None:
    for axis in range(len(marks)):
        _tabulate(
            candidates, axis, arrivals, marks[axis], tables[axis * (64 * tables.shape[1] + 1) :]
        )


@kernel
def visit(
    templates: Array,
    start: int,
    stop: int,
    first: int,
    size: int,
    tables: Array,
    marks: Array,
    first_counted: int,
    counts: Array,
) -> None:
    """Add the matches that these templates have in a tabulated block.

    If the block is `size` ranks in a row from `first`, its rows on the first axis need no look-up;
    otherwise `size` is 0.
    """
    m, words, spare = len(marks) - 1, tables.shape[1], U(len(tables) - 1)
    height = 64 * words + 1
    for place in range(start, stop):
        query = templates[U(place)]
        if size:
            below, upto = U(max(query[0, LOW] - first, 0)), U(min(query[0, HIGH] - first, size))
        else:
            below, upto = _find_rows(query, marks, U(0), U(height))
        left = U(1)
        for axis in range(1, m - 1):
            lower, upper = _find_rows(query, marks, U(axis), U(height))
            left = U(0)
            for word in range(words):
                so_far = tables[below, word] ^ tables[upto, word]
                so_far &= tables[lower, word] ^ tables[upper, word]
                tables[spare, word] = so_far
                left |= so_far
            below, upto = U(0), spare
            if not left:
                break
        if not left:
            continue
        lower, upper = _find_rows(query, marks, U(m - 1), U(height))
        under, over = _find_rows(query, marks, U(m), U(height))
        both = 0
        for word in range(words):
            so_far = tables[below, word] ^ tables[upto, word]
            shorter = so_far & (tables[lower, word] ^ tables[upper, word])
            longer = shorter & (tables[under, word] ^ tables[over, word])
            # Two counts in one word need only one sum across the vector.
            both += popcount(shorter) + (popcount(longer) << 32)
        counts[0, U(place - first_counted)] += both & 0xFFFFFFFF
        counts[1, U(place - first_counted)] += both >> 32


@kernel
def _tabulate(candidates: Array, axis: int, arrivals: Array, marks: Array, table: Array) -> None:
    """Row j of the table becomes the set of the j candidates that rank lowest on this axis."""
    marks[:] = 0
    for index in range(len(candidates)):
        if candidates[index, axis, HIGH]:
            mark(marks, candidates[index, axis, RANK])
    marked = count_marks(marks)
    for index in range(len(candidates)):
        if candidates[index, axis, HIGH]:
            arrivals[count_marked_below(marks, candidates[index, axis, RANK])] = index
    fill_prefixes(arrivals[:marked], table)


@kernel
def _find_rows(query: Array, marks: Array, axis: U, height: U) -> tuple[U, U]:
    """The two rows of the tables that differ by the candidates that match on this axis."""
    first, own = axis * height, marks[axis]
    return first + count_marked_below(own, query[axis, LOW]), first + count_marked_below(
        own, query[axis, HIGH]
    )
