"""The distance from each point to its k-th nearest neighbour."""

import numpy as np

from entcli import Array, kernel, parallel, spans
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

_LEAF_SIZE = 16
_LEAVES_A_PIECE = 1024


def find_neighbour_distances(points: Array, orders: Array, k: int) -> Array:
    """`points` is by axis and point, and `orders` is its argsort. There must be more than k."""
    tree = build_tree(points, orders, _LEAF_SIZE)
    distances, leaves = np.empty(points.shape[1]), len(tree.boxes) // 2

    def search(span: slice) -> None:
        scratch = np.empty(k + 1), np.empty(_LEAF_SIZE)
        _search(*tree, leaves + span.start, leaves + span.stop, *scratch, distances)

    list(parallel(search, spans(leaves, _LEAVES_A_PIECE), "finding neighbours"))
    return distances


@kernel
def _search(
    points: Array,
    order: Array,
    boxes: Array,
    extents: Array,
    first_leaf: int,
    last_leaf: int,
    nearest: Array,
    candidates: Array,
    distances: Array,
) -> None:
    """Start in a point's own leaf, and climb until the ball around it lies within the node."""
    k, leaves = len(nearest) - 1, U(len(boxes) // 2)
    for leaf in range(first_leaf, last_leaf):
        for place in range(U(extents[leaf, START]), U(extents[leaf, STOP])):
            # The point itself comes first among its nearest.
            nearest[:] = np.inf
            _scan_leaf(points, place, extents[leaf], candidates, nearest)
            searched = U(leaf)
            while searched > U(1) and not _holds_ball(boxes[searched], points, place, nearest[k]):
                node = sibling = searched ^ U(1)
                while node:
                    if measure_to_nearest(boxes, node, points, place) >= nearest[k]:
                        node = find_next_node(node, sibling)
                    elif node < leaves:
                        node <<= U(1)
                    else:
                        _scan_leaf(points, place, extents[node], candidates, nearest)
                        node = find_next_node(node, sibling)
                searched >>= U(1)
            distances[order[place]] = nearest[k]


@kernel
def _holds_ball(box: Array, points: Array, place: int, radius: float) -> bool:
    room = np.inf
    for axis in range(len(points)):
        value = points[axis, place]
        room = min(room, value - box[axis, LOW], box[axis, HIGH] - value)
    return room >= radius


@kernel
def _scan_leaf(points: Array, place: int, extent: Array, candidates: Array, nearest: Array) -> None:
    kept, radius = U(0), nearest[len(nearest) - 1]
    for other in range(U(extent[START]), U(extent[STOP])):
        distance = 0.0
        for axis in range(len(points)):
            distance = max(distance, abs(points[axis, other] - points[axis, place]))
        candidates[kept] = distance
        kept += U(distance < radius)
    merge_distances(candidates[:kept], nearest)


@kernel
def merge_distances(candidates: Array, nearest: Array) -> None:
    """Keep the least of both in the rising `nearest`, with no branch that depends on them."""
    for distance in candidates:
        for rank in range(len(nearest)):
            nearest[rank], distance = min(nearest[rank], distance), max(nearest[rank], distance)
