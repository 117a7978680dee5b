"""Predicting each symbol from the few before it, with counts of earlier symbols only.

The prediction at depth d blends the counts of that context with the prediction at depth d − 1.
The blend is learnt on the way, by Newton steps on the log loss, for each depth and each class of
context: how often it has been seen, and with how many different symbols. Deep contexts share a
table by hashing; a collision costs a little accuracy and no honesty.
"""

import numpy as np

from entcli import Array, kernel, leading_zeros

U = np.uint64
_CELLS_A_DEPTH = 1 << 24
_COUNT_CLASSES = 40
_VARIETY_CLASSES = 4
_UNKNOWN = 2**32 - 1
_AHEAD = 64
_HASH = U(0x9E3779B97F4A7C15)


class ContextModel:
    """`losses[d]` is the code length so far, in bits, had depth d always been used."""

    def __init__(self, size: int, deepest: int, length: int) -> None:
        room = min(_CELLS_A_DEPTH // size, 4 * length + 16)
        self._slots = np.array([min(size**depth, room) for depth in range(deepest + 1)])
        self._is_hashed = np.array([size**depth > room for depth in range(deepest + 1)])
        self._firsts = self._slots.cumsum() - self._slots
        self._counts = np.zeros((self._slots.sum(), size), np.uint16)
        # A blend, and the curvature of the loss that it has met.
        self._blends = np.empty((deepest + 1, _COUNT_CLASSES * _VARIETY_CLASSES, 2))
        typical = 2 ** (np.arange(_COUNT_CLASSES).repeat(_VARIETY_CLASSES) / 2)
        self._blends[..., 0], self._blends[..., 1] = size / (size + typical), 4
        self.losses = np.zeros(deepest + 1)

    def predict(self, codes: Array, span: slice, depth: int) -> Array:
        """The probabilities at one depth for each place of the span, learning as it goes."""
        rows = np.empty((span.stop - span.start, len(self._slots)), np.uint32)
        size = self._counts.shape[1]
        _locate(codes, span.start, size, self._slots, self._firsts, self._is_hashed, rows)
        probabilities = np.zeros((len(rows), size))
        products = np.ones(len(self.losses))
        _predict(codes[span], rows, self._counts, self._blends, depth, probabilities, products,
                 self.losses)  # fmt: skip
        return probabilities


@kernel
def _locate(
    codes: Array, start: int, size: int, slots: Array, firsts: Array, is_hashed: Array, rows: Array
) -> None:
    """The row of counts for each place and depth. A context that would touch a gap has none."""
    for index in range(len(rows)):
        context, known = U(0), True
        rows[index, 0] = 0
        for depth in range(1, len(slots)):
            known = known and start + index >= depth and codes[start + index - depth] >= 0
            if known:
                context = context * U(size) + U(codes[start + index - depth])
            mixed = ((context + U(1)) * _HASH >> U(32)) * U(slots[depth]) >> U(32)
            slot = np.int64(mixed if is_hashed[depth] else context)
            rows[index, depth] = firsts[depth] + slot if known else _UNKNOWN


@kernel
def _predict(
    codes: Array,
    rows: Array,
    counts: Array,
    blends: Array,
    shown: int,
    probabilities: Array,
    products: Array,
    losses: Array,
) -> int:
    size, touched = counts.shape[1], 0
    for index in range(len(codes)):
        if index % _AHEAD == 0:
            touched += _touch(rows[index : index + _AHEAD], counts)
        symbol, out = codes[index], probabilities[index]
        if symbol < 0:
            continue
        out[:] = actual = 1 / size
        for depth in range(len(losses)):
            if rows[index, depth] != _UNKNOWN:
                own = counts[rows[index, depth]]
                total, variety = _sum_counts(own)
                if total:
                    learnt = blends[depth, _classify(total, variety)]
                    blend, share = learnt[0], own[symbol] / total
                    if depth <= shown:
                        for other in range(size):
                            out[other] = blend * out[other] + (1 - blend) / total * own[other]
                    blended = blend * actual + (1 - blend) * share
                    slope = (actual - share) / blended
                    learnt[1] += slope * slope
                    learnt[0] = min(max(blend + slope / learnt[1], 0.002), 1.0)
                    actual = blended
                _count(own, symbol)
            # One logarithm serves many symbols.
            products[depth] *= actual
            if products[depth] < 1e-200:
                losses[depth], products[depth] = losses[depth] - np.log2(products[depth]), 1.0
    for depth in range(len(losses)):
        losses[depth] -= np.log2(products[depth])
    return touched


@kernel
def _touch(rows: Array, counts: Array) -> int:
    """Read the rows that are next, so that their cache misses overlap. The sum means nothing."""
    total = 0
    for index in range(len(rows)):
        for depth in range(rows.shape[1]):
            total += counts[U(min(rows[index, depth], len(counts) - 1)), 0]
    return total


@kernel
def _sum_counts(counts: Array) -> tuple[int, int]:
    total = variety = 0
    for symbol in range(len(counts)):
        total += counts[symbol]
        variety += counts[symbol] > 0
    return total, variety


@kernel
def _classify(total: int, variety: int) -> int:
    """Two classes for each doubling of the count."""
    doubled = min(63 - leading_zeros(total * total), _COUNT_CLASSES - 1)
    return doubled * _VARIETY_CLASSES + min(variety, _VARIETY_CLASSES) - 1


@kernel
def _count(counts: Array, symbol: int) -> None:
    if counts[symbol] == 0xFFFF:
        for other in range(len(counts)):
            counts[other] -= counts[other] >> 1
    counts[symbol] += 1
