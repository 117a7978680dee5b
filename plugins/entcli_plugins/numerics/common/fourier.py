"""What numpy's Fourier transforms lack. scipy has it, but takes longer to import than most jobs."""

from functools import cache

import numpy as np

from entcli import Array, kernel

# Up to this size, calling BLAS for each frequency costs more than the product.
_SMALL_MATRIX = 10
_ODD_PARTS = [3**threes * 5**fives for threes in range(4) for fives in range(4)]


@cache
def find_fast_length(least: int) -> int:
    """A length at or a little above `least` whose only factors are 2, 3 and 5."""
    return min(odd << (-(-least // odd) - 1).bit_length() for odd in _ODD_PARTS)


def find_fast_lengths(least: Array) -> Array:
    """The same for each of an array."""
    lengths = _list_fast_lengths()
    return lengths[lengths.searchsorted(least)]


@cache
def _list_fast_lengths() -> Array:
    return np.sort(np.outer(_ODD_PARTS, 1 << np.arange(48)).ravel())


def convolve(first: Array, second: Array) -> Array:
    """The product of two polynomials whose coefficients, along the first axis, are matrices."""
    length = len(first) + len(second) - 1
    size = find_fast_length(length)
    spectrum = np.fft.rfft(first, size, axis=0) @ np.fft.rfft(second, size, axis=0)
    return np.fft.irfft(spectrum, size, axis=0)[:length]


@kernel
def multiply_add(first: Array, second: Array, total: Array) -> None:
    """total += first × second, without a temporary array."""
    for frequency in range(len(total)):
        total[frequency] += first[frequency] * second[frequency]


def multiply_matrices(first: Array, second: Array) -> Array:
    """The product at each frequency of matrices that are held by row, column and frequency."""
    if len(second) > _SMALL_MATRIX:
        return np.moveaxis(np.moveaxis(first, 2, 0) @ np.moveaxis(second, 2, 0), 0, 2)
    products = np.zeros((len(first), *second.shape[1:]), first.dtype)
    _multiply_small(first, second, products)
    return products


@kernel
def _multiply_small(first: Array, second: Array, products: Array) -> None:
    for start in range(0, products.shape[2], 256):
        for row in range(len(products)):
            for column in range(products.shape[1]):
                total = products[row, column, start : start + 256]
                for inner in range(len(second)):
                    multiply_add(first[row, inner, start:], second[inner, column, start:], total)
