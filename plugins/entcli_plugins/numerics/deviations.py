"""Standard deviations that gaps, offsets and extreme units do not disturb."""

import numpy as np

from entcli import Array, kernel


def deviations(rows: Array, ddof: int) -> Array:
    """The standard deviation of each row, without its gaps; NaN if it has too few values."""
    found = np.empty(len(rows))
    _deviations(rows, ddof, found)
    return found


@kernel
def _deviations(rows: Array, ddof: int, found: Array) -> None:
    for row in range(len(rows)):
        values = rows[row]
        count, origin, scale = 0, 0.0, 0.0
        for value in values:
            if value == value:
                count, origin, scale = count + 1, value, max(scale, abs(value))
        # A power of two rounds nothing and keeps squares in range. Measuring from one of the
        # values makes the deviation of a constant exactly 0.
        unit = 2.0 ** -min(max(np.floor(np.log2(scale)), -1000.0), 1000.0)
        mean = _power_sum(values, unit, origin * unit, 0.0, False) / count
        squares = _power_sum(values, unit, origin * unit, mean, True)
        found[row] = np.sqrt(squares / (count - ddof)) / unit if count > ddof else np.nan


@kernel
def _power_sum(values: Array, unit: float, origin: float, mean: float, squared: bool) -> float:
    total = 0.0
    # Short partial sums keep the rounding error small.
    for start in range(0, len(values), 128):
        partial = 0.0
        for value in values[start : start + 128]:
            if value == value:
                term = value * unit - origin - mean
                partial += term * term if squared else term
        total += partial
    return total


def means(rows: Array) -> Array:
    """The mean of each row, without its gaps; exact for a constant, and 0 if it has no values."""
    origins = np.nan_to_num(np.fmax.reduce(rows, axis=1, initial=np.nan))
    known = np.maximum(np.count_nonzero(~np.isnan(rows), axis=1), 1)
    return origins + np.nansum(rows - origins[:, np.newaxis], axis=1) / known
