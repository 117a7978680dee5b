"""Units that are powers of two: they round nothing, and keep squares within the range of floats."""

import numpy as np

from entcli import Array, kernel

LEAST_EXPONENT = -1000


def find_exponents(rows: Array) -> Array:
    """The power of two that is near the largest value of each row, whatever its sign."""
    highest, lowest = (f.reduce(rows, axis=-1, initial=0) for f in (np.fmax, np.fmin))
    largest = np.maximum(np.maximum(highest, -lowest), 2.0**LEAST_EXPONENT)
    return np.minimum(np.frexp(largest)[1], -LEAST_EXPONENT)


@kernel
def find_unit(values: Array) -> float:
    """The same for one row within a kernel, as the power itself."""
    largest = 2.0**LEAST_EXPONENT
    for value in values:
        largest = abs(value) if abs(value) > largest else largest
    return 2.0 ** min(np.floor(np.log2(largest)), -float(LEAST_EXPONENT))


def restore_scale(scaled: Array, exponents: Array) -> tuple[Array, Array]:
    """scaled × 2^exponents, with NaN where no float can hold that; and where that is."""
    with np.errstate(over="ignore"):
        values = np.ldexp(scaled, exponents)
    is_lost = np.isinf(values) | ((abs(values) < np.finfo(float).tiny) & (scaled != 0))
    return np.where(is_lost, np.nan, values), is_lost
