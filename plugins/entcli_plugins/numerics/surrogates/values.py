"""Small questions about the values of one series, which may have gaps."""

import numpy as np

from entcli import Array
from entcli_plugins.numerics.common.deviations import compute_means

_LEAST_NEIGHBOURS = 1 / 3


def count_known(values: Array) -> int:
    return int(np.count_nonzero(~np.isnan(values)))


def is_constant(values: Array) -> bool:
    """Whether no two of the values differ."""
    return not (len(values) and np.fmin.reduce(values) < np.fmax.reduce(values))


def lacks_neighbours(values: Array) -> bool:
    """Whether the gaps leave too few values side by side to learn their correlation from."""
    known = ~np.isnan(values)
    return bool((known[1:] & known[:-1]).sum() < _LEAST_NEIGHBOURS * known.sum())


def find_exponent(values: Array) -> int:
    """That of the least power of two above the size of every value."""
    return int(np.frexp(np.fmax.reduce(abs(values)))[1])


def rescale(values: Array) -> tuple[Array, float, int]:
    """The values over 2^exponent, which keeps their squares in range; their mean; the exponent."""
    exponent = find_exponent(values)
    scaled = np.ldexp(values, -exponent)
    return scaled, compute_means(scaled[np.newaxis])[0], exponent
