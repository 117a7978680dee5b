"""Moving values about within kernels, where assigning to a slice would need numba at run time."""

import numpy as np

from entcli import Array, kernel

U = np.uint64


@kernel
def copy_values(source: Array, target: Array) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@kernel
def copy_without_gaps(values: Array, gaps: Array, copy: Array) -> int:
    """Copy the values without the gaps, and count them."""
    known = 0
    for place in range(len(values)):
        copy[U(known)] = values[place]
        known += not gaps[place]
    return known


@kernel
def reinsert_gaps(values: Array, gaps: Array, known: int, copy: Array) -> None:
    """Spread out the first `known` items of the copy, so that it has the gaps of the values."""
    place = len(values)
    while place > known:
        place -= 1
        known -= not gaps[U(place)]
        copy[U(place)] = values[U(place)] if gaps[U(place)] else copy[U(known)]
