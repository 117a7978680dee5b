"""The summed similarity exp(−d / r) of all pairs of templates of up to three values, in N log N.

Less its mean, a template of two values is one number, and a running sum in its order does the job.
One of three is (a, b, −a − b), so that d is the largest of |Δa|, |Δb| and |Δs|, with s = a + b.
Take a pair in the order of s. If both a and b rise, d is Δs; if b falls, it is Δa; and if a falls,
Δb. In each case the similarity is a factor of one template over a factor of the other, so a sweep
in one order can keep the sums of the factors in a Fenwick tree over another.

Each pair falls under exactly one case, because s = a + b holds without rounding and ties go by
time on every axis. Nothing is subtracted, so nothing cancels.
"""

from typing import NamedTuple

import numpy as np

from entcli import Array, kernel, parallel, require_memory
from entcli_plugins.numerics.common.row_sorting import sort_rows
from entcli_plugins.numerics.common.scaling import find_unit
from entcli_plugins.numerics.templates.prefix_sets import U

_STEP, _A, _B, _S = range(4)
# For each case, the axes of the sweep, of the tree and of the distance; and if the second falls.
_CASES = (_A, _B, _S, False), (_S, _B, _A, True), (_S, _A, _B, True)
# A factor is relative to an origin at most so many tolerances above, and cannot underflow.
_DEEPEST = 256.0
_SMALLEST = 5e-324
# A sum below this would have lost digits to underflow.
_NEGLIGIBLE = 1e-305


class _Axis(NamedTuple):
    """The templates in order, and by template its rank, and its origin and depth below that."""

    order: Array
    ranks: Array
    heights: Array


def sweep_similarities(rows: Array, tolerances: Array, m: int, delay: int) -> Array:
    """As `sum_similarities`, for the power 1 and an m of 1 or 2."""
    require_memory(220 * rows.size, rows.shape[1], "templates", "use windows")
    shape = len(rows), max(rows.shape[1] - m * delay, 0)
    coordinates = np.empty((1 if m == 1 else 4, *shape))
    units, counts = np.empty(len(rows)), np.empty(len(rows), np.int64)
    _project(rows, tolerances, m, delay, coordinates, units, counts)
    of_two = np.empty(len(rows))

    def arrange(axis: int) -> _Axis | None:
        ordered, order = sort_rows(coordinates[axis])
        if axis == _STEP:
            _sum_along_line(ordered, counts, units, of_two)
            return None
        arranged = _Axis(order, np.empty(shape, np.uint32), np.empty((*shape, 2)))
        _find_heights(ordered, counts, units, *arranged)
        return arranged

    def sweep(case: tuple[int, int, int, bool]) -> Array:
        along, across, distance, falls = case
        arrays = axes[along].order, axes[across].ranks, axes[distance].heights
        sums = np.empty(len(rows))
        _sum_dominated(*arrays, falls, counts, units, np.empty((shape[1] + 1, 2)), sums)
        return sums

    found = parallel(arrange, range(len(coordinates)), "sorting")
    axes = {axis: arranged for axis, arranged in enumerate(found) if arranged}
    if m == 1:
        sums = np.array([counts * (counts - 1) / 2, of_two])
    else:
        sums = np.array([of_two, sum(parallel(sweep, _CASES, "comparing templates"))])
    return np.vstack([np.where(sums < _NEGLIGIBLE, 0, sums), counts])


@kernel
def _project(
    rows: Array,
    tolerances: Array,
    m: int,
    delay: int,
    coordinates: Array,
    units: Array,
    counts: Array,
) -> None:
    """Six times each coordinate, which keeps whole numbers whole; NaN for a template with a gap."""
    for row in range(len(rows)):
        # This leaves room for the multiples below.
        scale = 1 / 64 if find_unit(rows[row]) > 1 else 1.0
        unit, count = tolerances[row] * scale * 6, 0
        for index in range(coordinates.shape[2]):
            origin = rows[row, index] * scale
            second = rows[row, index + delay] * scale - origin
            last = rows[row, index + m * delay] * scale - origin
            count += second + last == second + last
            coordinates[_STEP, row, index] = 3 * second if last == last else np.nan
            if m == 2:
                a, b = 4 * second - 2 * last, 4 * last - 2 * second
                s = a + b
                # The smaller term takes up the rounding of the sum, and exactly so.
                a, b = (a, s - a) if abs(a) >= abs(b) else (s - b, b)
                coordinates[_A, row, index], coordinates[_B, row, index] = a, b
                coordinates[_S, row, index] = s
        # A constant has no tolerance and no distances either; any unit then serves.
        units[row], counts[row] = unit if unit > 0 else _SMALLEST, count


@kernel
def _sum_along_line(ordered: Array, counts: Array, units: Array, sums: Array) -> None:
    for row in range(len(ordered)):
        below = total = 0.0
        for place in range(1, counts[row]):
            step = ordered[row, place] - ordered[row, place - 1]
            below = (below + 1) * np.exp(-step / units[row])
            total += below
        sums[row] = total


@kernel
def _find_heights(
    ordered: Array, counts: Array, units: Array, order: Array, ranks: Array, heights: Array
) -> None:
    for row in range(len(ordered)):
        origin = np.inf
        for place in range(counts[row] - 1, -1, -1):
            value, template = ordered[row, U(place)], U(order[row, U(place)])
            depth = (origin - value) / units[row]
            if not depth <= _DEEPEST:
                origin, depth = value, 0.0
            ranks[row, template] = place
            heights[row, template, 0], heights[row, template, 1] = origin, depth


@kernel
def _sum_dominated(
    order: Array,
    ranks: Array,
    heights: Array,
    falls: bool,
    counts: Array,
    units: Array,
    tree: Array,
    sums: Array,
) -> None:
    """The similarities of the pairs whose rank rises, or falls, as they come in this order.

    A node of the tree holds a sum of factors, and the highest of their origins, which it is
    relative to. What underflows there is nothing beside the factor that has that origin.
    """
    for row in range(len(order)):
        count, unit, total = counts[row], units[row], 0.0
        tree[:] = 0
        for place in range(count):
            template = U(order[row, place])
            rank = count - 1 - ranks[row, template] if falls else np.int64(ranks[row, template])
            origin, depth = heights[row, template, 0], heights[row, template, 1]
            factor, near, node = np.exp(-depth), 0.0, rank
            while node:
                held, base = tree[U(node), 0], tree[U(node), 1]
                if base == origin:
                    near += held
                elif held:
                    total += held * np.exp((base - origin) / unit + depth)
                node &= node - 1
            total += near / factor
            node = rank + 1
            while node < count:
                held, base = tree[U(node), 0], tree[U(node), 1]
                if base == origin or not held:
                    held, base = held + factor, origin
                elif base > origin:
                    held += factor * np.exp((origin - base) / unit)
                else:
                    held, base = held * np.exp((base - origin) / unit) + factor, origin
                tree[U(node), 0], tree[U(node), 1] = held, base
                node += node & -node
        sums[row] = total
