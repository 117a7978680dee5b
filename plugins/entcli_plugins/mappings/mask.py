from dataclasses import replace
from typing import Annotated

import numpy as np

from entcli import DataError, Option, Series, UsageError, mapping, note


@mapping()
def mask(
    series: Series,
    min: Annotated[float | None, Option("Lower values become gaps.")] = None,
    max: Annotated[float | None, Option("Higher values become gaps.")] = None,
    beats: Annotated[list[str] | None, Option("Beats with these labels become gaps.")] = None,
    keep_beats: Annotated[
        list[str] | None, Option("Beats with any other label become gaps.", excludes=("beats",))
    ] = None,
    following: Annotated[bool, Option("Also the interval that follows such a beat.")] = False,
) -> Series:
    """Turn values outside a range, or beats with given labels, into gaps.

    They keep their place and their time, so no false neighbours are made.

    Example: echo 0.81 0.79 2.4 0.8 | entcli mask --min 0.3 --max 2
    """
    labels = beats or keep_beats
    low, high = -np.inf if min is None else min, np.inf if max is None else max
    if low > high or (min is None and max is None and not labels):
        raise UsageError("mask needs --min below --max, or either, or --beats or --keep-beats")
    hidden = (series.values < low) | (series.values > high)
    if labels:
        if series.beats is None:
            raise DataError("it has no beat labels; name their column with `numbers --beats`")
        chosen = np.isin(series.beats.astype(str), labels, invert=not beats)
        if (
            len(series)
            and chosen.sum() == (0 if beats else len(series))
            and "start" not in series.labels
        ):
            note(f"{series.labels['record']}: no beat is labelled {' or '.join(labels)}")
        hidden |= chosen
        hidden[1:] |= chosen[:-1] & following
    return replace(series, values=np.where(hidden, np.nan, series.values))
