from dataclasses import replace
from typing import Annotated

import numpy as np

from entcli import Array, DataError, Option, SeriesBatch, UsageError, mapping, note
from entcli_plugins.numerics.signals.cleaning import find_jumps


@mapping(pointwise=lambda options: options.keys() <= {"min", "max"})
def mask(
    records: SeriesBatch,
    min: Annotated[float | None, Option("Mask the values below this.")] = None,
    max: Annotated[float | None, Option("Mask the values above this.")] = None,
    beats: Annotated[
        list[str] | None, Option("Mask the beats with these labels, such as V,A.")
    ] = None,
    keep_beats: Annotated[
        list[str] | None,
        Option("Mask all beats except those with these labels, such as N.", excludes=("beats",)),
    ] = None,
    following: Annotated[
        bool,
        Option("Also mask the interval after a beat that is masked for its label or by --jump."),
    ] = False,
    jump: Annotated[
        float | None,
        Option(
            "Mask the values that differ from the median of their neighbours by more than this "
            "fraction of it.",
            min=0,
        ),
    ] = None,
) -> SeriesBatch:
    """Remove artefacts: turn out-of-range values, sudden jumps or labelled beats into gaps.

    A gap keeps its position and its time, so the values on either side do not become neighbours. In
    RR intervals without beat labels, --jump 0.2 finds ectopic and missed beats, by comparing each
    interval with the five on either side.

    Example: echo 0.81 0.79 2.4 0.8 | entcli mask --min 0.3 --max 2
    """
    labels = beats or keep_beats
    low, high = -np.inf if min is None else min, np.inf if max is None else max
    if low > high:
        raise UsageError("every value would be masked; give a --min below --max")
    if min is None and max is None and jump is None and not labels:
        raise UsageError("say what to mask, with --min, --max, --jump, --beats or --keep-beats")
    # Windows may share values, but a value's neighbours are those in its own window.
    records = records.separate() if following or jump is not None else records.trim()
    hidden = (records.values < low) | (records.values > high)
    if not labels and jump is None:
        return _hide(records, hidden)
    chosen = _find_labelled(records, labels, bool(beats)) if labels else np.zeros_like(hidden)
    if jump is not None:
        chosen |= find_jumps(_hide(records, hidden | chosen), jump)
    if following:
        follows = np.r_[False, chosen]
        follows[records.starts] = False
        chosen |= follows[:-1]
    return _hide(records, hidden | chosen)


def _hide(records: SeriesBatch, hidden: Array) -> SeriesBatch:
    return replace(records, values=np.where(hidden, np.nan, records.values))


def _find_labelled(records: SeriesBatch, labels: list[str], hides_listed: bool) -> Array:
    if records.beats is None:
        raise DataError("it has no beat labels; name their column with `numbers --beats`")
    listed = np.isin(records.beats.astype(str), labels)
    if "start" not in records.labels:
        _note_absent(records, listed, labels)
    return listed if hides_listed else ~listed


def _note_absent(records: SeriesBatch, listed: Array, labels: list[str]) -> None:
    before = np.r_[0, listed.cumsum()]
    has_none = (before[records.stops] == before[records.starts]) & (records.lengths > 0)
    for name in records.labels["record"][has_none]:
        note(f"{name}: no beat is labelled {' or '.join(labels)}")
