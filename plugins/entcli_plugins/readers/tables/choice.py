"""Which columns of a table become records, and which one their time axis."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from entcli import Array, DataError, Series, note, row_groups
from entcli_plugins.readers.tables import times
from entcli_plugins.readers.tables.cells import EmptyRows, is_number
from entcli_plugins.readers.tables.columns import Sheet

_NONE = "none"
_BEATS_NAME = re.compile(r"(beat[ _.]?)?(beats?|label|annotation|ann|type|symbol)", re.IGNORECASE)
_GROUP_NAME = re.compile(
    r"(subject|subj|patient|participant|record|channel|trial|id)([ _.]?id)?", re.IGNORECASE
)


@dataclass(frozen=True)
class _Columns:
    """The columns of values, and any that has times as numbers, dates, beat labels or groups."""

    values: list[int]
    time: int | None
    dates: int | None
    beats: int | None
    group: int | None

    def read(
        self, sheet: Sheet, names: list[str], empty_rows: EmptyRows | None
    ) -> tuple[list[Series], Array | None]:
        """A series for each column of values, and each row's group."""
        numbers = [index for index in (*self.values, self.time) if index is not None]
        texts = [index for index in (self.dates, self.beats, self.group) if index is not None]
        columns = iter(sheet.read(numbers, texts, empty_rows))
        values = [next(columns) for _ in self.values]
        time = None
        if self.time is not None:
            time = times.convert_to_seconds(names[self.time], next(columns))
        elif self.dates is not None:
            time = times.parse_times(next(columns))
        beats = None if self.beats is None else next(columns)
        return [Series(each, time, beats=beats) for each in values], next(columns, None)


@dataclass(frozen=True)
class Choice:
    """What the user chose, if anything. A lone column with no header is called `name`."""

    name: str
    columns: list[str] | None
    time: str | None
    group: str | None
    beats: str | None

    def from_array(self, array: Array) -> Iterator[Series]:
        columns = array.reshape(1, -1) if array.ndim == 1 or len(array) == 1 else array.T
        names = self._names(None, len(columns))
        axis = None if self.time in (None, _NONE) else _find(str(self.time), names)
        for index in self._chosen(names, [i for i in range(len(names)) if i != axis]):
            time = None if axis is None else columns[axis]
            yield Series(columns[index], time, {"record": names[index]})

    def from_sheet(self, sheet: Sheet, empty_rows: EmptyRows | None) -> Iterator[Series]:
        names = self._names(sheet.dialect.header, sheet.dialect.width)
        if sheet.is_one_row() and not self.columns:
            yield Series(sheet.row(), labels={"record": self.name})
            return
        found = self._columns(sheet, names)
        series, groups = found.read(sheet, names, empty_rows)
        for value, rows in [("", slice(None))] if groups is None else _split_groups(groups):
            for index, whole in zip(found.values, series, strict=True):
                name = f"{value}:{names[index]}" if value and series[1:] else value or names[index]
                yield replace(whole.take(rows), labels={"record": name})

    def _columns(self, sheet: Sheet, names: list[str]) -> _Columns:
        numeric = [index for index in range(len(names)) if _has_numbers(sheet, index)]
        axis, group = self._axis(sheet, names, numeric), self._group(sheet, names)
        annotation = self._annotation(names, numeric)
        free = [index for index in numeric if index not in (axis, group, annotation)]
        chosen = self._chosen(names, [i for i in free if not _counts_rows(sheet, i, numeric)])
        if not chosen:
            raise DataError("it has no column of numbers; check the file, or name a --column")
        for index in set() if self.columns else set(range(len(names))) - {*numeric, axis, group}:
            if any(map(is_number, sheet.examples(index))):
                note(f"{self.name}: column {names[index]} is mostly not numbers, and is left out")
        if axis is not None and _has_dates(sheet, axis, names[axis]):
            return _Columns(chosen, None, axis, annotation, group)
        if axis is not None and axis not in numeric:
            raise DataError(f"column {names[axis]} holds no times; write dates as 2020-01-31")
        return _Columns(chosen, axis, None, annotation, group)

    def _annotation(self, names: list[str], numeric: list[int]) -> int | None:
        """The column that labels each beat."""
        if self.beats:
            return None if self.beats == _NONE else _find(self.beats, names)
        named = (index for index, name in enumerate(names) if _BEATS_NAME.fullmatch(name))
        return next((index for index in named if index not in numeric), None)

    def _group(self, sheet: Sheet, names: list[str]) -> int | None:
        """The column that says whose each row is, in a table of several subjects."""
        if self.group:
            return None if self.group == _NONE else _find(self.group, names)
        for index, name in enumerate(names):
            examples = sheet.examples(index)
            if _GROUP_NAME.fullmatch(name) and 2 * len(set(examples)) <= len(examples):
                return index
        return None

    def _names(self, header: list[str] | None, width: int) -> list[str]:
        numbers = [self.name] if width == 1 else list(map(str, range(1, width + 1)))
        return [name or number for name, number in zip(header or numbers, numbers, strict=True)]

    def _chosen(self, names: list[str], usual: list[int]) -> list[int]:
        return [_find(column, names) for column in self.columns] if self.columns else usual

    def _axis(self, sheet: Sheet, names: list[str], numeric: list[int]) -> int | None:
        if self.time:
            return None if self.time == _NONE else _find(self.time, names)
        chosen = self._chosen(names, [])
        for index, name in enumerate(names):
            is_time = _has_dates(sheet, index, name) or (
                index in numeric
                and times.is_time_name(name)
                and ("time" in name.lower() or _rises(sheet, index))
            )
            if is_time and index not in chosen and set(numeric) - {index}:
                return index
        return None


def _split_groups(cells: Array) -> Iterator[tuple[str, Any]]:
    """Each different cell, and the rows that have it."""
    groups, firsts = row_groups([cells], len(cells))
    members = np.split(groups.argsort(kind="stable"), np.bincount(groups).cumsum()[:-1])
    return zip(cells[firsts], members, strict=True)


def _find(column: str, names: list[str]) -> int:
    for spellings in (names, [name.lower() for name in names]):
        if (wanted := column if spellings is names else column.lower()) in spellings:
            return spellings.index(wanted)
    if column in map(str, range(1, len(names) + 1)):
        return int(column) - 1
    raise DataError(f"it has no column {column!r}; choose among {', '.join(names[:20])}")


def _has_numbers(sheet: Sheet, column: int) -> bool:
    """A separator at the end of each line makes a column with no name and no values."""
    header = sheet.dialect.header
    is_there = sheet.examples(column) or (header and header[column])
    return bool(is_there) and sheet.is_numeric(column)


def _has_dates(sheet: Sheet, column: int, name: str) -> bool:
    # 19580329 is a date only if its column says so.
    if sheet.is_numeric(column) and not name.lower().startswith("dat"):
        return False
    examples = sheet.examples(column)[:100]
    return bool(examples) and not np.isnan(list(map(times.parse_time, examples))).any()


def _rises(sheet: Sheet, column: int) -> bool:
    values = sheet.example_numbers(column)
    return bool((np.diff(values) >= 0).all())


def _counts_rows(sheet: Sheet, column: int, numeric: list[int]) -> bool:
    """Whether this is the row number that pandas and R write, or a second column of times."""
    header = sheet.dialect.header
    if (
        not header
        or len(numeric) == 1
        or not (header[column] == "" or times.is_time_name(header[column]))
    ):
        return False
    return bool((np.diff(sheet.example_numbers(column)) == 1).all())
