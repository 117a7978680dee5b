"""Matches between the templates of one series and those of another.

The second series gives the candidates, in blocks of bits as in `match_kernels`. Each value of the
first gets the range of the candidates' ranks that it matches, and its templates then visit the
blocks as the series' own would.
"""

from typing import NamedTuple

import numpy as np

from entcli import Array, kernel, parallel, require_memory, spans
from entcli_plugins.numerics.templates import match_kernels as kernels
from entcli_plugins.numerics.templates.match_kernels import BLOCK, HIGH, LOW, RANK
from entcli_plugins.numerics.templates.matches import Templates
from entcli_plugins.numerics.templates.prefix_sets import U

_BLOCKS_A_PIECE = 3


class Ranked(NamedTuple):
    """A series' values in rising order without the gaps, and their positions."""

    ordered: Array
    order: Array
    length: int


def rank_series(values: Array) -> Ranked:
    # NaN would take numpy's sort off its fast path.
    order = np.fmin(values, np.inf).argsort()[: np.count_nonzero(values == values)]
    return Ranked(values[order], order, len(values))


def count_cross_matches(x: Ranked, y: Ranked, tolerance: float, shape: Templates) -> Array:
    """The pairs that match at m values and at m + 1, and all pairs of whole templates."""
    offsets = shape.offsets
    if offsets[-1] >= min(x.length, y.length):
        return np.zeros(3, np.int64)
    length = x.length + y.length
    require_memory((30 + 12 * len(offsets)) * length, length, "templates", "use windows")
    queries, candidates = (_list_templates(each, y, tolerance, offsets) for each in (x, y))

    def count(span: slice) -> Array:
        found = np.zeros((2, len(queries)), np.int32)
        scratch = kernels.allocate_scratch(len(candidates), len(offsets) - 1)
        _count_blocks(queries, candidates, span.start, span.stop, *scratch, found)
        return found.sum(axis=1, dtype=np.int64)

    pieces = spans(len(candidates), _BLOCKS_A_PIECE * BLOCK)
    matches = sum(parallel(count, pieces, "matching templates"), np.zeros(2, np.int64))
    return np.append(matches, _count_whole(queries) * _count_whole(candidates))


def _list_templates(series: Ranked, y: Ranked, tolerance: float, offsets: Array) -> Array:
    """The templates in the order of their first values, as ranges of the ranks of y."""
    ranges = np.zeros((series.length + offsets[-1], 3), np.uint32)
    _find_ranges(series.ordered, series.order, y.ordered, tolerance, ranges)
    templates = np.empty((len(series.order), len(offsets), 3), np.uint32)
    kernels.gather(series.order, ranges, offsets, True, templates)
    return templates


@kernel
def _find_ranges(
    ordered: Array, order: Array, others: Array, tolerance: float, ranges: Array
) -> None:
    low = high = 0
    for place in range(len(ordered)):
        value, own = ordered[place], ranges[U(order[place])]
        low, high = kernels.advance_range(others, value, tolerance, low, high)
        # A range that ends at 0 stands for a gap, so an empty one there is moved up.
        own[RANK], own[LOW], own[HIGH] = place, low if high else 1, max(high, 1)


@kernel
def _count_whole(templates: Array) -> int:
    whole = 0
    for place in range(len(templates)):
        is_whole = True
        for axis in range(templates.shape[1]):
            is_whole &= templates[place, axis, HIGH] > 0
        whole += is_whole
    return whole


@kernel
def _count_blocks(
    queries: Array,
    candidates: Array,
    start: int,
    stop: int,
    tables: Array,
    marks: Array,
    arrivals: Array,
    counts: Array,
) -> None:
    """Add each query's matches among the candidates from `start` to `stop`."""
    low = high = 0
    for first in range(start, stop, BLOCK):
        block = candidates[first : min(first + BLOCK, stop)]
        while low < len(queries) and queries[low, 0, HIGH] <= first:
            low += 1
        while high < len(queries) and queries[high, 0, LOW] < first + len(block):
            high += 1
        kernels.tabulate_block(block, arrivals, marks, tables)
        kernels.visit(queries, low, high, first, len(block), tables, marks, 0, counts)
