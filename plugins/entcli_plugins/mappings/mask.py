from dataclasses import replace
from typing import Annotated

import numpy as np

from entcli import Array, DataError, Option, SeriesBatch, UsageError, mapping, note


@mapping()
def mask(
    records: SeriesBatch,
    min: Annotated[float | None, Option("Lower values become gaps.")] = None,
    max: Annotated[float | None, Option("Higher values become gaps.")] = None,
    beats: Annotated[list[str] | None, Option("Beats with these labels become gaps.")] = None,
    keep_beats: Annotated[
        list[str] | None, Option("Beats with any other label become gaps.", excludes=("beats",))
    ] = None,
    following: Annotated[bool, Option("Also the interval that follows such a beat.")] = False,
) -> SeriesBatch:
    """Turn values outside a range, or beats with given labels, into gaps.

    They keep their place and their time, so no false neighbours are made.

    Example: echo 0.81 0.79 2.4 0.8 | entcli mask --min 0.3 --max 2
    """
    labels = beats or keep_beats
    low, high = -np.inf if min is None else min, np.inf if max is None else max
    if low > high or (min is None and max is None and not labels):
        raise UsageError("mask needs --min below --max, or either, or --beats or --keep-beats")
    # Windows may share values, but the first beat of each follows nothing.
    records = records.separate() if following else records.trim()
    hidden = (records.values < low) | (records.values > high)
    if labels:
        if records.beats is None:
            raise DataError("it has no beat labels; name their column with `numbers --beats`")
        listed = np.isin(records.beats.astype(str), labels)
        if "start" not in records.labels:
            _note_absent(records, listed, labels)
        chosen = listed if beats else ~listed
        if following:
            follows = np.r_[False, chosen]
            follows[records.starts] = False
            hidden |= follows[:-1]
        hidden |= chosen
    return replace(records, values=np.where(hidden, np.nan, records.values))


def _note_absent(records: SeriesBatch, listed: Array, labels: list[str]) -> None:
    before = np.r_[0, listed.cumsum()]
    has_none = (before[records.stops] == before[records.starts]) & (records.lengths > 0)
    for name in records.labels["record"][has_none]:
        note(f"{name}: no beat is labelled {' or '.join(labels)}")
