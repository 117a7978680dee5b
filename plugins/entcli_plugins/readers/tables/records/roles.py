"""What each column of a table is for: values, time, beat labels, groups, or nothing."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from entcli import Array, DataError
from entcli_plugins.readers.tables.choice import NONE, Choice
from entcli_plugins.readers.tables.frame import Column, Frame

if TYPE_CHECKING:
    from entcli_plugins.readers.tables.timing.clocks import Clock

_BEATS_NAME = r"(?i)(beat[ _.]?)?(beats?|label|annotation|ann|type|symbol)"
_GROUP_NAME = r"(?i)(subject|subj|patient|participant|record|channel|trial|id)([ _.]?id)?"
_EVENTS_NAME = r"(?i)elements|events?|markers?"
# What pandas calls the row numbers that it has written itself.
_ROW_NUMBERS = ("", "Unnamed: 0", "__index_level_0__")


class Roles(NamedTuple):
    """`time` is in seconds. `others` have no role, but may label the records of a long table."""

    values: list[Column]
    time: Array | None
    beats: Column | None
    groups: list[Column]
    others: list[Column]


def assign_roles(frame: Frame, choice: Choice) -> Roles:
    chosen = [frame.find(name) for name in choice.columns or ()]
    groups = find_groups(frame, choice, chosen)
    beats = _find_beats(frame, choice, groups)
    # A separator at the end of each line makes a column with no name and no values.
    free = [x for x in frame.columns if x not in (*groups, beats) and (x.name or x.examples)]
    signals = [column for column in free if not _is_bookkeeping(frame, column)]
    with np.errstate(all="ignore"):
        clock, timers = _find_clock(frame, choice, signals, chosen)
    numeric = [x for x in signals if x.is_numeric and x not in timers and not x.is_index]
    filled = [column for column in numeric if column.examples] or numeric
    values = chosen or [column for column in filled if not _counts_rows(frame, column)] or filled
    if not values:
        raise DataError("it has no column of numbers; check the file, or name a --column")
    used = {*values, *(clock.columns if clock else ())}
    time = None if choice.time == NONE else _read_time(frame, clock)
    others = [column for column in free if column not in used]
    return Roles(values, time, beats, groups, others)


def find_events(roles: Roles, values: list[Array]) -> Array | None:
    """Which rows tell of an event, in a column of text that the rows with values leave empty."""
    candidates = [x for x in (*roles.others, roles.beats) if x and not x.is_numeric]
    if not candidates or not np.isnan(values[0]).any():
        return None
    is_empty = np.logical_and.reduce([np.isnan(array) for array in values])
    for column in candidates:
        has_text = column.texts != ""
        if has_text.all() or not is_empty[has_text].all():
            continue
        # The text may also say why a value is missing, and then the row has a sample's place.
        if re.fullmatch(_EVENTS_NAME, column.name) or _fall_between(has_text, roles.time):
            return has_text
    return None


def _fall_between(chosen: Array, time: Array | None) -> bool:
    """Whether the chosen rows lie between samples that are neighbours in time."""
    others = np.flatnonzero(~chosen)
    if time is None or len(others) < 3:
        return False
    steps, is_parted = np.abs(np.diff(time[others])), np.diff(others) > 1
    return bool(is_parted.any() and np.median(steps[is_parted]) < 1.5 * np.median(steps))


def is_group_name(name: str) -> bool:
    return bool(name and re.fullmatch(_GROUP_NAME, name))


def find_groups(frame: Frame, choice: Choice, chosen: list[Column]) -> list[Column]:
    """The columns that say whose each row is, in a table of several subjects."""
    if choice.group:
        return [] if choice.group == [NONE] else list(map(frame.find, dict.fromkeys(choice.group)))
    for column in frame.columns if len(frame.columns) > 1 else ():
        if column not in chosen and is_group_name(column.name):
            cells = column.texts[:10_000]
            if 2 * len(set(cells)) <= len(cells):
                return [column]
    return []


def _find_beats(frame: Frame, choice: Choice, groups: list[Column]) -> Column | None:
    if choice.beats:
        return None if choice.beats == NONE else frame.find(choice.beats)
    texts = (x for x in frame.columns if not x.is_numeric and x not in groups)
    return next((column for column in texts if re.fullmatch(_BEATS_NAME, column.name)), None)


def _is_bookkeeping(frame: Frame, column: Column) -> bool:
    pattern = frame.facts.bookkeeping
    return pattern is not None and bool(re.fullmatch(pattern, column.name))


def _find_clock(
    frame: Frame, choice: Choice, columns: list[Column], chosen: list[Column]
) -> tuple["Clock | None", set[Column]]:
    """The time axis, and all columns that tell the time and so are no values."""
    if choice.time == NONE or (not choice.time and len(columns) == 1):
        return None, set()
    # A lone column, which is the commonest table, need not wait for this import.
    from entcli_plugins.readers.tables.timing.clocks import (
        find_clocks,
        is_only_a_clock,
        read_as_clock,
    )

    clocks = find_clocks(frame, [column for column in columns if column not in chosen], choice)
    if choice.time:
        named = frame.find(choice.time)
        joint = [clock for clock in clocks if named in clock.columns]
        clocks = [*joint[:1], read_as_clock(frame, named, choice), *clocks]
    numeric = {column for column in columns if column.is_numeric}
    clocks = [clock for clock in clocks if choice.time or numeric - {*clock.columns}]
    if not clocks:
        return None, set()
    further = {x for clock in clocks[1:] for x in clock.columns if is_only_a_clock(x)}
    timers = {*clocks[0].columns}
    return clocks[0], timers | further if numeric - timers - further else timers


@np.errstate(all="ignore")
def _read_time(frame: Frame, clock: "Clock | None") -> Array | None:
    time = clock.read() if clock else _count_time(frame)
    if time is None:
        return None
    if np.isinf(time).any():
        raise DataError(
            f"{frame.locate(int(np.isinf(time).argmax()))}: its time is infinite; correct it"
        )
    return time + frame.facts.start if frame.facts.start else time


def _count_time(frame: Frame) -> Array | None:
    """The time that a stated rate gives, where a counter may show that samples were lost."""
    facts = frame.facts
    if not facts.rate:
        return None
    counts = np.arange(len(frame.places), dtype=float)
    counter = frame.search(facts.counter) if facts.counter else None
    if counter and counter.is_numeric and len(counts) > 1 and np.isfinite(counter.numbers).all():
        steps = np.diff(counter.numbers)
        usual = np.median(steps)
        if usual > 0 and np.mean(steps == usual) > 0.8:
            period = np.ptp(counter.numbers) + usual
            counts[1:] = np.maximum(np.rint(steps % period / usual), 1).cumsum()
    return counts / facts.rate


def _counts_rows(frame: Frame, column: Column) -> bool:
    """Whether this is the row number that pandas and R write."""
    if column.name not in _ROW_NUMBERS or not frame.has_header:
        return False
    first = column.numbers[:1000]
    if not np.isfinite(first).all():
        return False
    steps = np.abs(np.diff(first))
    return bool(column.name or 2 * np.count_nonzero(steps == 1) > len(steps) or not len(steps))
