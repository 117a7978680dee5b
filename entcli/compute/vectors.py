"""The processor's own operations, for kernels: vectors and bit counts.

These are their definitions in Python, where a vector is a short numpy array. In a kernel,
`vectors_ir` puts machine instructions in their place.
"""

from typing import Any

import numpy as np


def load_vector(array: Any, start: Any, lanes: int) -> Any:
    """`lanes` items of an array from `start`, held in registers. `lanes` must be a constant."""
    return array.reshape(-1)[int(start) + np.arange(lanes)]


def store_vector(array: Any, start: Any, vector: Any) -> None:
    """Write a vector into an array of the same type, from `start`."""
    array.reshape(-1)[int(start) + np.arange(len(vector))] = vector


def pack_bits(flags: Any) -> Any:
    """A vector of up to 64 booleans as the bits of a `uint64`, with the first lane lowest."""
    return np.uint64(sum(1 << int(lane) for lane in np.flatnonzero(flags)))


def popcount(word: Any) -> Any:
    """The number of ones in a 64-bit word, or in each lane of a vector."""
    if isinstance(word, np.ndarray):
        return np.bitwise_count(word.view(f"u{word.itemsize}")).astype(word.dtype)
    return (int(word) % 2**64).bit_count()


def leading_zeros(word: Any) -> int:
    """The zeros above the highest one of a 64-bit word; one instruction inside a kernel."""
    return 64 - (int(word) % 2**64).bit_length()


INTRINSICS = (leading_zeros, load_vector, pack_bits, popcount, store_vector)
