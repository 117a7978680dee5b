"""Three exact ways to count the pairs of symbols at each lag, for N symbols, m kinds and L lags.

- One by one: N L steps, whatever the alphabet, and nothing to set up.
- Bit planes: one bit a position for each symbol, so that AND and popcount take 64 pairs at once,
  and a vector 512. N L m² / 64 word operations.
- Fourier transforms of blocks a little longer than L: N (m log L + m²). The result is within
  far less than 1/2 of a whole number, so rounding makes it exact.

Each gives `counts[lag - 1, a, b]`, where a comes first, for the codes below `size`.
"""

from typing import Any

import numpy as np

from entcli import GAP, Array, kernel, parallel, popcount, spans
from entcli_plugins.numerics.common.allocation import allocate_aligned
from entcli_plugins.numerics.common.fourier import find_fast_length

_TILE = 512  # Words of a plane that are worked on at once: five rows of it fit the nearest cache.
_STEPS_A_PIECE = 1 << 25
_FREQUENCY_TILE = 128


@kernel
def count_each(codes: Array, starts: Array, stops: Array, owners: Array, counts: Array) -> None:
    """Add the pairs of each record, one by one, to `counts[owner]`."""
    for record in range(len(starts)):
        own = codes[starts[record] : stops[record]]
        _add_pairs(own, len(own), counts[owners[record]])


def count_directly(codes: Array, size: int, lags: int) -> Array:
    def count(span: slice) -> Array:
        counts = np.zeros((lags, size, size), np.int64)
        _add_pairs(codes[span.start :], span.stop - span.start, counts)
        return counts

    piece = max(_STEPS_A_PIECE // lags, 16 * size**2)
    return _sum_pieces(count, spans(len(codes), piece))


@kernel
def _add_pairs(codes: Array, firsts: int, counts: Array) -> None:
    """Count the pairs whose earlier member is among the `firsts`."""
    for lag in range(1, min(len(counts) + 1, len(codes))):
        later, table = codes[lag:], counts[lag - 1]
        for index in range(min(firsts, len(later))):
            first, second = codes[index], later[index]
            if first >= 0 and second >= 0:
                table[first, second] += 1


def count_by_bit_planes(codes: Array, size: int, lags: int) -> Array:
    reach = lags // 64 + 1

    def count(span: slice) -> Array:
        words = -((span.start - span.stop) // 64)
        planes = np.zeros((size, reach + words + 1), np.uint64)
        before = min(span.start // 64, reach)
        _pack(codes[span.start - 64 * before : span.stop + 64], reach - before, planes)
        counts = np.zeros((64 * reach, size, size), np.int64)
        _count_bits(planes, allocate_aligned(4, _TILE), counts)
        return counts[1 : lags + 1]

    tiles = min(max(_STEPS_A_PIECE // (_TILE * lags * size**2), 1), 32)
    return _sum_pieces(count, spans(len(codes), 64 * _TILE * tiles))


@kernel
def _pack(codes: Array, first_word: int, planes: Array) -> None:
    for word in range(min((len(codes) + 63) // 64, planes.shape[1] - first_word)):
        own = codes[64 * word : 64 * word + 64]
        for symbol in range(len(planes)):
            bits = np.uint64(0)
            for place in range(len(own)):
                bits |= np.uint64(own[place] == symbol) << np.uint64(place)
            planes[symbol, first_word + word] = bits


@kernel
def _count_bits(planes: Array, shifted: Array, counts: Array) -> None:
    """A lag is whole words, which cost nothing, and a shift of the later plane by 0 to 63 bits."""
    size, reach = len(planes), len(counts) // 64
    end = planes.shape[1] - 1
    for start in range(reach, end, _TILE):
        stop = min(start + _TILE, end)
        for second in range(size):
            for shift in range(0, 64, 4):
                for row in range(4):
                    _shift(planes[second, start : stop + 1], shift + row, shifted[row])
                for words in range(reach):
                    for first in range(size):
                        found = _count_overlaps(
                            planes[first, start - words : stop - words], shifted
                        )
                        for row in range(4):
                            counts[64 * words + shift + row, first, second] += found[row]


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


def count_by_transforms(codes: Array, size: int, lags: int) -> Array:
    block = find_fast_length(max(lags, 512))
    symbols = np.arange(size, dtype=codes.dtype)[:, np.newaxis]

    def cross_spectra(span: slice) -> Array:
        spectra = np.zeros((size, size, block + 1), np.complex128)
        blocks = -((span.start - span.stop) // block)
        # numpy transforms two rows for little more than the price of one.
        at_once = min(max((1 << 14) // block, 2), blocks)
        # Row 0 carries the last block of one round over to the next.
        transforms = np.zeros((at_once + 1, size, block + 1), np.complex128)
        indicators = np.zeros((at_once, size, 2 * block))
        if span.start:
            indicators[0, :, :block] = codes[span.start - block : span.start] == symbols
            np.fft.rfft(indicators[0], out=transforms[0])
        for start in range(span.start, span.stop, at_once * block):
            own = codes[start : min(start + at_once * block, span.stop)]
            padded = np.full(at_once * block, GAP, codes.dtype)
            padded[: len(own)] = own
            indicators[..., :block] = padded.reshape(at_once, 1, block) == symbols
            np.fft.rfft(indicators, out=transforms[1:])
            _add_cross_spectra(transforms, np.empty((4, size, at_once, _FREQUENCY_TILE)),
                               np.empty((2, _FREQUENCY_TILE)), spectra)  # fmt: skip
            transforms[0] = transforms[-1]
        return spectra

    # Each piece transforms one block twice, so a long record is cut into longer pieces.
    piece = block * max((1 << 19) // block, 14 if len(codes) > 64 * block else 8)
    spectra = _sum_pieces(cross_spectra, spans(len(codes), piece))
    counts = np.empty((lags, size, size), np.int64)

    def invert(first: int) -> None:
        counts[:, first] = np.rint(np.fft.irfft(spectra[first], 2 * block)[:, 1 : lags + 1]).T

    list(parallel(invert, range(size), "counting pairs"))
    return counts


@kernel
def _add_cross_spectra(transforms: Array, parts: Array, sums: Array, spectra: Array) -> None:
    """Correlate each block with itself and the block before it.

    Blocks are padded to twice their length, so the one before is at a shift of half a period:
    its transform with every other sign changed.
    """
    size, blocks = parts.shape[1], parts.shape[2]
    for start in range(0, spectra.shape[2], _FREQUENCY_TILE):
        width = min(_FREQUENCY_TILE, spectra.shape[2] - start)
        # Real and imaginary parts are laid apart, which lets the products run in vectors.
        for symbol in range(size):
            for block in range(blocks):
                own = transforms[block + 1, symbol, start:]
                before = transforms[block, symbol, start:]
                for index in range(width):
                    both = own[index] + before[index] * (1 - 2 * (index & 1))
                    parts[0, symbol, block, index] = both.real
                    parts[1, symbol, block, index] = both.imag
                    parts[2, symbol, block, index] = own[index].real
                    parts[3, symbol, block, index] = own[index].imag
        for first in range(size):
            for second in range(size):
                sums[:] = 0
                for block in range(blocks):
                    for index in range(_FREQUENCY_TILE):
                        a, b = parts[0, first, block, index], parts[1, first, block, index]
                        c, d = parts[2, second, block, index], parts[3, second, block, index]
                        sums[0, index] += a * c + b * d
                        sums[1, index] += a * d - b * c
                spectrum = spectra[first, second, start:]
                for index in range(width):
                    spectrum[index] += complex(sums[0, index], sums[1, index])


def _sum_pieces(count: Any, pieces: list[slice]) -> Array:
    parts = parallel(count, pieces, "counting pairs")
    total = next(parts)
    for part in parts:
        total += part
    return total
