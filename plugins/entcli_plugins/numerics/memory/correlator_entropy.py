"""The entropy of a symbol given the L before it, from pair correlations alone.

The theory is that of "Entropy and long-range correlations in random symbolic sequences". `h_weak`
is its formula, which takes the memory function to be the correlation function; `h` solves the
memory equation instead. docs/measures.md has both in full.
"""

from dataclasses import dataclass, fields, replace

import numpy as np

from entcli import Array
from entcli_plugins.numerics.memory import schur
from entcli_plugins.numerics.memory.equation import MemoryEquation
from entcli_plugins.numerics.pairs.counts import PairCounts
from entcli_plugins.numerics.symbols.frequencies import compute_entropy

_BITS = 1 / (2 * np.log(2))
# A symbol is rare if it occurs less than this many times √M.
_RARE = 0.1
# The curve is flat once all but this share of its fall is behind it.
_REST_OF_FALL = 0.01


@dataclass(frozen=True)
class Curves:
    """Entropies in bits by sample and by L, from 0; NaN where they cannot be computed.

    `size` is the number of symbols that occur in each sample, and `estimable_order` the highest
    order that it is long enough to estimate.
    """

    h: Array
    h_weak: Array
    fluctuation: Array
    size: Array
    estimable_order: Array

    def stationarity_length(self) -> Array:
        """The first L at which the correlations take away no more than fluctuations do."""
        met = self.h_weak[:, :1] - self.h_weak <= self.fluctuation
        met[:, 0] = False
        return np.where(met.any(axis=1) & (self.size > 1), met.argmax(axis=1), np.nan)

    def correlation_length(self, h: Array, last: Array) -> Array:
        """The first L after which `h`, up to `last`, falls by no more than 1% of its whole fall.

        Three standard deviations of noise are allowed for. It is NaN unless the curve is then
        seen to stay flat for as long again.
        """
        samples = np.arange(len(h))
        rest = h - h[samples, last][:, np.newaxis]
        # Each lag adds a χ² of k² degrees of freedom, whose mean is the step in `fluctuation`.
        steps = np.diff(self.fluctuation, axis=1, prepend=0)
        variances = (2 * (steps / np.maximum(self.size - 1, 1)[:, np.newaxis]) ** 2).cumsum(axis=1)
        spread = np.sqrt(np.maximum(variances[samples, last][:, np.newaxis] - variances, 0))
        length = (rest <= _REST_OF_FALL * abs(rest[:, :1]) + 3 * spread).argmax(axis=1)
        return np.where((last > 0) & (2 * length <= last), length, np.nan)


def compute_entropy_curves(counts: PairCounts, weak_only: bool) -> Curves:
    singles = counts.singles
    rare = (singles > 0) & (singles < _RARE * np.sqrt(singles.sum(axis=1, keepdims=True)))
    if weak_only or rare.sum(axis=1).max() < 2:
        return _compute_by_alphabet_size(counts, weak_only)
    # Two rare symbols predict each other by mere chance, and the system is then all but singular.
    curves, merged = (
        _compute_by_alphabet_size(counts, True),
        _compute_by_alphabet_size(counts.merge(rare), False),
    )
    h = merged.h + (curves.h[:, :1] - merged.h[:, :1])
    h[
        (np.arange(counts.lags + 1) > curves.estimable_order[:, None]) & (curves.size[:, None] > 1)
    ] = np.nan
    return replace(curves, h=h)


def _compute_by_alphabet_size(counts: PairCounts, weak_only: bool) -> Curves:
    samples = len(counts.singles)
    h, h_weak, fluctuation = np.full((3, samples, counts.lags + 1), np.nan)
    curves = Curves(h, h_weak, fluctuation, *np.zeros((2, samples), np.int64))
    for alike, own in counts.split_by_alphabet_size():
        if own.singles.size:
            part = _compute_curves(MemoryEquation(own), weak_only)
            for field in fields(Curves):
                getattr(curves, field.name)[alike] = getattr(part, field.name)
    return curves


def _compute_curves(equation: MemoryEquation, weak_only: bool) -> Curves:
    counts, k = equation.counts, equation.k
    samples, lags = counts.totals.shape
    h0 = compute_entropy(counts.frequencies)[:, np.newaxis]
    h, h_weak, fluctuation = np.full((3, samples, lags + 1), np.nan)
    h[:, :1], h_weak[:, :1], fluctuation[:, 0] = h0, h0, 0
    carried = equation.estimable_order
    if lags:
        scaled = counts.correlations()
        scaled /= equation.coordinates.scales
        pairs = np.where(counts.totals > 0, counts.totals, np.nan)
        fluctuation[:, 1:] = _BITS * k**2 * (1 / pairs).cumsum(axis=1)
        squares = np.einsum("srab,srab->sr", scaled, scaled)
        h_weak[:, 1:] = h0 - _BITS * squares.cumsum(axis=1) + fluctuation[:, 1:]
        if k == 0:
            # One symbol has no entropy, however little of it there is.
            h, carried = h_weak, np.maximum(carried, np.isfinite(h_weak[:, 1]))
        elif not weak_only and (order := carried.max()):
            h[:, 1 : order + 1] = h0 - _compute_information(equation, scaled[:, :order])
    return Curves(h, h_weak, fluctuation, np.full(samples, k + 1), carried)


def _compute_information(equation: MemoryEquation, scaled: Array) -> Array:
    """h0 − h at each order, from C_ab(r) / √(p_a p_b)."""
    order, coordinates = scaled.shape[1], equation.coordinates
    tapered = scaled * equation.taper[:, :order, np.newaxis, np.newaxis]
    correlations = coordinates.reduce(tapered)
    weights = coordinates.reduce(tapered * _weigh(tapered / coordinates.scales))
    orders = np.minimum(equation.estimable_order, equation.find_last_regular_lag())
    plain, weighted = np.moveaxis(schur.sum_explained(correlations, weights, orders), 2, 0)
    noise = np.minimum(equation.noise[:, :order], 0.5)
    return _BITS * (weighted - (equation.k - plain) * noise / (1 - noise))


def _weigh(excess: Array) -> Array:
    """2 [(1 + x) ln(1 + x) − x] / x², which turns a second-order term back into information."""
    small = abs(excess) < 1e-4
    x = np.where(small, 1, np.maximum(excess, -1 + 1e-16))
    return np.where(small, 1 - excess / 3 + excess**2 / 6, 2 * ((1 + x) * np.log1p(x) - x) / x**2)
