"""Template matches, on which approximate entropy and its relatives stand.

A template is m values, `delay` apart. Two match if they differ by at most the tolerance in every
coordinate. One that touches a gap has no matches, not even itself.
"""

from dataclasses import dataclass

import numpy as np

from entcli import Array, kernel, parallel, require_memory, spans
from entcli_plugins.numerics.common.sorting import sort_with_order
from entcli_plugins.numerics.templates import match_kernels as kernels
from entcli_plugins.numerics.templates.grid import Grid
from entcli_plugins.numerics.templates.match_kernels import BLOCK, HIGH, LOW
from entcli_plugins.numerics.templates.tiles import add_tiled_matches

MAX_M = 1000
_LONG_SERIES = 4 * BLOCK
# With so many within the tolerance of a value, the grid or the tiles are faster than plain blocks.
_MANY_CANDIDATES = 18 * BLOCK


@dataclass(frozen=True)
class Templates:
    """With `whole`, only those are counted that exist at both lengths, as in sample entropy."""

    m: int
    delay: int
    circular: bool = False
    whole: bool = False

    @property
    def offsets(self) -> Array:
        """The kernels want three coordinates or more, and taking one twice changes nothing."""
        return np.array([0, 0, self.delay]) if self.m == 1 else np.arange(self.m + 1) * self.delay


def count_matches(rows: Array, tolerances: Array, shape: Templates) -> tuple[Array, Array]:
    """The matches of every template of each row, itself included: by row, m or m + 1, and template.

    The templates come in no particular order, and those that do not exist have 0. Also tells
    for each row whether its values are so coarse that only equal ones match.
    """
    count, length = rows.shape
    counts, coarse = np.zeros((count, 2, length), np.int32), np.zeros(count, bool)
    if (shape.m - 1) * shape.delay >= length or shape.delay >= length:
        return counts, coarse
    require_memory((50 + 30 * max(shape.m, 2)) * length, length, "templates", "use windows")
    offsets = shape.offsets
    ranges = np.empty((length + offsets[-1], 3), np.uint32)
    if length > _LONG_SERIES:
        for row in range(count):
            coarse[row] = _count_long(rows[row], tolerances[row], shape, ranges, counts[row])
        return counts, coarse
    # NaN would take numpy's sort off its fast path.
    rows = np.fmin(rows, np.inf)
    options = offsets, shape.circular, shape.whole
    templates = np.empty((length, len(offsets), 3), np.uint32)
    scratch = (
        np.empty(length),
        ranges,
        templates,
        *kernels.allocate_scratch(length, len(offsets) - 1),
    )
    kernels.count_rows(rows, rows.argsort(axis=1), tolerances, *options, *scratch, counts, coarse)
    return counts, coarse


def _count_long(
    values: Array, tolerance: float, shape: Templates, ranges: Array, counts: Array
) -> bool:
    """Count by the method that suits this series, and tell whether its values are too coarse."""
    ordered, order = sort_with_order(values)
    ordered = ordered[: ordered.searchsorted(np.inf)]
    _rank_in_pieces(ordered, order, tolerance, ranges)
    kernels.extend(ranges, len(values), shape.circular)
    order = order[: len(ordered)]
    if _only_equals_match(order, ranges):
        _count_copies(order, ranges, shape, counts)
        return bool(kernels.is_too_coarse(ordered, tolerance))
    del ordered
    sample = ranges[order[:: len(order) // 64 + 1]]
    has_many = np.mean(sample[:, HIGH] - sample[:, LOW]) > _MANY_CANDIDATES
    if has_many and shape.m <= 2:
        period = len(values) if shape.circular else len(ranges)
        Grid(order, ranges, shape.offsets, period, shape.whole).add_matches(counts)
    else:
        (add_tiled_matches if has_many else _add_matches)(
            _gather_templates(order, ranges, shape), counts
        )
    return False


def _rank_in_pieces(ordered: Array, order: Array, tolerance: float, ranges: Array) -> None:
    def rank(span: slice) -> None:
        kernels.rank(ordered, order, span.start, span.stop, tolerance, ranges)

    list(parallel(rank, _cut_coarsely(len(order)), "ranking"))


def _gather_templates(order: Array, ranges: Array, shape: Templates) -> Array:
    templates = np.empty((len(order), len(shape.offsets), 3), np.uint32)

    def gather(span: slice) -> None:
        kernels.gather(order[span], ranges, shape.offsets, shape.whole, templates[span])

    list(parallel(gather, _cut_coarsely(len(order)), "ranking"))
    return templates


def _add_matches(templates: Array, counts: Array) -> None:
    def count(span: slice) -> tuple[slice, Array]:
        low, high = int(templates[span.start, 0, LOW]), int(templates[span.stop - 1, 0, HIGH])
        found = np.zeros((2, high - low), np.int32)
        scratch = kernels.allocate_scratch(len(templates), templates.shape[1] - 1)
        kernels.count_blocks(templates, span.start, span.stop, *scratch, low, found)
        return slice(low, high), found

    # A few blocks a piece share their set-up, unless the series is so long that one takes a while.
    piece = BLOCK * (4 if len(templates) > 32 * BLOCK and templates.size < 1 << 24 else 1)
    for reach, found in parallel(count, spans(len(templates), piece), "matching templates"):
        counts[:, reach] += found


def _cut_coarsely(length: int) -> list[slice]:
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


def _count_copies(order: Array, ranges: Array, shape: Templates, counts: Array) -> None:
    """Then templates are words, and a sort counts them."""
    classes = np.r_[0, np.unique(ranges[order, HIGH])]
    letters = classes.searchsorted(ranges[:, HIGH])
    m, delay, places = shape.m, shape.delay, np.sort(order)
    if shape.whole:
        places = places[letters[places + m * delay] > 0]
    words, kinds = np.zeros(len(places), np.int64), 1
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


def compute_phi(matches: Array) -> Array:
    """Φ: the mean logarithm of the share of templates that a template matches."""
    phi = np.empty(matches.shape[:2])
    _average_log_shares(matches.reshape(phi.size, matches.shape[2]), phi.reshape(-1))
    return phi


@kernel
def _average_log_shares(matches: Array, phi: Array) -> None:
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
