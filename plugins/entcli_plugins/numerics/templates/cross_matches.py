"""Matches between the templates of one series and those of another.

The second series gives the points, as in `ranks`. Each value of the first gets the range of the
second's ranks that it matches, so its templates are boxes just as the series' own would be.
"""

from typing import NamedTuple

import numpy as np

from entcli import Array, kernel, require_memory
from entcli_plugins.numerics.common.sorting import sort_with_order
from entcli_plugins.numerics.templates.methods import RankedSeries, count_in_boxes
from entcli_plugins.numerics.templates.prefix_sets import U
from entcli_plugins.numerics.templates.ranks import HIGH, LOW, RANK, advance_range
from entcli_plugins.numerics.templates.shape import Templates


class Ranked(NamedTuple):
    """A series' values in rising order without the gaps, and their positions."""

    ordered: Array
    order: Array
    length: int


def rank_series(values: Array) -> Ranked:
    ordered, order = sort_with_order(values)
    known = ordered.searchsorted(np.inf)
    return Ranked(ordered[:known], order[:known], len(values))


def count_cross_matches(x: Ranked, y: Ranked, tolerance: float, shape: Templates) -> Array:
    """The pairs that match at m values and at m + 1, and all pairs of whole templates."""
    offsets = shape.offsets
    if offsets[-1] >= min(x.length, y.length) or not (len(x.order) and len(y.order)):
        return np.zeros(3, np.int64)
    length = x.length + y.length
    require_memory((30 + 20 * len(offsets)) * length, length, "templates", "use windows")
    asking, held = (np.zeros((each.length + offsets[-1], 3), np.uint32) for each in (x, y))
    _find_ranges(x.ordered, x.order, y.ordered, tolerance, asking)
    _find_ranks(y.order, held)
    found = count_in_boxes(RankedSeries(x.order, asking), RankedSeries(y.order, held), shape)
    pairs = _count_whole(asking, offsets) * _count_whole(held, offsets)
    return np.append(found.sum(axis=1, dtype=np.int64), pairs)


@kernel
def _find_ranges(
    ordered: Array, order: Array, others: Array, tolerance: float, ranges: Array
) -> None:
    low = high = 0
    for place in range(len(ordered)):
        value, own = ordered[place], ranges[U(order[place])]
        low, high = advance_range(others, value, tolerance, low, high)
        # A range that ends at 0 stands for a gap, so an empty one there is moved up.
        own[RANK], own[LOW], own[HIGH] = place, low if high else 1, max(high, 1)


@kernel
def _find_ranks(order: Array, ranges: Array) -> None:
    """Points need no range, but its HIGH end must be above 0 to tell them from gaps."""
    for place in range(len(order)):
        ranges[U(order[place]), RANK], ranges[U(order[place]), HIGH] = place, 1


@kernel
def _count_whole(ranges: Array, offsets: Array) -> int:
    whole = 0
    for position in range(len(ranges) - offsets[-1]):
        is_whole = True
        for offset in offsets:
            is_whole &= ranges[U(position + offset), HIGH] > 0
        whole += is_whole
    return whole
