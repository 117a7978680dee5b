"""Pairs by AND and popcount: N L m² / 64 word operations for N symbols, L lags and m kinds.

A symbol's plane has one bit for each place, set where that symbol stands. There is next to nothing
to set up, so this is the method for few lags and for short records.
"""

from functools import partial

import numpy as np

from entcli import Array, describe_cpu, kernel, load_vector, pack_bits, popcount
from entcli_plugins.numerics.common.allocation import allocate_aligned
from entcli_plugins.numerics.pairs.methods.pieces import cut_evenly, sum_pieces, take_padded

_TILE = 512  # Words of a plane that are worked on at once: five rows of it fit the nearest cache.
_STEPS_A_PIECE = 1 << 25


def estimate_time(length: int, size: int, lags: int) -> float:
    """In nanoseconds."""
    cpu, words, counted = describe_cpu(), length / 64, lags + 4
    an_overlap = 0.02 if cpu.has_vector_popcount else 26 / min(cpu.vector_bits, 256)
    shifts = (0.1 + an_overlap) * words * min(counted, 64)
    overlaps = size * counted * (an_overlap * words + 1.2 * -(-words // _TILE))
    return 9000 + size * (shifts + overlaps)


def count(codes: Array, size: int, lags: int) -> Array:
    reach = lags // 64

    def add(span: slice, counts: Array) -> None:
        words = -((span.start - span.stop) // 64)
        own = take_padded(codes, span.start - 64 * reach, span.start + 64 * (words + 1))
        planes = np.empty((size, len(own) // 64), np.uint64)
        _count_bits(own, reach, planes, allocate_aligned(4, _TILE), counts)

    tiles = min(max(_STEPS_A_PIECE // (_TILE * lags * size**2), 1), 32)
    pieces = cut_evenly(len(codes), 64 * _TILE * tiles, 64)
    shape = 4 * (lags // 4 + 1), size, size
    return sum_pieces(add, pieces, partial(np.zeros, shape, np.int64))[1 : lags + 1]


@kernel
def _count_bits(codes: Array, reach: int, planes: Array, shifted: Array, counts: Array) -> None:
    """A lag is whole words, which cost nothing, and a shift of the later plane by 0 to 63 bits."""
    size, end = len(planes), planes.shape[1] - 1
    for word in range(end + 1):
        for symbol in range(size):
            planes[symbol, word] = pack_bits(load_vector(codes, 64 * word, 64) == symbol)
    for start in range(reach, end, _TILE):
        stop = min(start + _TILE, end)
        for second in range(size):
            for shift in range(0, min(len(counts), 64), 4):
                for row in range(4):
                    _shift(planes[second, start : stop + 1], shift + row, shifted[row])
                for lag in range(shift, len(counts), 64):
                    for first in range(size):
                        earlier = planes[first, start - lag // 64 : stop - lag // 64]
                        found = _count_overlaps(earlier, shifted)
                        for row in range(4):
                            counts[lag + row, first, second] += found[row]


@kernel
def _shift(plane: Array, bits: int, out: Array) -> None:
    following = plane[1:]
    for word in range(len(following)):
        # In two steps, since a shift by 64 is undefined.
        carried = (following[word] << np.uint64(1)) << np.uint64(63 - bits)
        out[word] = (plane[word] >> np.uint64(bits)) | carried


@kernel
def _count_overlaps(plane: Array, rows: Array) -> tuple[int, int, int, int]:
    """The ones that a plane shares with each of four rows; one load of it serves them all."""
    row0, row1, row2, row3 = rows[0], rows[1], rows[2], rows[3]
    found0 = found1 = found2 = found3 = 0
    for word in range(len(plane)):
        found0 += popcount(plane[word] & row0[word])
        found1 += popcount(plane[word] & row1[word])
        found2 += popcount(plane[word] & row2[word])
        found3 += popcount(plane[word] & row3[word])
    return found0, found1, found2, found3
