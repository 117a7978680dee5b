"""The mean and the variance of an ensemble of series, at each time."""

from dataclasses import dataclass

import numpy as np

from entcli import Array, DataError, SeriesBatch, kernel
from entcli_plugins.numerics.common.scaling import find_unit

# If a scaled value is larger than this, its place gets a smaller factor.
_LARGEST = 1e100


@dataclass(frozen=True)
class Moments:
    """At each place the time, and the values' count, origin, factor, mean and squared deviations.

    The last two are measured from that origin and times that factor, so any size of value serves.
    Records wait in `pending` and are added one by one, so that rounding is always the same.
    """

    sums: Array
    pending: SeriesBatch | None

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(_add_batch(self.settle(), other.pending), None)

    def settle(self) -> Array:
        return _add_batch(self.sums, self.pending)


def _add_batch(sums: Array, records: SeriesBatch | None) -> Array:
    if records is None or not records.lengths.any():
        return sums
    longest = records.record(int(records.lengths.argmax()))
    known = sums.shape[1]
    sums = np.pad(sums, [(0, 0), (0, max(len(longest) - known, 0))])
    time = np.arange(len(longest)) if longest.time is None else longest.time
    sums[0, known:] = time[known:]
    if records.time is not None:
        tolerance = abs(sums[0, -1] - sums[0, 0]) / max(sums.shape[1] - 1, 1) / 4
        if _count_odd_times(records.time, records.starts, records.stops, sums[0], tolerance):
            raise DataError(
                "its records are not sampled at the same times, so they cannot be compared "
                "time by time; cut or resample them to the same times"
            )
    _add_records(records.values, records.starts, records.stops, sums)
    return sums


@kernel
def _count_odd_times(
    time: Array, starts: Array, stops: Array, usual: Array, tolerance: float
) -> int:
    """Count the times that differ from the usual ones, each measured from its record's start."""
    odd = 0
    for record in range(len(starts)):
        own = time[starts[record] : stops[record]]
        for place in range(len(own)):
            odd += abs(own[place] - own[0] - (usual[place] - usual[0])) > tolerance
    return odd


@kernel
def _add_records(values: Array, starts: Array, stops: Array, sums: Array) -> None:
    """Welford's update. It has no branches, and so runs in vectors."""
    count, origin, factor, mean, squares = sums[1], sums[2], sums[3], sums[4], sums[5]
    for record in range(len(starts)):
        own, unfit = values[starts[record] : stops[record]], 0
        for place in range(len(own)):
            unfit += (count[place] == 0) | (abs(own[place]) * factor[place] > _LARGEST)
        if unfit:
            _choose_factors(own, count, origin, factor, mean, squares)
        for place in range(len(own)):
            is_known = not np.isnan(own[place])
            value = own[place] * factor[place] - origin[place] * factor[place]
            step, number = value - mean[place], count[place] + is_known
            moved = mean[place] + step / number
            squares[place] = squares[place] + step * (value - moved) if is_known else squares[place]
            count[place], mean[place] = number, moved if is_known else mean[place]


@kernel
def _choose_factors(
    own: Array, count: Array, origin: Array, factor: Array, mean: Array, squares: Array
) -> None:
    for place in range(len(own)):
        if not count[place]:
            origin[place], factor[place] = own[place], 1 / find_unit(own[place:][:1])
        elif abs(own[place]) * factor[place] > _LARGEST:
            smaller = 1 / find_unit(own[place:][:1])
            mean[place] *= smaller / factor[place]
            squares[place] *= (smaller / factor[place]) ** 2
            factor[place] = smaller
