"""Template matches, on which approximate entropy and its relatives stand.

A template is m values, `delay` apart. Two match if they differ by at most the tolerance in every
coordinate. One that touches a gap has no matches, not even itself.
"""

import numpy as np

from entcli import Array, kernel, parallel, require_memory, spans
from entcli_plugins.numerics import neighbour_kernels as kernels
from entcli_plugins.numerics.neighbour_kernels import BLOCK, HIGH, LOW

MAX_M = 1000
_LONG_SERIES = 4 * BLOCK


def count_matches(rows: Array, tolerances: Array, m: int, delay: int, circular: bool) -> Array:
    """The matches of every template of each row, itself included: by row, m or m + 1, and template.

    The templates come in no particular order, and those that do not exist have 0.
    """
    count, length = rows.shape
    if (m - 1) * delay >= length:
        return np.zeros((count, 2, length), np.int32)
    require_memory(50 * rows.size + 13 * m * length, "these templates", "use windows")
    # NaN would take numpy's sort off its fast path.
    rows = np.fmin(rows, np.inf)
    orders = rows.argsort(axis=1)
    ranges = np.empty((length + m * delay, 3), np.uint32)
    templates = np.empty((length, m + 1, 3), np.uint32)
    counts = np.zeros((count, 2, length), np.int32)
    if length <= _LONG_SERIES:
        scratch = np.empty(length), ranges, templates, *kernels.scratch(length, m)
        kernels.count_rows(rows, orders, tolerances, delay, circular, *scratch, counts)
        return counts
    for values, order, tolerance, own in zip(rows, orders, tolerances, counts, strict=True):
        ranked = _rank_in_pieces(values, order, tolerance, ranges)
        kernels.extend(ranges, length, circular)
        if _only_equals_match(ranked, ranges):
            _count_copies(ranked, ranges, m, delay, own)
        else:
            _count_in_pieces(ranked, ranges, delay, templates, own)
    return counts


def _rank_in_pieces(values: Array, order: Array, tolerance: float, ranges: Array) -> Array:
    """Fill `ranges`, and return the order without the gaps."""
    ordered = values[order]
    ordered = ordered[: ordered.searchsorted(np.inf)]

    def rank(span: slice) -> None:
        kernels.rank(ordered, order, span.start, span.stop, tolerance, ranges)

    list(parallel(rank, _halves(len(order)), "ranking"))
    return order[: len(ordered)]


def _count_in_pieces(
    order: Array, ranges: Array, delay: int, templates: Array, counts: Array
) -> None:
    def gather(span: slice) -> None:
        kernels.gather(order[span], ranges, delay, templates[span])

    def count(span: slice) -> tuple[slice, Array]:
        low, high = int(templates[span.start, 0, LOW]), int(templates[span.stop - 1, 0, HIGH])
        found = np.zeros((2, high - low), np.int32)
        scratch = kernels.scratch(len(order), templates.shape[1] - 1)
        kernels.count_blocks(templates, span.start, span.stop, *scratch, low, found)
        return slice(low, high), found

    list(parallel(gather, _halves(len(order)), "ranking"))
    # A few blocks a piece share their set-up, unless the series is so long that one takes a while.
    piece = BLOCK * (4 if len(order) > 32 * BLOCK and templates.size < 1 << 24 else 1)
    for reach, found in parallel(count, spans(len(order), piece), "matching templates"):
        counts[:, reach] += found


def _halves(length: int) -> list[slice]:
    """Pieces for a quick pass, too short to be worth cutting finer."""
    return spans(length, min(length // 2 + 1, 1 << 20))


@kernel
def _only_equals_match(order: Array, ranges: Array) -> int:
    """Whether the values fall into classes that match within and never across, as symbols do."""
    place = 0
    while place < len(order):
        high = ranges[order[place], HIGH]
        if ranges[order[high - 1], HIGH] != high:
            return 0
        place = high
    return 1


def _count_copies(order: Array, ranges: Array, m: int, delay: int, counts: Array) -> None:
    """Then templates are words, and a sort counts them."""
    classes = np.r_[0, np.unique(ranges[order, HIGH])]
    letters = classes.searchsorted(ranges[:, HIGH])
    places, words, kinds = np.sort(order), np.zeros(len(order), np.int64), 1
    for axis in range(m + 1):
        following = letters[places + axis * delay]
        kept = following > 0
        places, words = places[kept], (words * len(classes) + following)[kept]
        kinds *= len(classes)
        if axis >= m - 1 or kinds * len(classes) >= 2**63:
            _, words, copies = np.unique(words, return_inverse=True, return_counts=True)
            kinds = len(copies)
            if axis >= m - 1:
                counts[axis - m + 1, ranges[places, kernels.RANK]] = copies[words]


def mean_log_shares(matches: Array) -> Array:
    """Φ: the mean logarithm of the share of templates that a template matches."""
    phi = np.empty(matches.shape[:2])
    _mean_log_shares(matches.reshape(phi.size, matches.shape[2]), phi.reshape(-1))
    return phi


@kernel
def _mean_log_shares(matches: Array, phi: Array) -> None:
    for row in range(len(matches)):
        templates = 0
        for count in matches[row]:
            templates += count > 0
        # One logarithm serves 16 shares, whose product cannot underflow; `lost` is Kahan's.
        total = lost = 0.0
        for start in range(0, matches.shape[1], 16):
            product = 1.0
            for count in matches[row, start : start + 16]:
                product *= count / templates if count else 1.0
            term = np.log(product) - lost
            total, lost = total + term, (total + term - total) - term
        phi[row] = total / templates


def deviations(rows: Array, ddof: int) -> Array:
    """The standard deviation of each row, without its gaps; NaN if it has too few values."""
    found = np.empty(len(rows))
    _deviations(rows, ddof, found)
    return found


@kernel
def _deviations(rows: Array, ddof: int, found: Array) -> None:
    for row in range(len(rows)):
        values = rows[row]
        count, origin, scale = 0, 0.0, 0.0
        for value in values:
            if value == value:
                count, origin, scale = count + 1, value, max(scale, abs(value))
        # A power of two rounds nothing and keeps squares in range. Measuring from one of the
        # values makes the deviation of a constant exactly 0.
        unit = 2.0 ** -min(max(np.floor(np.log2(scale)), -1000.0), 1000.0)
        mean = _power_sum(values, unit, origin * unit, 0.0, False) / count
        squares = _power_sum(values, unit, origin * unit, mean, True)
        found[row] = np.sqrt(squares / (count - ddof)) / unit if count > ddof else np.nan


@kernel
def _power_sum(values: Array, unit: float, origin: float, mean: float, squared: bool) -> float:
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
