from collections.abc import Iterator
from typing import Annotated

import numpy as np

from entcli import (
    Array,
    Batch,
    DataError,
    Duration,
    Option,
    SeriesBatch,
    UsageError,
    mapping,
    require_memory,
    spans,
)
from entcli_plugins.numerics.common.deviations import compute_deviations
from entcli_plugins.numerics.signals.clock import Clock, cut_keeping_times, require_times

# Windows are views, but the next command may copy them.
_VALUES_A_BATCH = 1 << 24
_WINDOWS_A_BATCH = 1 << 16


@mapping()
def window(
    records: Batch,
    size: Annotated[
        int, Option("A length, or a time such as 300s or 5min.", min=1, durations=True)
    ],
    step: Annotated[
        int | None,
        Option("From one start to the next; by default the size.", min=1, durations=True),
    ] = None,
    partial: Annotated[bool, Option("End with a shorter window, if any is left over.")] = False,
    record_sd: Annotated[
        bool, Option("Label windows with their record's deviation, which -r then refers to.")
    ] = False,
) -> Iterator[Batch]:
    """Cut each record into windows, labelled with their start and end.

    Positions count from 0 and leave out the end, as in BED. A record shorter than the size stays
    whole, as one short window. A time needs a time axis: see `numbers --rate` and `--rr`.

    Example: entcli window examples/lambda_phage.fa --size 10k then variance --lengths 10
    """
    step = step or size
    if isinstance(size, Duration) != isinstance(step, Duration):
        raise UsageError("give --size and --step both as times, or both as counts")
    if record_sd:
        records = records.with_labels(record_sd=_compute_record_sd(records))
    if not isinstance(size, Duration):
        return _cut_by_count(records, size, step, partial)
    require_times(records)
    return _cut_by_time(records, size, step, partial)


def _count_windows(lengths: Array, size: float, step: float, partial: bool) -> Array:
    spare = np.maximum(lengths - size, 0)
    counts = spare // step + 1
    return counts + (partial & ((counts - 1) * step + size < lengths) & (counts * step < lengths))


def _cut_by_count(records: Batch, size: int, step: int, partial: bool) -> Iterator[Batch]:
    lengths = records.lengths
    counts = _count_windows(lengths, size, step, partial)
    firsts = counts.cumsum() - counts
    for span in spans(int(counts.sum()), min(_VALUES_A_BATCH // size, _WINDOWS_A_BATCH)):
        numbers = np.arange(span.start, span.stop)
        owners = firsts.searchsorted(numbers, "right") - 1
        start = (numbers - firsts[owners]) * step
        end = start + np.minimum(size, lengths[owners] - start)
        yield cut_keeping_times(records.select(owners), start, end)


def _cut_by_time(records: Batch, size: float, step: float, partial: bool) -> Iterator[Batch]:
    for index, series in enumerate(records):
        clock = Clock.from_times(series.time)
        time, spacing = clock.elapsed, clock.spacing
        # The last value lasts a step too, and times are often written with few digits.
        count = _count_windows(time[-1] + 1.01 * spacing, size, step, False)
        count = max(count, _count_windows(time[-1] + 0.99 * spacing, size, step, partial))
        require_memory(100 * float(count), float(count), "windows", "lengthen --step")
        opening = step * np.arange(int(count))
        start, end = clock.locate(opening), clock.locate(opening + size)
        closing = clock.first + np.minimum(opening + size, time[-1] + 1.01 * spacing)
        limit = np.maximum(series.labels.get("end_time", np.inf), clock.first + opening)
        edges = {"start_time": clock.first + opening, "end_time": np.minimum(closing, limit)}
        windows = records.select(np.full(len(start), index)).cut(start, end).with_labels(**edges)
        for span in windows.cut_by_cost(end - start + 256, _VALUES_A_BATCH):
            yield windows.select(span).trim()


def _compute_record_sd(records: Batch) -> Array:
    if not isinstance(records, SeriesBatch):
        raise DataError("--record-sd is for series, and these are symbols; leave it out")
    found = np.empty(len(records))
    for indices, rows in records.split_by_length():
        found[indices] = compute_deviations(rows, 0)
    return found
