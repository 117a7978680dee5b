"""The matches of one long series, on all threads and by the method that suits it."""

from bisect import bisect_left, bisect_right

import numpy as np

from entcli import Array, kernel, parallel, spans
from entcli_plugins.numerics.common.sorting import sort_with_order
from entcli_plugins.numerics.templates import triples
from entcli_plugins.numerics.templates.ranks import (
    HIGH,
    LOW,
    RANK,
    extend,
    gather,
    is_too_coarse,
    rank,
)
from entcli_plugins.numerics.templates.shape import Templates
from entcli_plugins.numerics.templates.tree import count_in_tree

import os
MODE = os.environ.get("MODE")
# With so many points in the first range of a box, the tree is faster than a row of blocks.
_MANY_CANDIDATES = 60_000


def count_long_series(
    values: Array, tolerance: float, shape: Templates, ranges: Array, counts: Array
) -> bool:
    """Fill in the counts, and tell whether the values are too coarse."""
    ordered, order = sort_with_order(values)
    ordered = ordered[: ordered.searchsorted(np.inf)]
    _rank_in_pieces(ordered, order, tolerance, ranges)
    extend(ranges, len(values), shape.circular)
    order = order[: len(ordered)]
    if _only_equals_match(order, ranges):
        _count_copies(order, ranges, shape, counts)
        return bool(is_too_coarse(ordered, tolerance))
    del ordered
    if MODE == "grid":
        from entcli_plugins.numerics.templates.grid import Grid
        period = len(values) if shape.circular else len(ranges)
        Grid(order, ranges, shape.offsets, period, shape.whole).add_matches(counts)
        return False
    counts[:, : len(order)] = count_in_boxes(*gather_in_pieces(order, ranges, shape))
    return False


def gather_in_pieces(order: Array, ranges: Array, shape: Templates) -> tuple[Array, Array]:
    """The points and the boxes of the templates that start at these positions."""
    offsets = shape.offsets
    points = np.empty((len(order), len(offsets)), np.uint32)
    boxes = np.empty((*points.shape, 2), np.uint32)

    def gather_piece(span: slice) -> None:
        gather(order[span], ranges, offsets, shape.whole, points[span], boxes[span])

    list(parallel(gather_piece, _cut_coarsely(len(order)), "ranking"))
    return points, boxes


def count_in_boxes(points: Array, boxes: Array) -> Array:
    """By box, the points within it without the last axis and with."""
    sample = boxes[:: len(boxes) // 64 + 1, 0]
    if MODE == "tree" or points.shape[1] > 3 or (not MODE and np.mean(sample[:, 1] - sample[:, 0]) > _MANY_CANDIDATES):
        return count_in_tree(points, boxes)
    lows, highs = boxes[:, 0].T

    def count(span: slice) -> tuple[slice, Array]:
        reach = slice(bisect_right(highs, span.start), bisect_left(lows, span.stop))
        near = boxes[reach]
        found = np.zeros((2, len(near)), np.int32)
        scratch = triples.allocate_scratch(len(points), len(near), 3)
        triples.count_blocks(points, near, span.start, span.stop, *scratch, found)
        return reach, found

    counts = np.zeros((2, len(boxes)), np.int32)
    # A few blocks a piece share their set-up.
    pieces = spans(len(points), triples.BLOCK * min(len(points) // (8 * triples.BLOCK) + 1, 4))
    for reach, found in parallel(count, pieces, "matching templates"):
        counts[:, reach] += found
    return counts


def _rank_in_pieces(ordered: Array, order: Array, tolerance: float, ranges: Array) -> None:
    def rank_piece(span: slice) -> None:
        rank(ordered, order, span.start, span.stop, tolerance, ranges)

    list(parallel(rank_piece, _cut_coarsely(len(order)), "ranking"))


def _cut_coarsely(length: int) -> list[slice]:
    """Pieces for a quick pass, too short to be worth cutting finer."""
    return spans(length, min(max(length // 2 + 1, 1 << 15), 1 << 20))


@kernel
def _only_equals_match(order: Array, ranges: Array) -> int:
    """Whether the values fall into classes that match within and never across, as symbols do."""
    place = 0
    while place < len(order):
        high = ranges[order[place], HIGH]
        if ranges[order[high - 1], HIGH] != high:
            return 0
        place = high
    return 1


def _count_copies(order: Array, ranges: Array, shape: Templates, counts: Array) -> None:
    """Then templates are words, and a sort counts them."""
    classes = np.r_[0, np.unique(ranges[order, HIGH])]
    letters = classes.searchsorted(ranges[:, HIGH])
    m, delay, places = shape.m, shape.delay, np.sort(order)
    if shape.whole:
        places = places[letters[places + m * delay] > 0]
    words, kinds = np.zeros(len(places), np.int64), 1
    for axis in range(m + 1):
        following = letters[places + axis * delay]
        kept = following > 0
        places, words = places[kept], (words * len(classes) + following)[kept]
        kinds *= len(classes)
        if axis >= m - 1 or kinds * len(classes) >= 2**63:
            _, words, copies = np.unique(words, return_inverse=True, return_counts=True)
            kinds = len(copies)
            if axis >= m - 1:
                counts[axis - m + 1, ranges[places, RANK]] = copies[words]
