"""Sorting a long series on all threads: deal it into buckets by value, then sort each in cache."""

import numpy as np

from entcli import Array, kernel, parallel, spans
from entcli_plugins.numerics.common.row_sorting import sort_rows

_BUCKET = 1 << 16
_SAMPLES_A_BUCKET = 32
_CELLS = 1 << 13
_PIECE = 1 << 18


def sort_with_order(values: Array) -> tuple[Array, Array]:
    """As `sort_rows`, for one series."""
    if len(values) < 2 * _BUCKET:
        (ordered,), (order,) = sort_rows(values[np.newaxis])
        return ordered, order
    buckets = 1 << max(len(values) // _BUCKET, 1).bit_length()
    lowest, scale, bucket_of_cell = _choose_cells(values, buckets)
    pieces = spans(len(values), min(len(values) // 2 + 1, _PIECE))
    homes, sizes = np.empty(len(values), np.uint16), np.zeros((len(pieces), buckets), np.int64)
    ordered, order = np.empty(len(values)), np.empty(len(values), np.int64)

    def choose(index: int) -> None:
        span = pieces[index]
        _choose_buckets(values[span], lowest, scale, bucket_of_cell, homes[span], sizes[index])

    list(parallel(choose, range(len(pieces)), "sorting"))
    places, edges = place_buckets(sizes)

    def deal(index: int) -> None:
        span = pieces[index]
        _deal(values[span], span.start, homes[span], places[index], ordered, order)

    def sort(span: slice) -> None:
        (ordered[span],), (within,) = sort_rows(ordered[np.newaxis, span])
        order[span] = order[span][within]

    list(parallel(deal, range(len(pieces)), "sorting"))
    list(parallel(sort, list(map(slice, edges, edges[1:])), "sorting"))
    return ordered, order


def place_buckets(sizes: Array) -> tuple[Array, Array]:
    """From sizes by piece and bucket: where each piece starts in each, and the buckets' edges."""
    ends = sizes.T.cumsum().reshape(-1, len(sizes)).T
    return np.ascontiguousarray(ends - sizes), np.r_[0, ends[-1]]


def _choose_cells(values: Array, buckets: int) -> tuple[float, float, Array]:
    """Equal cells over the bulk of a sample, and buckets of them that hold about equal shares."""
    sample = values[:: len(values) // (_SAMPLES_A_BUCKET * buckets) + 1]
    sample = np.sort(np.append(sample[~np.isnan(sample)], 0.0))
    lowest, highest = sample[len(sample) // (2 * buckets)], sample[~(len(sample) // (2 * buckets))]
    with np.errstate(all="ignore"):
        scale = np.nan_to_num(_CELLS / (highest - lowest))
        below = sample.searchsorted(lowest + np.arange(_CELLS) / scale)
    return lowest, scale, np.maximum.accumulate(below * buckets // (len(sample) + 1))


@kernel
def _choose_buckets(
    values: Array, lowest: float, scale: float, bucket_of_cell: Array, homes: Array, sizes: Array
) -> None:
    for index in range(len(values)):
        # Halves cannot overflow, and the first test sends NaN to the last cell.
        cell = (values[index] / 2 - lowest / 2) * scale * 2
        cell = cell if cell < _CELLS - 1 else _CELLS - 1
        homes[index] = home = bucket_of_cell[np.uint64(max(cell, 0.0))]
        sizes[np.uint64(home)] += 1


@kernel
def _deal(
    values: Array, first: int, homes: Array, places: Array, dealt: Array, order: Array
) -> None:
    for index in range(len(values)):
        place = np.uint64(places[homes[index]])
        dealt[place], order[place] = values[index], first + index
        places[homes[index]] += 1
