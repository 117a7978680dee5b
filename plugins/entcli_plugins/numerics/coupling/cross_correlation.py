"""Pearson's correlation of x(t) with y(t + lag), at many lags.

The products come from Fourier transforms of blocks. Each record's sums over the pairs come from its
running sums, at the ends of the other's stretches without gaps.
"""

from typing import NamedTuple

import numpy as np

from entcli import Array, Series, kernel, parallel, spans
from entcli_plugins.numerics.common.fourier import find_fast_length
from entcli_plugins.numerics.coupling.standardising import standardise

# Pairs that hold less of a record's squares than this would lose digits to the rest of it.
_LEAST_SHARE = 1e-5


class Sums(NamedTuple):
    """A series, and `standard`, the same in standard deviations with 0 in the gaps.

    `before[t]` sums the powers 0, 1 and 2 of that up to t. `runs` has the start and stop of each
    stretch without gaps.
    """

    values: Array
    standard: Array
    before: Array
    runs: Array


def sum_series(series: Series) -> Sums:
    is_known = ~np.isnan(series.values)
    standard = np.nan_to_num(standardise(series.values)[0])
    before = np.zeros((len(standard) + 1, 3))
    np.cumsum(np.column_stack([is_known, standard, standard**2]), axis=0, out=before[1:])
    runs = np.flatnonzero(np.diff(is_known, prepend=False, append=False)).reshape(-1, 2)
    return Sums(series.values, standard, before, runs)


def correlate(x: Sums, y: Sums, lags: Array) -> tuple[Array, Array]:
    """For each of the rising lags, the correlation and the number of pairs that touch no gap."""
    found, pairs = np.full(len(lags), np.nan), np.zeros(len(lags))
    within = np.flatnonzero(abs(lags) < len(x.values))
    if not len(within):
        return found, pairs
    lags = lags[within]
    sums = np.zeros((2, len(lags), 3))
    _sum_over_runs(x.before, y.runs, -lags, sums[0])
    _sum_over_runs(y.before, x.runs, lags, sums[1])
    counts, totals, squares = np.moveaxis(sums, 2, 0)
    pairs[within] = counts[0]
    with np.errstate(invalid="ignore", divide="ignore"):
        spreads = squares - totals**2 / counts
        products = _sum_products(x.standard, y.standard, lags) - totals.prod(axis=0) / counts[0]
        found[within] = products / np.sqrt(spreads.prod(axis=0))
    wholes = np.array([x.before[-1:, 2], y.before[-1:, 2]])
    for row in np.flatnonzero((spreads < _LEAST_SHARE * wholes).any(axis=0)).tolist():
        found[within[row]] = _correlate_directly(x.values, y.values, int(lags[row]))
    return np.where(pairs > 1, found.clip(-1, 1), np.nan), pairs


@kernel
def _sum_over_runs(before: Array, runs: Array, shifts: Array, sums: Array) -> None:
    last = len(before) - 1
    for run in range(len(runs)):
        for row in range(len(shifts)):
            start = min(max(runs[run, 0] + shifts[row], 0), last)
            stop = min(max(runs[run, 1] + shifts[row], 0), last)
            for power in range(3):
                sums[row, power] += before[stop, power] - before[start, power]


def _sum_products(x: Array, y: Array, lags: Array) -> Array:
    reach = int(abs(lags).max())
    size = find_fast_length(min(max(8 * reach, 2048), len(x) + 2 * reach))
    block = size - 2 * reach
    blocks = -(-len(x) // block)
    padded = np.zeros((2, blocks * block + 2 * reach))
    padded[0, : len(x)], padded[1, reach : reach + len(y)] = x, y
    own = padded[0, : blocks * block].reshape(blocks, block)
    around = np.lib.stride_tricks.sliding_window_view(padded[1], size)[::block]

    def multiply_spectra(span: slice) -> Array:
        return (np.fft.rfft(own[span], size).conj() * np.fft.rfft(around[span])).sum(axis=0)

    spectrum = sum(parallel(multiply_spectra, spans(blocks, (1 << 17) // size), "correlating"))
    return np.fft.irfft(spectrum, size)[lags + reach]


def _correlate_directly(x: Array, y: Array, lag: int) -> float:
    x, y = (x[: len(x) - lag], y[lag:]) if lag >= 0 else (x[-lag:], y[: len(y) + lag])
    is_known = ~(np.isnan(x) | np.isnan(y))
    (x, x_deviation), (y, y_deviation) = standardise(x[is_known]), standardise(y[is_known])
    return float(np.mean(x * y)) if x_deviation > 0 and y_deviation > 0 else np.nan
