"""What numpy's Fourier transforms lack. scipy has it, but takes longer to import than most jobs."""

from functools import cache

import numpy as np

from entcli import Array, kernel


@cache
def fast_length(least: int) -> int:
    """The first length from `least` on whose only factors are 2, 3 and 5."""
    odd_parts = [3**threes * 5**fives for threes in range(4) for fives in range(4)]
    return min(odd << (-(-least // odd) - 1).bit_length() for odd in odd_parts)


def convolve(first: Array, second: Array) -> Array:
    """The product of two polynomials whose coefficients, along the first axis, are matrices."""
    length = len(first) + len(second) - 1
    size = fast_length(length)
    spectrum = np.fft.rfft(first, size, axis=0) @ np.fft.rfft(second, size, axis=0)
    return np.fft.irfft(spectrum, size, axis=0)[:length]


@kernel
def multiply_add(first: Array, second: Array, total: Array) -> None:
    """total += first × second, with nothing in between."""
    for frequency in range(len(total)):
        total[frequency] += first[frequency] * second[frequency]
