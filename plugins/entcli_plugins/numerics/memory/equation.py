"""The memory equation of an additive Markov chain, C_ab(r) = Σ_r' Σ_c C_ac(r − r') F_bc(r').

As it stands it is singular, since the m indicators of a symbol add up to 1. Here it is posed in
k = m − 1 coordinates in which a symbol has unit covariance, and that is linear prediction.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from entcli import Array, kernel
from entcli_plugins.numerics.common.fourier import convolve
from entcli_plugins.numerics.pairs.counts import PairCounts

# An order can be estimated while the noise of its fitted parameters stays below this share of a
# symbol's variance, and the sample has this many pairs for each cell of a table.
_MOST_NOISE = 0.1
PAIRS_A_CELL = 10


@dataclass(frozen=True)
class MemoryEquation:
    """The equation of samples in which the same number of symbols occurs.

    `slack` loosens, by that factor, what a sample needs for an order to be estimable.
    """

    counts: PairCounts
    slack: float = 1

    @property
    def k(self) -> int:
        return self.counts.singles.shape[1] - 1

    @cached_property
    def taper(self) -> Array:
        """The share of places that have a partner at each lag. It keeps the system definite."""
        return self.counts.places[:, 1:] / self.counts.places[:, :1]

    @cached_property
    def noise(self) -> Array:
        """kν at each order: the share of variance that a fit explains by chance."""
        totals = self.counts.totals
        terms = np.divide(
            self.taper**2, totals, out=np.full(totals.shape, np.inf), where=totals > 0
        )
        return max(self.k, 1) * terms.cumsum(axis=1)

    @cached_property
    def estimable_order(self) -> Array:
        """The highest order that each sample is long enough for, among the lags counted."""
        enough = self.slack * self.counts.totals[:, :1] >= PAIRS_A_CELL * (self.k + 1) ** 2
        return (enough & (self.noise <= self.slack * _MOST_NOISE)).sum(axis=1)

    @cached_property
    def coordinates(self) -> "Coordinates":
        return Coordinates(self.counts.frequencies)

    def correlations(self) -> Array:
        """The tapered correlations in the k coordinates."""
        tapered = self.counts.correlations() * self.taper[..., np.newaxis, np.newaxis]
        return self.coordinates.reduce(tapered / self.coordinates.scales)

    def find_last_regular_lag(self) -> Array:
        """The first lag at which a sample repeats exactly, or else the last one counted.

        Past it the system is singular, though the taper would hide that.
        """
        repeats = np.einsum("sraa->sr", self.counts.pairs) == self.counts.totals
        return np.where(repeats.any(axis=1), repeats.argmax(axis=1) + 1, self.counts.lags)


@dataclass(frozen=True)
class Coordinates:
    """For each sample's frequencies, k coordinates in which its symbols have unit covariance."""

    frequencies: Array

    @cached_property
    def scales(self) -> Array:
        """√(p_a p_b), shaped to divide a table for each sample and lag."""
        roots = np.sqrt(self.frequencies)[:, np.newaxis]
        return roots[..., :, np.newaxis] * roots[..., np.newaxis, :]

    @cached_property
    def mirror(self) -> Array:
        """The normal of the reflection that makes √p an axis."""
        mirror = np.sqrt(self.frequencies)
        mirror[:, -1] += 1
        return mirror

    @cached_property
    def basis(self) -> Array:
        """Orthonormal columns at right angles to √p: the other axes, reflected."""
        mirror = self.mirror
        outer = mirror[:, :, np.newaxis] * mirror[:, np.newaxis, :-1]
        return np.eye(*outer.shape[1:]) - outer / mirror[:, -1:, np.newaxis]

    def reduce(self, scaled: Array) -> Array:
        """Tables over (earlier, later) symbol, already scaled, as (later, earlier) coordinates."""
        samples, lags, size, _ = scaled.shape
        reduced = np.empty((samples, lags, size - 1, size - 1))
        mirror = np.ascontiguousarray(self.mirror)
        _reflect(np.ascontiguousarray(scaled), mirror, np.empty((2, size)), reduced)
        return reduced

    def memory(self, predictors: Array) -> Array:
        """F_ab(r), the effect on a of b at lag r, with Σ_b F_ab p_b = 0."""
        roots = np.sqrt(self.frequencies)[:, np.newaxis, :, np.newaxis]
        basis = self.basis[:, np.newaxis]
        return (basis * roots) @ predictors @ (basis / roots).swapaxes(2, 3)


@kernel
def _reflect(tables: Array, mirrors: Array, sums: Array, reduced: Array) -> None:
    """(Bᵀ S B)ᵀ for a reflection B, which takes m² steps where a product of matrices takes m³."""
    k, by_row, by_column = reduced.shape[2], sums[0], sums[1]
    for sample in range(len(tables)):
        mirror, scale = mirrors[sample], 1 / mirrors[sample, k]
        for lag in range(tables.shape[1]):
            table, out, total = tables[sample, lag], reduced[sample, lag], 0.0
            for a in range(k + 1):
                row = column = 0.0
                for b in range(k + 1):
                    row, column = row + table[a, b] * mirror[b], column + table[b, a] * mirror[b]
                by_row[a], by_column[a] = row * scale, column * scale
                total += mirror[a] * row * scale * scale
            for b in range(k):
                rest = by_column[b] - total * mirror[b]
                for a in range(k):
                    out[b, a] = table[a, b] - by_row[a] * mirror[b] - mirror[a] * rest


def sum_weak_series(correlations: Array, terms: int) -> Array:
    """F = K − Σ K K + ..., by sample and lag: each term takes away what the others pass on."""
    lags = correlations.shape[1]
    # At the lags from 1 − L to L − 1, without the unit at 0, and with lags first.
    earlier = np.moveaxis(correlations[:, :-1], 1, 0)
    others = np.concatenate([earlier[::-1].swapaxes(2, 3), 0 * correlations[None, :, 0], earlier])
    series = first = np.moveaxis(correlations, 1, 0)
    sizes = [np.abs(first).max(axis=(0, 2, 3))]
    for _ in range(terms - 1):
        before, series = series, first - convolve(series, others)[lags - 1 : 2 * lags - 1]
        sizes.append(np.abs(series - before).max(axis=(0, 2, 3)))
        # A term larger than the first: the series diverges.
        series[:, sizes[-1] > sizes[0]] = np.nan
    return np.moveaxis(series, 0, 1)


def bound_estimable_order(singles: Array) -> Array:
    """An upper bound of `MemoryEquation.estimable_order`, from the counts of single symbols."""
    size, total = (singles > 0).sum(axis=1), singles.sum(axis=1)
    bound = 1.1 * _MOST_NOISE * total / np.maximum(size - 1, 1)
    return np.where(total >= PAIRS_A_CELL * size**2, bound, 0).astype(np.int64)
