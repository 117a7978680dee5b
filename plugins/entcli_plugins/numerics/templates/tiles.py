"""Matches of long templates in a long series, from blocks that are narrow on two axes.

The order of the first axis is cut into slabs, and each slab is put in the order of the second. A
block then meets only the templates that are near it in both, which in noise are far fewer.
"""

import math

import numpy as np

from entcli import Array, kernel, parallel, spans
from entcli_plugins.numerics.templates.match_kernels import (
    BLOCK,
    HIGH,
    LOW,
    RANK,
    allocate_scratch,
    tabulate_block,
    visit,
)

_BLOCKS_A_PIECE = 8


def add_tiled_matches(templates: Array, counts: Array) -> None:
    """`templates` are in the order of their first values, as `counts` is, and get rearranged."""
    size, axes = templates.shape[:2]
    slab = BLOCK * math.isqrt(size // BLOCK + 1)
    slabs = spans(size, slab)
    # The slabs that each slab can match.
    reaches = [
        range(templates[x.start, 0, LOW] // slab, (templates[x.stop - 1, 0, HIGH] - 1) // slab + 1)
        for x in slabs
    ]
    seconds = np.empty(size, np.int64)

    def arrange(span: slice) -> None:
        own = templates[span]
        # One whose second value is a gap comes last, past every range.
        ranks = np.where(own[:, 1, HIGH] > 0, own[:, 1, RANK], size)
        order = ranks.argsort()
        templates[span], seconds[span] = own[order], ranks[order]

    def count(span: slice) -> tuple[slice, Array]:
        near = reaches[span.start // slab]
        reach = slice(slabs[near[0]].start, slabs[near[-1]].stop)
        found, work = (
            np.zeros((2, reach.stop - reach.start), np.int32),
            allocate_scratch(size, axes - 1),
        )
        for first in range(span.start, span.stop, BLOCK):
            block = templates[first : min(first + BLOCK, span.stop)]
            ends = block[0, 1, LOW], block[:, 1, HIGH].max()
            visitors = np.array(
                [slabs[i].start + seconds[slabs[i]].searchsorted(ends) for i in near]
            )
            _count_block(block, templates, visitors, *work, reach.start, found)
        return reach, found

    list(parallel(arrange, slabs, "ranking"))
    pieces = [
        slice(each.start + part.start, each.start + part.stop)
        for each in slabs
        for part in spans(int(seconds[each].searchsorted(size)), _BLOCKS_A_PIECE * BLOCK)
    ]
    totals = np.zeros((2, size), np.int32)
    for reach, found in parallel(count, pieces, "matching templates"):
        totals[:, reach] += found
    counts[:, templates[:, 0, RANK]] += totals


@kernel
def _count_block(
    block: Array,
    templates: Array,
    visitors: Array,
    tables: Array,
    marks: Array,
    arrivals: Array,
    first_counted: int,
    counts: Array,
) -> None:
    tabulate_block(block, arrivals, marks, tables)
    for index in range(len(visitors)):
        start, stop = visitors[index, 0], visitors[index, 1]
        visit(templates, start, stop, 0, 0, tables, marks, first_counted, counts)
