"""Matches of templates of three values, for series so long that a template has many.

In ranks, a template's matches are the points in a box. Each axis is cut into about √N slabs. The
box whose faces are rounded to the nearest cut is counted from running sums over that grid. What
rounding added or lost lies within half a slab of each of the six faces, and is counted with the
bit sets of `neighbour_kernels`, one axis after another:

    x y z = x' y' z' + (x − x') y z + x' (y − y') z + x' y' (z − z')

The cost grows as N^1.5, but so slowly that it is near linear up to 1e8 values.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from entcli import Array, kernel, parallel, popcount, spans
from entcli_plugins.numerics.alignment import aligned_words
from entcli_plugins.numerics.neighbour_kernels import HIGH, LOW, RANK
from entcli_plugins.numerics.prefix_sets import U, count_marks, fill_prefixes, mark, marked_below

# Smaller than the plain method's, so that the tables of half a slab stay in the second cache.
_BLOCK = 1024
_WORDS = _BLOCK // 64
_ABSENT = 2**32 - 1
_PIECE = 1 << 17
_SWEEPS = 6
_SHORTER, _LONGER = range(2)


@dataclass(frozen=True)
class Grid:
    """A series in ranks: `order` lists its positions by value, `ranges` each one's bounds.

    A position before the start of the series is the one `period` further on.
    """

    order: Array
    ranges: Array
    offsets: Array
    period: int
    whole: bool

    def add_matches(self, counts: Array) -> None:
        """Add to `counts[:, rank]` the matches at two values and at three."""
        size = len(self.order)
        shift = max(round(np.log2(size) / 2 + 1), _BLOCK.bit_length())
        # By place along one axis: the bounds on that axis, the ranges on the other two, and what
        # is found at the lower and at the upper face.
        bounds, others = np.empty((2, size), np.uint32), np.empty((size, 2, 3), np.uint32)
        found, totals = np.zeros((2, size, 2), np.int32), np.zeros((size, 2), np.int32)
        pieces = spans(size, max(_PIECE, 1 << shift))
        for axis in range(3):
            _each(partial(self._gather, axis, shift, bounds, others), pieces)
            # For each half of a slab, the first place whose bound lies at or past its start.
            edges = np.arange(0, size + (3 << shift), 1 << (shift - 1), dtype=np.uint32)
            firsts = np.array([side.searchsorted(edges) for side in bounds])
            if axis == 0:
                cuts = (size >> shift) + 2
                sweep = partial(_sweep_cuts, others, firsts, shift, cuts, found)
                _each(sweep, spans(cuts, cuts // _SWEEPS + 1))
            _each(partial(_visit_faces, others, bounds, firsts, shift, found), pieces)
            _each(partial(_collect_piece, axis, others, found, totals), pieces)
        counts[:, :size] += totals.T

    def _gather(self, axis: int, shift: int, bounds: Array, others: Array, span: slice) -> None:
        steps = np.delete(self.offsets, axis) - self.offsets[axis]
        arrays = self.order[span], self.ranges, steps, bounds[0, span], bounds[1, span]
        _gather(*arrays, self.period, self.whole and axis < 2, axis, shift, others[span])


def _each(work: Callable[[slice], None], pieces: list[slice]) -> None:
    list(parallel(work, pieces, "matching templates"))


@kernel
def _nearest_cut(bound: int, shift: int) -> U:
    return (U(bound) + (U(1) << U(shift - 1))) >> U(shift)


@kernel
def _gather(
    order: Array,
    ranges: Array,
    steps: Array,
    lows: Array,
    highs: Array,
    period: int,
    whole: bool,
    rounded: int,
    shift: int,
    others: Array,
) -> None:
    """The bounds of the first `rounded` other axes, which have had their turn, go to the cuts."""
    # The reads that miss the cache come in a loop of their own, short enough for many to overlap.
    for place in range(len(order)):
        lows[place], highs[place] = ranges[U(order[place]), LOW], ranges[U(order[place]), HIGH]
        for axis in range(2):
            position = order[place] + steps[axis]
            own, out = ranges[U(position + period * (position < 0))], others[place, axis]
            out[RANK], out[LOW], out[HIGH] = own[RANK], own[LOW], own[HIGH]
    for place in range(len(order)):
        for axis in range(2):
            out = others[place, axis]
            if not out[HIGH]:
                out[RANK] = _ABSENT
            if axis < rounded:
                out[LOW] = _nearest_cut(out[LOW], shift) << U(shift)
                out[HIGH] = _nearest_cut(out[HIGH], shift) << U(shift)
        if whole and others[place, 1, RANK] == _ABSENT:
            out = others[place, 0]
            out[RANK], out[LOW], out[HIGH] = _ABSENT, 0, 0


def _sweep_cuts(
    others: Array, firsts: Array, shift: int, cuts: int, found: Array, span: slice
) -> None:
    sums = np.zeros((cuts, cuts + 1), np.int32)
    lists = np.empty(cuts, np.int64), np.empty(1 << shift, np.int64), np.empty(cuts + 1, np.int32)
    _sum_points(others[: span.start << shift], shift, sums)
    _sweep(others, firsts, shift, span.start, span.stop, sums, *lists, found)


@kernel
def _column(point: Array, shift: int, sums: Array) -> int:
    """The first column of the sums that a point counts in. The last is for those with no z."""
    return min((point[1, RANK] >> shift) + 1, sums.shape[1] - 1)


@kernel
def _sum_points(points: Array, shift: int, sums: Array) -> None:
    """`sums[y, z]` becomes the number of points that lie below both these cuts."""
    for index in range(len(points)):
        if points[index, 0, RANK] != _ABSENT:
            sums[
                U((points[index, 0, RANK] >> shift) + 1), U(_column(points[index], shift, sums))
            ] += 1
    for row in range(1, len(sums)):
        along = 0
        for column in range(sums.shape[1]):
            along += sums[row, column]
            sums[row, column] = along + sums[row - 1, column]


@kernel
def _sweep(
    others: Array,
    firsts: Array,
    shift: int,
    start: int,
    stop: int,
    sums: Array,
    heads: Array,
    links: Array,
    running: Array,
    found: Array,
) -> None:
    """At each cut of the first axis, look up the faces that round to it; then pass a slab."""
    for cut in range(start, stop):
        for side in range(2):
            for place in range(firsts[side, max(2 * cut - 1, 0)], firsts[side, 2 * cut + 1]):
                query, out = others[U(place)], found[side, U(place)]
                below = sums[_nearest_cut(query[0, LOW], shift)]
                upto = sums[_nearest_cut(query[0, HIGH], shift)]
                left, right = (
                    _nearest_cut(query[1, LOW], shift),
                    _nearest_cut(query[1, HIGH], shift),
                )
                out[_SHORTER] = upto[-1] - below[-1]
                out[_LONGER] = upto[right] - upto[left] - below[right] + below[left]
        _add_slab(others[cut << shift : (cut + 1) << shift], shift, heads, links, running, sums)


@kernel
def _add_slab(
    points: Array, shift: int, heads: Array, links: Array, running: Array, sums: Array
) -> None:
    """Like `_sum_points` for a few more points, but in vectors. They are listed by row first."""
    heads[:] = -1
    running[:] = 0
    for index in range(len(points)):
        if points[index, 0, RANK] != _ABSENT:
            row = (points[index, 0, RANK] >> shift) + 1
            links[index], heads[row] = heads[row], index
    for row in range(1, len(sums)):
        index = heads[row]
        while index >= 0:
            first = np.int32(_column(points[index], shift, sums))
            for column in range(len(running)):
                running[column] += np.int32(column) >= first
            index = links[index]
        for column in range(len(running)):
            sums[row, column] += running[column]


def _visit_faces(
    others: Array, bounds: Array, firsts: Array, shift: int, found: Array, span: slice
) -> None:
    half = 1 << (shift - 1)
    blocks = half // _BLOCK
    tables = aligned_words((2 * blocks + 1) * (_BLOCK + 1), _WORDS)
    fill_prefixes(np.arange(_BLOCK, dtype=U), tables)
    tops = np.empty((2, (len(others) + half) // 4096 + 1, 2), U)
    marks = tops, np.empty((2, half + 1, 2), U), np.empty((2, half + 1, blocks), np.uint32)
    scratch = np.empty(half, U), np.empty(_BLOCK + 1, U)
    _visit(others, bounds, firsts, span.start, span.stop, tables, *marks, *scratch, found)


@kernel
def _visit(
    others: Array,
    bounds: Array,
    firsts: Array,
    start: int,
    stop: int,
    tables: Array,
    tops: Array,
    words: Array,
    rows: Array,
    members: Array,
    arrivals: Array,
    found: Array,
) -> None:
    """For the faces in each half of a slab, count what lies between them and the nearest cut."""
    half, blocks = len(members), rows.shape[2]
    for first in range(start, stop, half):
        for axis in range(2):
            ranked = _rank(others[first : first + half], axis, tops[axis], words[axis], members)
            for block in range(blocks):
                top_row = (1 + axis * blocks + block) * (_BLOCK + 1)
                _tabulate(members[:ranked], block, top_row, arrivals, rows[axis], tables)
        # In a slab's upper half, rounding has taken in too much: the part above the face.
        is_upper = first // half % 2
        flip, sign = (~U(0), -1) if is_upper else (U(0), 1)
        for side in range(2):
            for place in range(firsts[side, first // half], firsts[side, first // half + 1]):
                query, depth = others[U(place)], int(bounds[side, U(place)]) - first
                lower = rows[0, _ranked_below(tops[0], words[0], query[0, LOW])]
                upper = rows[0, _ranked_below(tops[0], words[0], query[0, HIGH])]
                under = rows[1, _ranked_below(tops[1], words[1], query[1, LOW])]
                over = rows[1, _ranked_below(tops[1], words[1], query[1, HIGH])]
                both, cut_block = 0, U(depth) // U(_BLOCK)
                for block in range(
                    cut_block * U(is_upper), U(blocks) if is_upper else cut_block + U(1)
                ):
                    own = tables[U(min(max(depth - int(block) * _BLOCK, 0), _BLOCK))]
                    sets = tables[lower[block]], tables[upper[block]]
                    last = tables[under[block]], tables[over[block]]
                    for word in range(len(own)):
                        shorter = (own[word] ^ flip) & (sets[0][word] ^ sets[1][word])
                        longer = shorter & (last[0][word] ^ last[1][word])
                        both += popcount(shorter) + (popcount(longer) << 32)
                found[side, U(place), _SHORTER] += sign * (both & 0xFFFFFFFF)
                found[side, U(place), _LONGER] += sign * (both >> 32)


@kernel
def _rank(candidates: Array, axis: int, top: Array, words: Array, members: Array) -> int:
    """List the candidates in the order of this axis, and return their number.

    Marks for all ranks would not fit the cache, so `top` marks the `words` that have any.
    """
    top[:] = 0
    words[:] = 0
    for index in range(len(candidates)):
        if candidates[index, axis, RANK] != _ABSENT:
            mark(top, candidates[index, axis, RANK] >> 6)
    count_marks(top)
    for index in range(len(candidates)):
        rank = candidates[index, axis, RANK]
        if rank != _ABSENT:
            mark(words, marked_below(top, rank >> 6) << U(6) | U(rank & 63))
    ranked = count_marks(words)
    for index in range(len(candidates)):
        rank = candidates[index, axis, RANK]
        if rank != _ABSENT:
            members[_ranked_below(top, words, rank)] = index
    return ranked


@kernel
def _tabulate(
    members: Array, block: int, top_row: int, arrivals: Array, rows: Array, tables: Array
) -> None:
    """`rows[j, block]` becomes the row with this block's share of the first j members."""
    arrived = 0
    for place in range(len(members)):
        rows[place, block] = top_row + arrived
        arrivals[U(arrived)] = members[place] % U(_BLOCK)
        arrived += members[place] // U(_BLOCK) == U(block)
    rows[len(members), block] = top_row + arrived
    fill_prefixes(arrivals[:arrived], tables[top_row:])


@kernel
def _ranked_below(top: Array, words: Array, bound: int) -> U:
    """The number of candidates that rank below the bound."""
    word = U(bound) >> U(6)
    is_held = top[word >> U(6), 0] >> (word & U(63)) & U(1)
    return marked_below(words, marked_below(top, word) << U(6) | (U(bound) & U(63)) * is_held)


def _collect_piece(axis: int, others: Array, found: Array, totals: Array, span: slice) -> None:
    _collect(axis, span.start, others[span], found[0, span], found[1, span], totals)


@kernel
def _collect(
    axis: int, start: int, others: Array, lower: Array, upper: Array, totals: Array
) -> None:
    """Move what was found to each template's rank on the first axis."""
    for index in range(len(others)):
        if others[index, 0, RANK] != _ABSENT:
            own = totals[U(others[index, 0, RANK] if axis else start + index)]
            own[_SHORTER] += (upper[index, _SHORTER] - lower[index, _SHORTER]) * (axis < 2)
            own[_LONGER] += upper[index, _LONGER] - lower[index, _LONGER]
    lower[:] = 0
    upper[:] = 0
