"""Whether duplicates in a sample are being read as memory.

The correction for the finite sample takes its stretches to be independent. A stretch that occurs
twice brings its chance correlations twice, and the entropy then falls a little at every lag. Two
signs must agree: the curve is still falling, and enough long words are repeated to explain that.
"""

from dataclasses import dataclass

import numpy as np

from entcli import Array, SymbolBatch, kernel
from entcli_plugins.numerics.common import axes
from entcli_plugins.numerics.memory.correlator_entropy import Curves
from entcli_plugins.numerics.memory.prediction import BITS
from entcli_plugins.numerics.pairs.counts import PairCounts
from entcli_plugins.numerics.symbols.pooled_records import join_with_gaps

U = np.uint64
# So many symbols of a sample are searched, which shows any duplicates that could matter.
_SEARCHED = 1 << 21
# A word holds this much information, and so is not repeated by chance.
_WORD_BITS = 64
_LONGEST_WORD = 512
_TOLERATED_BITS = 0.03
# Mutations spare at least this share of the words of copies that are close enough to matter.
_INTACT_WORDS = 1 / 6
# With this share of symbols copied from one lag, the copies are neighbours and truly memory.
_TANDEM = 0.25
_MULTIPLIER = 0x5851F42D4C957F2D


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
    # Duplicates take the same at every lag, so twice the later half's fall is all they can take.
    fall = 2 * (axes.look_up(h, samples, orders // 2) - axes.look_up(h, samples, orders))
    doubt = 3 * np.sqrt(axes.look_up(curves.noise_variance, samples, orders))
    suspect = fall + doubt > _TOLERATED_BITS
    if not suspect.any():
        return suspect
    suspect &= axes.look_up(_find_copied_shares(evidence.counts), samples, orders - 1) < _TANDEM
    chosen, repeated = np.flatnonzero(np.bincount(samples[suspect])), np.zeros(len(h))
    if len(chosen):
        bits = np.fmax(curves.h[chosen, 0], _WORD_BITS / _LONGEST_WORD)
        lengths = np.ceil(_WORD_BITS / bits).astype(np.int64)
        repeated[chosen] = _find_repeated_shares(evidence.heads.select(chosen), lengths)
    taken = BITS * (curves.size[samples] - 1) ** 2 * orders * repeated[samples]
    return suspect & (taken > _TOLERATED_BITS * np.where(fall > _TOLERATED_BITS, _INTACT_WORDS, 1))


def _make_head(codes: Array) -> SymbolBatch:
    return SymbolBatch.from_lengths(codes[:_SEARCHED], [min(len(codes), _SEARCHED)], alphabet=())


def _find_copied_shares(counts: PairCounts) -> Array:
    """By sample and order: the largest share of symbols that repeat one lag, beyond chance."""
    with np.errstate(invalid="ignore", divide="ignore"):
        chance = (counts.frequencies**2).sum(axis=1, keepdims=True)
        shares = (np.einsum("sraa->sr", counts.pairs) / counts.totals - chance) / (1 - chance)
    return np.fmax.accumulate(shares, axis=1)


def _find_repeated_shares(records: SymbolBatch, lengths: Array) -> Array:
    """For each record, the share of the pairs of its words of this length that are equal."""
    shares = np.empty(len(records))
    table = np.empty((4 * int(records.lengths.max()) + 2, 2), U)
    _count_equal_words(records.values, records.starts, records.stops, lengths, table, shares)
    return shares


@kernel
def _count_equal_words(
    codes: Array, starts: Array, stops: Array, lengths: Array, table: Array, shares: Array
) -> None:
    """Words are told apart by a rolling hash, and counted in an open table."""
    for record in range(len(starts)):
        own, length = codes[starts[record] : stops[record]], lengths[record]
        bits, oldest = 1, U(_MULTIPLIER)
        while 1 << bits < 2 * len(own):
            bits += 1
        for _ in range(length):
            oldest *= U(_MULTIPLIER)
        table[: 1 << bits] = 0
        word, run, words, equal = U(0), 0, 0, 0.0
        for place in range(len(own)):
            if own[place] < 0:
                word, run = U(0), 0
                continue
            word, run = (word + U(own[place] + 1)) * U(_MULTIPLIER), run + 1
            if run > length:
                word -= U(own[place - length] + 1) * oldest
            if run >= length:
                slot = word >> U(64 - bits)
                while table[slot, 1] and table[slot, 0] != word:
                    slot = (slot + U(1)) & U((1 << bits) - 1)
                words, equal = words + 1, equal + table[slot, 1]
                table[slot, 0], table[slot, 1] = word, table[slot, 1] + U(1)
        shares[record] = 2 * equal / max(words, 1) ** 2
