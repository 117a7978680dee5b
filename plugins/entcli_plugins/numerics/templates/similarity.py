"""The summed similarity of all pairs of templates, for fuzzy entropy.

Where `similarity_sweeps` does not apply, every pair is visited: N² time, linear memory.
"""

import math

import numpy as np

from entcli import Array, kernel, parallel, spans
from entcli_plugins.numerics.common.allocation import allocate_aligned
from entcli_plugins.numerics.templates.similarity_sweeps import sweep_similarities
from entcli_plugins.numerics.words.patterns import embed

_TILE = 1024
_PAIRS_A_PIECE = 1 << 22
_TERMS = tuple((1 / math.factorial(n + 1), 1 / math.factorial(n)) for n in range(10, -1, -2))
# Adding this rounds a float to a whole number, which is then in its lowest bits.
_ROUNDER = 1.5 * 2.0**52


def sum_similarities(rows: Array, tolerances: Array, m: int, delay: int, power: int) -> Array:
    """Σ exp(−(d / tolerance)^power) over the pairs, by m or m + 1 and row; then the templates.

    Each template is measured from its own mean. Those that touch a gap are left out.
    """
    if power == 1 and m <= 2:
        return sweep_similarities(rows, tolerances, m, delay)
    longer = np.stack(embed(rows, m + 1, delay), axis=1)
    count = longer.shape[2]
    longer = longer - longer[:, :1]
    known = ~np.isnan(longer).any(axis=1)
    # A constant has no tolerance and no distances either; any unit then serves.
    scaled = longer / np.where(tolerances > 0, tolerances, 1e-100)[:, np.newaxis, np.newaxis]
    scaled = np.take_along_axis(scaled, (~known).argsort(axis=1, kind="stable")[:, np.newaxis], 2)
    templates = known.sum(axis=1)
    lengths = [
        np.ascontiguousarray(x - x.mean(axis=1, keepdims=True)) for x in (scaled[:, :m], scaled)
    ]
    # Two values about their mean mirror each other, so one of them tells the distance.
    lengths = [x[:, :1].copy() if x.shape[1] == 2 else x for x in lengths]

    def add(span: slice) -> Array:
        sums, scratch = np.empty((2, len(rows))), allocate_aligned(3, _TILE).view(float)
        for own, out in zip(lengths, sums, strict=True):
            _add_pairs(own, templates, span.start, span.stop, power, scratch, out)
        return sums

    pieces = spans(count, _PAIRS_A_PIECE // max(count, 1))
    return np.vstack(
        [sum(parallel(add, pieces, "comparing templates"), np.zeros((2, len(rows)))), templates]
    )


@kernel
def _add_pairs(
    templates: Array, counts: Array, start: int, stop: int, power: int, scratch: Array, sums: Array
) -> None:
    distances, powers, totals = scratch[0], scratch[1], scratch[2]
    for row in range(len(templates)):
        totals[:] = 0
        for first in range(start, min(stop, counts[row])):
            for tile in range(first + 1, counts[row], _TILE):
                width = min(_TILE, counts[row] - tile)
                for axis in range(templates.shape[1]):
                    own, others = templates[row, axis, first], templates[row, axis, tile:]
                    for index in range(width):
                        step = abs(others[index] - own)
                        distances[index] = (
                            step if axis == 0 or step > distances[index] else distances[index]
                        )
                raised = distances
                for _ in range(power - 1):
                    for index in range(width):
                        powers[index] = raised[index] * distances[index]
                    raised = powers
                for index in range(width):
                    totals[index] += _decay(raised[index])
        sums[row] = totals.sum()


@kernel
def _decay(x: float) -> float:
    """exp(−x) for x ≥ 0, to 14 digits, in plain arithmetic that runs in vectors."""
    bounded = x if x < 700.0 else 700.0
    rounded = _ROUNDER - bounded * (1 / math.log(2))
    rest = (_ROUNDER - rounded) * math.log(2) - bounded
    # Two terms a step halve the chain of operations that wait on each other.
    series, square = 0.0, rest * rest
    for odd, even in _TERMS:
        series = series * square + (odd * rest + even)
    scale = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return series * scale if x < 700.0 else 0.0
