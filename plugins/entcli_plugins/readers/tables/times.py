"""Telling a column of times or dates, and reading it as seconds."""

import re
from datetime import UTC, datetime

import numpy as np

from entcli import Array

_TIME_NAME = re.compile(
    r"(t|(elapsed[ _]?)?time(stamp)?|date(time)?|datum|zeit|temps|sec(ond)?s?|year|sample|index)"
    r"([ _.]*[(\[]?(?P<unit>s|secs?|seconds|ms|msec|us|min|h|hours|d|days|utc)[)\]]?)?",
    re.IGNORECASE,
)
_SECONDS = {"ms": 1e-3, "msec": 1e-3, "us": 1e-6, "min": 60, "h": 3600, "hours": 3600, "d": 86400,
            "days": 86400}  # fmt: skip
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:\.\d+)?)")


def is_time_name(name: str) -> bool:
    return bool(_TIME_NAME.fullmatch(name.strip("'")))


def convert_to_seconds(name: str, values: Array) -> Array:
    """Numbers as they are, unless the column's name gives their unit."""
    match = _TIME_NAME.fullmatch(name)
    return values * _SECONDS.get(((match and match["unit"]) or "").lower(), 1)


def parse_times(cells: Array) -> Array:
    """Seconds for each cell. A clock that falls back by over half a day has passed midnight."""
    seconds = np.array(list(map(parse_time, cells)))
    if any(map(_CLOCK.fullmatch, cells[:100])):
        known = ~np.isnan(seconds)
        seconds[known] += 86400 * (np.diff(seconds[known], prepend=0) < -43200).cumsum()
    return seconds


def parse_time(cell: str) -> float:
    """Seconds for an ISO 8601 date or a clock time, and NaN for anything else."""
    if clock := _CLOCK.fullmatch(cell):
        return 3600 * float(clock[1] or 0) + 60 * float(clock[2]) + float(clock[3])
    try:
        when = datetime.fromisoformat(cell.replace("/", "-"))
    except ValueError:
        return np.nan
    return when.replace(tzinfo=when.tzinfo or UTC).timestamp()
