"""The columns of a table that tell the time, and that time in seconds."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from entcli import Array, DataError
from entcli_plugins.readers.tables import dates
from entcli_plugins.readers.tables.cells import is_missing
from entcli_plugins.readers.tables.choice import Choice
from entcli_plugins.readers.tables.frame import Column, Frame

_TIME_NAME = (
    r"(?i)(?P<stem>t|(elapsed|rel(ative)?)?[ _]?time|.*time[ _]?stamps?(_start|_end)?|"
    r"unix[ _]?(time)?|(decimal[ _]?)?date([ _/]?time)?|datum|zeit|temps|(milli)?sec(ond)?s?|"
    r"(decimal[ _]?)?year|sample|index)"
    r"([ _.]*[(\[]?(?P<unit>[mµμun]?s|m?secs?|seconds|min|h|hours|d|days|utc|unix)[)\]]?)?"
)
# Each unit as a fraction of seconds, since dividing by 1000 is exact where 0.001 is not.
_UNITS = {
    **dict.fromkeys(["s", "sec", "secs", "seconds"], (1, 1)),
    **dict.fromkeys(["ms", "msec", "msecs", "millisec", "milliseconds"], (1, 10**3)),
    **dict.fromkeys(["us", "µs", "μs"], (1, 10**6)),
    "ns": (1, 10**9),
    "min": (60, 1),
    **dict.fromkeys(["h", "hours"], (3600, 1)),
    **dict.fromkeys(["d", "days"], (dates.DAY, 1)),
}
_CALENDAR = ("year|yr|yyyy|yy", "month|mon|mo|mm", "day|dy|dd", "hour|hr|hh", "minute|min|mn|mm")
# A temperature, a sample of blood and an index of prices go by these names too.
_VAGUE_NAMES = ("t", "sample", "index")
_EXAMPLES = 20


class Clock(NamedTuple):
    """Columns that together tell the time."""

    columns: list[Column]
    read: Callable[[], Array]


def find_clocks(frame: Frame, columns: list[Column], choice: Choice) -> list[Clock]:
    """Those among these columns, the most exact first."""
    dated = [column for column in columns if _has_dates(column)]
    timed = [column for column in columns if _has_only(column, dates.is_clock)]
    named = [x for x in columns if x not in dated and _has_numeric_times(x, frame)]
    exact = [column for column in named if _find_unit(column) and _keeps_direction(column.numbers)]
    singles = sorted([*dated, *timed, *named], key=lambda x: _rank(x, named, columns))
    clocks = [read_as_clock(frame, column, choice) for column in [*exact, *singles]]
    joint = [*_join_date_and_time(frame, dated, timed, choice), *_join_calendar(frame, columns)]
    return clocks[: len(exact)] + joint + clocks[len(exact) :]


def read_as_clock(frame: Frame, column: Column, choice: Choice) -> Clock:
    return Clock([column], partial(_read_times, frame, column, choice))


def is_only_a_clock(column: Column) -> bool:
    """Whether a further column that might tell the time is surely no measurement."""
    if not column.is_numeric or not column.name:
        return True
    name = re.fullmatch(_TIME_NAME, column.name.strip("'"))
    if name and name["stem"].lower() in _VAGUE_NAMES:
        return bool((np.diff(column.numbers[:100]) == 1).all())
    return "stamp" in column.name.lower() or _runs_one_way(column.numbers)


def has_years(column: Column) -> bool:
    """Whether it has nothing but years, and is not called something else."""
    if not column.is_numeric or not re.fullmatch(f"(?i){_CALENDAR[0]}|", column.name):
        return False
    earliest = 1 if column.name else 1600
    return _are_whole_within(column.numbers, earliest, 2300) and _runs_one_way(column.numbers)


def _rank(column: Column, named: list[Column], columns: list[Column]) -> tuple[bool, bool, int]:
    is_vague = column in named and column.name.lower() in _VAGUE_NAMES
    return len(set(column.examples)) == 1 and column not in named, is_vague, columns.index(column)


def _read_times(frame: Frame, column: Column, choice: Choice) -> Array:
    if column.is_time:
        return column.numbers
    if _has_dates(column):
        return _check(
            frame, column, dates.parse_dates(list(column.texts), choice.dates, frame.locate)
        )
    if _has_only(column, dates.is_clock):
        return dates.unwrap_midnights(_check(frame, column, dates.parse_clocks(list(column.texts))))
    if not column.is_numeric:
        name = frame.name_columns()[column]
        raise DataError(f"column {name} holds no times; write dates as 2020-01-31")
    numerator, denominator = _find_unit(column) or (1, _find_unix_unit(column.numbers))
    if numerator == denominator:
        return column.numbers
    with np.errstate(over="ignore"):
        return column.numbers * numerator / denominator


def _check(frame: Frame, column: Column, seconds: Array) -> Array:
    """A row with something else for its date, such as Total, is no part of the series."""
    for row in np.flatnonzero(np.isnan(seconds)).tolist():
        if not is_missing(cell := column.texts[row]):
            raise DataError(
                f"{frame.locate(row)}: {cell[:40]!r} is no time like those above it; mend or "
                "remove that row, or type `numbers --time none` to read the rows as they stand"
            )
    return seconds


def _find_unit(column: Column) -> tuple[int, int] | None:
    name = re.fullmatch(_TIME_NAME, column.name.strip("'"))
    stated = column.unit or (name["unit"] or name["stem"] if name else "")
    return _UNITS.get(stated.lower())


def _find_unix_unit(times: Array) -> int:
    """How many make a second. Since 1973 each unit has had numbers of its own size."""
    size = np.fmin.reduce(times[times > 0][:1000], initial=np.nan)
    return next((unit for unit in (10**9, 10**6, 10**3) if size >= 1e8 * unit), 1)


def _has_only(column: Column, test: Callable[[str], bool]) -> bool:
    """Whether its cells are text that passes the test, but for a slip."""
    if column.is_numeric or column.is_time:
        return False
    examples = column.examples[:_EXAMPLES]
    return sum(map(test, examples)) > 0.7 * len(examples)


def _has_dates(column: Column) -> bool:
    if not column.is_numeric:
        return column.is_time or _has_only(column, dates.is_date)
    # 19580329 is a date only if its column says so.
    if not column.name.lower().startswith(("dat", "time", "yyyy")) or _find_unit(column):
        return False
    return bool(column.examples) and all(map(dates.is_date, column.examples))


def _has_numeric_times(column: Column, frame: Frame) -> bool:
    if not column.is_numeric:
        return False
    if not column.name:
        is_first = column is frame.columns[0] and not frame.has_header
        return is_first and _are_unix_times(column.numbers)
    name = re.fullmatch(_TIME_NAME, column.name.strip("'"))
    if not name or not column.examples:
        return False
    if "time" in name["stem"].lower():
        return True
    values = column.numbers[:1000]
    if _rises(values):
        return True
    # Something that cools has a falling T too.
    is_even = len(values) > 2 and len(set(np.diff(values).round(6))) == 1
    return _rises(-values) and (is_even or name["stem"].lower() not in _VAGUE_NAMES)


def _are_unix_times(values: Array) -> bool:
    if len(values) < _EXAMPLES or not values[0] > 9e8:
        return False
    seconds = values / _find_unix_unit(values)
    return bool(((seconds > 9e8) & (seconds < 2.5e9)).all()) and _keeps_direction(values)


def _rises(values: Array) -> bool:
    """Whether it never falls, but to start again as in a long table."""
    values = values[~np.isnan(values)]
    falls = values[1:] < values[:-1]
    return bool(5 * falls.sum() <= len(values) and (values[1:][falls] <= values[:1]).all())


def _runs_one_way(values: Array) -> bool:
    return _rises(values) or _rises(-values)


def _keeps_direction(values: Array) -> bool:
    """Whether it moves, and never turns."""
    return bool((values[1:] > values[:-1]).any() != (values[1:] < values[:-1]).any())


def _are_whole_within(values: Array, low: int, high: int) -> bool:
    return bool(((values >= low) & (values <= high) & (values == values.round())).all())


def _join_date_and_time(
    frame: Frame, dated: list[Column], timed: list[Column], choice: Choice
) -> Iterator[Clock]:
    for day in dated:
        neighbours = [
            x for x in timed if abs(frame.columns.index(x) - frame.columns.index(day)) == 1
        ]
        times = [x for x in neighbours if not x.name or re.search("(?i)time|zeit|hour", x.name)]
        if times and not any(":" in cell.removesuffix("00:00:00") for cell in day.examples):
            yield Clock([day, times[0]], partial(_add_time_of_day, frame, day, times[0], choice))


def _add_time_of_day(frame: Frame, day: Column, time: Column, choice: Choice) -> Array:
    seconds = _check(frame, time, dates.parse_clocks(list(time.texts), with_hours=True))
    return _read_times(frame, day, choice) + seconds


def _join_calendar(frame: Frame, columns: list[Column]) -> Iterator[Clock]:
    """A column for the year, one for the month, and perhaps more."""
    numeric = [column for column in columns if column.is_numeric]
    parts = _find_named_parts(numeric) if frame.has_header else _find_unnamed_parts(numeric)
    if len(parts) > 1 and _are_whole_within(parts[1].numbers, 1, 12):
        years, months, *rest = (column.numbers for column in parts)
        with np.errstate(invalid="ignore"):
            decimal = [x for x in numeric[:5] if x not in parts and (x.numbers // 1 == years).all()]
        yield Clock(parts + decimal, partial(dates.compose_dates, years, months, rest))


def _find_named_parts(columns: list[Column]) -> list[Column]:
    parts: list[Column] = []
    for names, limit in zip(_CALENDAR, (9999, 12, 31, 24, 59), strict=True):
        named = (x for x in columns if x not in parts and re.fullmatch(names, x.name.lower()))
        part = next(named, None)
        if not part or not _are_whole_within(part.numbers, 0, limit):
            break
        parts.append(part)
    return parts


def _find_unnamed_parts(columns: list[Column]) -> list[Column]:
    if len(columns) < 3 or not has_years(columns[0]):
        return []
    months = 12 * columns[0].numbers + columns[1].numbers
    if len(months) < _EXAMPLES or not _keeps_direction(months) or np.ptp(columns[1].numbers) < 11:
        return []
    has_days = not np.diff(months).all() and _are_whole_within(columns[2].numbers, 1, 31)
    return columns[: 2 + has_days]
