"""The fluctuation of a series' running sum about a polynomial, box by box."""

import numpy as np

from entcli import Array, SeriesBatch, kernel, parallel, spans


def compute_fluctuations(records: SeriesBatch, sizes: Array, order: int) -> tuple[Array, Array]:
    """F by record and box size, and the boxes that it rests on: those that touch no gap."""

    def measure(span: slice) -> Array:
        found = np.empty((2, len(records), len(sizes[span])))
        _sum_fluctuations(records.values, records.starts, records.stops, sizes[span], order, found)
        return found

    pieces = spans(len(sizes), (1 << 22) // int(records.lengths.sum() + 1))
    found = np.concatenate(list(parallel(measure, pieces, "detrending")), axis=2)
    return found[0], found[1]


@kernel
def _sum_fluctuations(
    values: Array, starts: Array, stops: Array, sizes: Array, order: int, found: Array
) -> None:
    for record in range(len(starts)):
        for column in range(len(sizes)):
            size, total, boxes = sizes[column], 0.0, 0
            for start in range(starts[record], stops[record] - size + 1, size):
                squares = _sum_residual_squares(values[start : start + size], order)
                if not np.isnan(squares):
                    total, boxes = total + max(squares, 0.0), boxes + 1
            found[0, record, column] = np.sqrt(total / (boxes * size))
            found[1, record, column] = boxes


@kernel
def _sum_residual_squares(box: Array, order: int) -> float:
    """The sum of squares that orthogonal polynomials leave.

    Summing from the box's first value changes the running sum by a straight line only, and keeps
    it small whatever the series' level.
    """
    n = float(len(box))
    place, first = (1 - n) / 2, box[0]
    walk = level = slope = curve = squares = 0.0
    for value in box:
        walk += value - first
        level, slope, squares = level + walk, slope + walk * place, squares + walk * walk
        curve += walk * place * place
        place += 1
    spread = (n * n - 1) / 12
    squares -= level * level / n + slope * slope / (n * spread)
    if order > 1:
        squares -= (curve - spread * level) ** 2 * 15 / (n * spread * (n * n - 4))
    return squares
