"""Means and deviations that gaps, offsets and extreme units do not disturb."""

import numpy as np

from entcli import Array, kernel

# More degrees of freedom than any row has.
_NO_DEVIATION = 2**62


def compute_deviations(rows: Array, ddof: int) -> Array:
    """The standard deviation of each row, without its gaps; NaN if it has too few values."""
    return _compute_moments(rows, ddof)[1]


def compute_means(rows: Array) -> Array:
    """The mean of each row, without its gaps; exact for a constant, and 0 if it has no values."""
    return np.nan_to_num(_compute_moments(rows, _NO_DEVIATION)[0])


def centre(rows: Array, units: Array, gap: float) -> Array:
    """Each row less its mean and in its own unit, with this value in its gaps."""
    out = np.empty_like(rows)
    _centre(rows, compute_means(rows), units, gap, out)
    return out


def _compute_moments(rows: Array, ddof: int) -> Array:
    found = np.empty((2, len(rows)))
    _find_moments(rows, ddof, found[0], found[1])
    return found


@kernel
def _centre(rows: Array, means: Array, units: Array, gap: float, out: Array) -> None:
    for row in range(len(rows)):
        for index in range(rows.shape[1]):
            value = rows[row, index]
            out[row, index] = (value - means[row]) / units[row] if value == value else gap


@kernel
def _find_moments(rows: Array, ddof: int, means: Array, deviations: Array) -> None:
    for row in range(len(rows)):
        values = rows[row]
        count, origin, scale = 0, 0.0, 0.0
        for value in values:
            if value == value:
                count, origin, scale = count + 1, value, max(scale, abs(value))
        # A power of two rounds nothing and keeps squares in range. Measuring from one of the
        # values makes the deviation of a constant exactly 0.
        unit = 2.0 ** -min(max(np.floor(np.log2(scale)), -1000.0), 1000.0)
        mean = _sum_powers(values, unit, origin * unit, 0.0, False) / count
        means[row], deviations[row] = (origin * unit + mean) / unit, np.nan
        if count > ddof:
            squares = _sum_powers(values, unit, origin * unit, mean, True)
            deviations[row] = np.sqrt(squares / (count - ddof)) / unit


@kernel
def _sum_powers(values: Array, unit: float, origin: float, mean: float, squared: bool) -> float:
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
