"""The points in boxes of any number of axes, from sets of bits.

The points are taken in blocks along the first axis, one bit each. For each axis, a table holds the
set of points below every rank, so the set within a range is the XOR of two rows; AND over the axes
and a popcount then test a whole block in a few vector operations.
"""

import numpy as np

from entcli import Array, kernel, load_vector, popcount
from entcli_plugins.numerics.common.allocation import allocate_aligned
from entcli_plugins.numerics.templates.prefix_sets import ABSENT, U, allocate_marks, count_marked_below, fill_prefixes, mark_axis

BLOCK = 1024
_LANES = BLOCK // 64
_HEIGHT = BLOCK + 1
# Up to this axis, a test for an early end would cost more than it saves.
_FEW_AXES = 3


def allocate_scratch(points: int, boxes: int, axes: int) -> tuple[Array, ...]:
    """The working arrays of `count_blocks`."""
    tables = allocate_aligned(axes * _HEIGHT, _LANES)
    marks = allocate_marks(axes, points)
    lists = np.empty((4, max(boxes, BLOCK)), np.uint32)
    return tables, marks, lists, np.empty((axes - 1, 2), np.uint32)


@kernel
def count_blocks(
    points: Array,
    boxes: Array,
    start: int,
    stop: int,
    tables: Array,
    marks: Array,
    lists: Array,
    extent: Array,
    counts: Array,
) -> None:
    """Add to `counts[:, box]` its points from `start` to `stop`, without the last axis and with."""
    lows, highs, crossing, covering = lists[0], lists[1], lists[2], lists[3]
    for place in range(len(boxes)):
        lows[place], highs[place] = boxes[place, 0, 0], boxes[place, 0, 1]
    for index in range(BLOCK):
        crossing[index] = index
    fill_prefixes(crossing[: min(stop - start, BLOCK)], tables)
    for first in range(start, stop, BLOCK):
        block = points[first : min(first + BLOCK, stop)]
        for axis in range(1, len(marks)):
            arrived = mark_axis(block, axis, marks[axis])
            for index in range(len(block)):
                if block[index, axis] != ABSENT:
                    crossing[count_marked_below(marks[axis], block[index, axis])] = index
            fill_prefixes(crossing[:arrived], tables[axis * _HEIGHT :])
        crossed, covered = sift(block, boxes, lows, highs, extent, crossing, covering)
        for place in covering[:covered]:
            counts[0, place] += len(block)
            counts[1, place] += count_marked_within(marks[-1], boxes[place, -1])
        for place in crossing[:crossed]:
            both = _count_box(boxes[place], first, len(block), tables, marks)
            counts[0, place] += both & 0xFFFFFFFF
            counts[1, place] += both >> 32


@kernel
def sift(
    points: Array,
    boxes: Array,
    lows: Array,
    highs: Array,
    extent: Array,
    crossing: Array,
    covering: Array,
) -> tuple[int, int]:
    """List the boxes that may hold some of the points, and those that hold all. Gives how many.

    The last axis plays no part. `lows` and `highs` are the ranges on the first, in a row.
    """
    for axis in range(len(extent)):
        least = most = points[0, axis]
        for index in range(len(points)):
            least, most = min(least, points[index, axis]), max(most, points[index, axis])
        extent[axis, 0], extent[axis, 1] = least, most
    near, least, most = 0, extent[0, 0], extent[0, 1]
    for place in range(len(boxes)):
        crossing[U(near)] = place
        near += (lows[place] <= most) & (highs[place] > least)
    crossed = covered = 0
    for place in crossing[:near]:
        box, meets, covers = boxes[place], True, True
        for axis in range(len(extent)):
            meets &= (box[axis, 0] <= extent[axis, 1]) & (box[axis, 1] > extent[axis, 0])
            covers &= (box[axis, 0] <= extent[axis, 0]) & (box[axis, 1] > extent[axis, 1])
            if axis >= _FEW_AXES and not covers:
                break
        crossing[U(crossed)] = covering[U(covered)] = place
        crossed, covered = crossed + (meets > covers), covered + covers
    return crossed, covered


@kernel
def count_marked_within(marks: Array, ends: Array) -> int:
    return np.int64(count_marked_below(marks, ends[1]) - count_marked_below(marks, ends[0]))


@kernel
def _count_box(box: Array, first: int, size: int, tables: Array, marks: Array) -> int:
    """Both counts in one word, which needs only one sum across the vector."""
    below, upto = max(box[0, 0] - first, 0), min(box[0, 1] - first, size)
    held = load_vector(tables, below * _LANES, _LANES) ^ load_vector(tables, upto * _LANES, _LANES)
    for axis in range(1, len(marks) - 1):
        if axis > _FEW_AXES and not (held != 0).sum():
            return 0
        held &= _find_set(box, U(axis), tables, marks)
    longer = held & _find_set(box, U(len(marks) - 1), tables, marks)
    return (popcount(held) + (popcount(longer) << 32)).sum()


@kernel
def _find_set(box: Array, axis: U, tables: Array, marks: Array) -> Array:
    """The points that lie within the box on this axis."""
    lower = axis * U(_HEIGHT) + count_marked_below(marks[axis], box[axis, 0])
    upper = axis * U(_HEIGHT) + count_marked_below(marks[axis], box[axis, 1])
    return load_vector(tables, lower * U(_LANES), _LANES) ^ load_vector(
        tables, upper * U(_LANES), _LANES
    )
