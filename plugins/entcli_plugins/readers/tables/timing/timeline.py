"""The rows of one record in the order of time, with gaps where some are missing."""

from collections.abc import Callable

import numpy as np

from entcli import Array, DataError, require_memory
from entcli_plugins.readers.tables.timing.dates import EARLIEST_DATE
from entcli_plugins.readers.tables.timing.dropouts import count_lost_samples, find_breaks

AS_THEY_STAND = "`numbers --time none` ignores the times"
# More gaps than this, and over a hundred for each value, point to a mistyped time.
_TOO_MANY = 10**6


def is_steady(time: Array) -> bool:
    """Whether it runs forwards in steps that leave no room for a missing row."""
    steps = np.diff(time)
    return not len(steps) or bool(steps.max() < 1.4 * steps.min())


def order_rows(time: Array) -> Array | None:
    """The order that makes time run forwards; None if it does, or if no order is plain."""
    known = time[~np.isnan(time)]
    backward = np.count_nonzero(known[1:] < known[:-1])
    if not backward:
        return None
    forward = np.count_nonzero(known[1:] > known[:-1])
    if len(known) == len(time) and np.abs(known).max() > EARLIEST_DATE and forward:
        # Times of arrival may swap within a packet, and then the rows have the true order.
        order = time.argsort(kind="stable")
        if np.diff(time[order]).min() >= 60:
            return order
    return np.arange(len(time))[::-1] if backward >= 9 * forward else None


def find_restarts(time: Array) -> Array:
    """The rows at which time falls back by more than jitter."""
    steps = np.diff(time)
    if not (steps < 0).any() or not (steps > 0).any():
        return np.zeros(0, np.intp)
    return np.flatnonzero(steps < -3 * steps[steps > 0].mean()) + 1


def count_gaps(time: Array, series: dict[str, Array], are_intervals: bool) -> tuple[Array, bool]:
    """How many gaps belong after each row but the last, and whether they are breaks in beats."""
    time = _fill_in(time)
    steps = np.diff(time)
    if not np.isfinite(steps).all() or not len(steps):
        return np.zeros(len(steps)), False
    for name, values in series.items():
        if (breaks := find_breaks(steps, values, name, are_intervals)) is not None:
            # The file may mark a break by a gap of its own.
            return breaks & ~np.isnan(values[1:] + values[:-1]), True
    return count_lost_samples(time), False


def make_room(
    time: Array, gaps: Array, columns: int, locate: Callable[[int], str]
) -> tuple[Array, Array]:
    """The times with those of the gaps between them, and the place of each row among these."""
    total = float(gaps.sum())
    if total > max(_TOO_MANY, 100 * len(time)):
        raise DataError(
            f"{locate(int(gaps.argmax()) + 1)}: time leaps by {gaps.max():,.0f} samples; correct "
            f"it if it is wrong, or else {AS_THEY_STAND}"
        )
    require_memory(16 * total * (columns + 2), total, "gaps", AS_THEY_STAND)
    places = np.arange(len(time)) + np.r_[0, gaps.astype(np.intp).cumsum()]
    filled = np.interp(np.arange(places[-1] + 1), places, _fill_in(time))
    filled[places] = time
    return filled, places


def _fill_in(time: Array) -> Array:
    """With the missing times taken to lie evenly between their neighbours."""
    known = ~np.isnan(time)
    if known.all() or not known.any():
        return time
    return np.interp(np.arange(len(time)), np.flatnonzero(known), time[known])
