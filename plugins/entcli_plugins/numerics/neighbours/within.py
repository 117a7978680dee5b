"""The number of points that are nearer to each point than a radius of its own.

Every test is made on a difference of two values, as the radii were. A value plus its radius would
round differently, and might take in the neighbour that set the radius.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from entcli import Array, kernel, parallel, popcount, spans
from entcli_plugins.numerics.neighbours.tree import (
    HIGH,
    LOW,
    START,
    STOP,
    U,
    build_tree,
    find_next_node,
    measure_to_nearest,
)

# As many as a word has bits.
_LEAF_SIZE = 64
_PIECE = 1 << 14


def count_within(points: Array, orders: Array, radii: Array) -> Array:
    """`points` is by axis and point, and `orders` is its argsort. A point counts itself.

    The radii must be above 0.
    """
    counts = np.empty(len(radii), np.int64)
    count: Callable[..., None]
    if len(points) == 1:
        count = partial(_count_on_line, points[0, orders[0]], orders[0])
    else:
        count = partial(_count_in_tree, *build_tree(points, orders, _LEAF_SIZE))
    pieces = spans(len(radii), _PIECE)
    list(parallel(lambda x: count(x.start, x.stop, radii, counts), pieces, "counting neighbours"))
    return counts


def _count_on_line(
    ordered: Array, order: Array, start: int, stop: int, radii: Array, counts: Array
) -> None:
    own = order[start:stop]
    lows, highs = np.zeros((2, len(own)), U)
    _bisect(ordered, ordered[start:stop], radii[own], lows, highs)
    counts[own] = highs + 1 - lows


@kernel
def _bisect(ordered: Array, values: Array, radii: Array, lows: Array, highs: Array) -> None:
    """The first and the last place within each radius. All step together, so none waits."""
    left = U(len(ordered))
    while left > U(1):
        half = left >> U(1)
        for index in range(len(values)):
            value, radius, low, high = values[index], radii[index], lows[index], highs[index]
            lows[index] += half * U(value - ordered[low + half - U(1)] >= radius)
            highs[index] += half * U(ordered[high + half] - value < radius)
        left -= half


@kernel
def _count_in_tree(
    points: Array,
    order: Array,
    boxes: Array,
    extents: Array,
    start: int,
    stop: int,
    radii: Array,
    counts: Array,
) -> None:
    leaves = U(len(boxes) // 2)
    for place in range(U(start), U(stop)):
        radius, count, node = radii[order[place]], 0, U(1)
        while node:
            if measure_to_nearest(boxes, node, points, place) < radius:
                if _measure_to_farthest(boxes[node], points, place) < radius:
                    count += extents[node, STOP] - extents[node, START]
                elif node >= leaves:
                    count += _count_in_leaf(points, place, extents[node], radius)
                else:
                    node <<= U(1)
                    continue
            node = find_next_node(node, U(1))
        counts[order[place]] = count


@kernel
def _measure_to_farthest(box: Array, points: Array, place: int) -> float:
    distance = 0.0
    for axis in range(len(points)):
        value = points[axis, place]
        distance = max(distance, value - box[axis, LOW], box[axis, HIGH] - value)
    return distance


@kernel
def _count_in_leaf(points: Array, place: int, extent: Array, radius: float) -> int:
    """A bit for each of the leaf's points, which lets every axis be tested in vectors."""
    inside = ~U(0)
    for axis in range(len(points)):
        values, value, near = points[axis, extent[START] : extent[STOP]], points[axis, place], U(0)
        for index in range(len(values)):
            near |= U(abs(values[index] - value) < radius) << U(index)
        inside &= near
    return popcount(inside)
