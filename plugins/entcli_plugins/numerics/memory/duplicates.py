"""Whether duplicates in a sample are being read as memory.

The correction for the finite sample takes its stretches to be independent. A stretch that occurs
twice brings its chance correlations twice, and the entropy then falls a little at every lag. Two
signs must agree: the curve is still falling, and enough long words are repeated to explain that.
"""

from dataclasses import dataclass

import numpy as np

from entcli import Array, SymbolBatch, parallel
from entcli_plugins.numerics.common import axes
from entcli_plugins.numerics.memory.correlator_entropy import Curves
from entcli_plugins.numerics.memory.equation import MemoryEquation
from entcli_plugins.numerics.memory.prediction import BITS
from entcli_plugins.numerics.memory.repeated_words import find_repeated_shares
from entcli_plugins.numerics.pairs.counts import PairCounts
from entcli_plugins.numerics.symbols.pooled_records import join_with_gaps

# So many symbols of a sample are searched, which shows any duplicates that could matter.
_SEARCHED = 1 << 21
# In bits: what duplicates may take, and the fall of the curve at which they are looked for.
_TOLERATED_BITS, _SUSPECT_FALL = 0.05, 0.035
# The information in a word that only a long exact copy repeats, not a stock phrase; and in a
# shorter one, of which a mutated copy that matters keeps at least this share intact.
_EXACT_WORD, _MUTATED_WORD, _INTACT = 128, 64, 1 / 6
_LEAST_BITS_A_SYMBOL = 0.125
# Up to this order a steep fall is to be expected of true memory.
_SHORT_MEMORY = 20
# With this share of symbols copied from one lag, the copies are neighbours and truly memory.
_TANDEM = 0.25


@dataclass(frozen=True)
class Evidence:
    """The pair counts of some samples, and the first symbols of each."""

    counts: PairCounts
    heads: SymbolBatch

    def __add__(self, other: "Evidence") -> "Evidence":
        heads = self.heads
        if len(heads.values) < _SEARCHED:
            heads = _make_head(np.r_[heads.values, other.heads.values])
        return Evidence(self.counts + other.counts, heads)


def gather_evidence(records: SymbolBatch, counts: PairCounts) -> Evidence:
    stops = np.minimum(records.stops, records.starts + _SEARCHED)
    heads = SymbolBatch(
        values=records.values, starts=records.starts, stops=stops, labels={}, alphabet=()
    )
    if records.pooled:
        needed = int((heads.lengths + 1).cumsum().searchsorted(_SEARCHED)) + 1
        heads = _make_head(join_with_gaps(heads.select(slice(needed))))
    return Evidence(counts, heads)


def find_spoilt_rows(
    evidence: Evidence, curves: Curves, h: Array, samples: Array, orders: Array
) -> Array:
    """The rows in which duplicates may lower the curve `h` by more than is tolerated."""
    counts, k = evidence.counts, np.maximum(curves.size - 1, 1)[samples]
    with np.errstate(invalid="ignore", divide="ignore"):
        taper = MemoryEquation(counts).taper
        reach, later_reach = _add_up(taper, samples, orders)
        _, later_variance = _add_up(2 * (taper**2 / counts.totals) ** 2, samples, orders)
        early, middle, end = (
            axes.look_up(h, samples, each)
            for each in (np.maximum(orders // 16, _SHORT_MEMORY // 2), orders // 2, orders)
        )
        # Long copies take the same from every pair, so the later lags show how much in all.
        # Short ones have taken their part by then.
        fall = np.fmax((middle - end) * reach / later_reach, early - end)
        doubt = BITS * k * np.sqrt(later_variance) * reach / later_reach
    suspect = fall + np.minimum(2 * doubt, _SUSPECT_FALL / 2) > _SUSPECT_FALL
    if not suspect.any():
        return suspect
    suspect &= axes.look_up(_find_copied_shares(counts, taper), samples, orders - 1) < _TANDEM
    is_steep = suspect & (fall - doubt > _SUSPECT_FALL) & (orders > _SHORT_MEMORY)
    bits_a_symbol = np.fmax(curves.h[:, 0], _LEAST_BITS_A_SYMBOL)

    def search(job: tuple[Array, int]) -> Array:
        rows, word = job
        shares = find_repeated_shares(evidence.heads, samples[rows], word / bits_a_symbol)
        return np.where(rows, shares[samples], 0)

    exact, mutated = parallel(search, [(suspect, _EXACT_WORD), (is_steep, _MUTATED_WORD)])
    # Mutations spoil as many words from no length to the shorter as from there to the longer.
    intact = np.clip(exact / np.where(mutated > 0, mutated, 1), _INTACT, 1)
    return BITS * k**2 * reach * np.maximum(exact, mutated / intact) > _TOLERATED_BITS


def _add_up(terms: Array, samples: Array, orders: Array) -> tuple[Array, Array]:
    """For each row, a term by sample and lag added up to its order, and over the later half."""
    sums = np.zeros((len(terms), terms.shape[1] + 1))
    terms.cumsum(axis=1, out=sums[:, 1:])
    whole = axes.look_up(sums, samples, orders)
    return whole, whole - axes.look_up(sums, samples, orders // 2)


def _make_head(codes: Array) -> SymbolBatch:
    return SymbolBatch.from_lengths(codes[:_SEARCHED], [min(len(codes), _SEARCHED)], alphabet=())


def _find_copied_shares(counts: PairCounts, taper: Array) -> Array:
    """By sample and order: the largest share of symbols that repeat one lag, beyond chance."""
    with np.errstate(invalid="ignore", divide="ignore"):
        chance = (counts.frequencies**2).sum(axis=1, keepdims=True)
        shares = (np.einsum("sraa->sr", counts.pairs) / counts.totals - chance) / (1 - chance)
    return np.fmax.accumulate(shares * taper, axis=1)
