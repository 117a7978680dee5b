"""Reading a table from a pipe that is still open, and passing its records on in parts.

Each block of rows is read by the rules of a file, together with the heading and the rows just
before it. The layout and the roles of the columns stay as the first rows have shown them.
"""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from entcli import Array, DataError, Input, Series, SeriesBatch, give_notes_once, note
from entcli_plugins.readers.tables.cells import is_table, starts_as_list
from entcli_plugins.readers.tables.choice import NONE, Choice
from entcli_plugins.readers.tables.containers import identify_container
from entcli_plugins.readers.tables.frame import Frame
from entcli_plugins.readers.tables.records.building import adopt_stated_intervals, make_records
from entcli_plugins.readers.tables.records.leading_rows import take_empatica_heading
from entcli_plugins.readers.tables.records.roles import assign_roles
from entcli_plugins.readers.tables.text.layout import Hints
from entcli_plugins.readers.tables.text.reading import (
    decode_rows,
    ends_within_cell,
    read_rows,
    study_text,
)
from entcli_plugins.readers.tables.timing.timeline import is_steady, order_rows

# The number of earlier rows that are read again with each block. They show the range of the values
# and the sampling rate.
_CONTEXT = 1000
# An error that persists over this many lines will not go away when more arrive.
_ENOUGH_LINES = 30


def follow_table(
    file: Input, choice: Choice, hints: Hints, encoding: str | None
) -> Iterator[SeriesBatch] | None:
    """The parts of its records as they arrive, or None if it has to be read to its end first."""
    if hints.ragged or identify_container(file.head) or b"\0" in file.head:
        return None
    for arrived in file.glimpses():
        whole_lines = arrived[: arrived.rfind(b"\n") + 1]
        if ends_within_cell(whole_lines):
            continue
        text = _decode(whole_lines, encoding)
        if starts_as_list(text) or (not text and len(arrived) > 16 * _ENOUGH_LINES):
            return None
        try:
            table = _LiveTable(file.name, text, choice, hints) if text.count("\n") > 1 else None
        except DataError:
            lines = text.split("\n", _CONTEXT)[:-1]
            if file.is_slow and len(lines) >= hints.skip + _ENOUGH_LINES and is_table(lines):
                raise
            continue
        if table and table.can_be_followed and (file.is_slow or table.is_plain):
            return table.follow(
                _decode(block, encoding) for block in _keep_rows_whole(file.blocks())
            )
        if table and file.is_slow:
            return None
    return None


def _decode(block: bytes, encoding: str | None) -> str:
    return decode_rows(Input(io.BytesIO(block), ""), encoding) if block else ""


def _keep_rows_whole(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Join a block to the next if it ends at a line break inside a quoted cell."""
    held = b""
    for block in blocks:
        if not ends_within_cell(held := held + block):
            yield held
            held = b""
    if held:
        yield held


def _has_ambiguous_dates(frame: Frame, choice: Choice, time: Array | None) -> bool:
    """Whether the rows so far, all of one day such as 03/04/2021, would fit either order."""
    if time is None or choice.dates:
        return False
    try:
        shifts = assign_roles(frame, choice._replace(dates="month-first")).time - time
    except DataError:
        return False
    return bool(shifts[0] and np.ptp(shifts) < 1)


class _LiveTable:
    """How to read a table, as its first rows show.

    It `is_plain` if later rows are unlikely to change that. A fast pipe is followed only then.
    """

    def __init__(self, name: str, text: str, choice: Choice, hints: Hints) -> None:
        self._layout, self._facts = study_text(text, hints)
        frame = read_rows(name, text, self._layout, self._facts)
        if len(frame.places) < 2:
            raise DataError("it has no rows of values; check the file")
        choice = adopt_stated_intervals(frame, choice)
        roles, names = assign_roles(frame, choice), frame.name_columns()
        self._has_ambiguous_dates = _has_ambiguous_dates(frame, choice, roles.time)
        empty = [x.name for x in roles.others if x.name and not x.examples]
        self._empty_columns = [] if choice.columns else empty
        self.can_be_followed = (
            not roles.groups
            and all(frame.search(names[column]) is column for column in roles.values)
            and (roles.time is None or (order_rows(roles.time) is None and not choice.rr))
            and take_empatica_heading(frame) is frame
        )
        self.is_plain = (
            len(roles.values) == 1
            and not any(column.is_numeric for column in roles.others)
            and (roles.time is None or is_steady(roles.time))
            and not self._has_ambiguous_dates
        )
        rate = None if choice.makes_time or frame.facts.counter else frame.facts.rate
        if rate and np.all(roles.time == np.arange(len(frame.places)) / rate):
            choice = choice._replace(rate=rate)
        self._name, self._first_choice = name, choice._replace(group=[NONE], by_column=True)
        self._choice = self._first_choice._replace(
            columns=[names[column] for column in roles.values],
            time=NONE if roles.time is None else choice.time,
            skip=0,
        )

    def follow(self, blocks: Iterator[str]) -> Iterator[SeriesBatch]:
        with give_notes_once():
            text = next(blocks)
            columns = [_LiveColumn(x, self._choice) for x in self._read(text, self._first_choice)]
            self._note_assumptions()
            yield _make_batch([column.take_first() for column in columns], continues=True)
            for block in blocks:
                if text.count("\n") > self._layout.first_row + 2 * _CONTEXT:
                    text = self._forget_rows(text)
                    for column, series in zip(columns, self._read(text), strict=True):
                        column.restart(series)
                text += block
                parts = map(_LiveColumn.take_new, columns, self._read(text))
                yield _make_batch(list(parts), continues=True)
            yield _make_batch([column.series.take(slice(0)) for column in columns], continues=False)

    def _note_assumptions(self) -> None:
        if self._has_ambiguous_dates:
            note(
                f"{self._name}: its first date is read as day/month/year; "
                "if the month comes first, type `numbers --dates month-first`"
            )
        if self._empty_columns:
            note(
                f"{self._name}: columns that are empty in the first rows stay left out "
                f"({', '.join(self._empty_columns)}); to read them, use `numbers --column`"
            )

    def _read(self, text: str, choice: Choice | None = None) -> list[Series]:
        frame = read_rows(self._name, text, self._layout, self._facts)
        return [x for x in make_records(frame, choice or self._choice) if isinstance(x, Series)]

    def _forget_rows(self, text: str) -> str:
        *heading, rows = text.split("\n", self._layout.first_row)
        old, *recent = rows.rsplit("\n", _CONTEXT + 1)
        self._layout = self._layout._replace(omitted=self._layout.omitted + old.count("\n") + 1)
        return "\n".join([*heading, *recent])


class _LiveColumn:
    """One column across the blocks. `series` is the latest reading of the rows that are held."""

    def __init__(self, series: Series, choice: Choice) -> None:
        self.series, self._choice = series, choice
        self._count, self._sum = 0, 0.0
        self._time_scale, self._time_shift = 1.0, 0.0

    def take_first(self) -> Series:
        return self._set_times(self.series)

    def take_new(self, series: Series) -> Series:
        """The rows that are new in this reading.

        The two readings are lined up by their values, since they may infer different gaps.
        """
        before, now = _find_values(self.series), _find_values(series)
        same = now[: len(before)]
        agrees = np.array_equal(series.values[same], self.series.values[before])
        if not agrees or (series.time is None) != (self.series.time is None):
            raise DataError(
                "its later rows change how the earlier ones are read; name the time column with "
                "`numbers --time`, or save the data to a file and read that"
            )
        start = len(self.series) + (same[-1] - before[-1] if len(before) else 0)
        self._adopt(series, np.r_[0, before], np.r_[0, same])
        start = min([start, *now[len(before) :][:1]])
        return self._set_times(series.take(slice(start, None)))

    def restart(self, series: Series) -> None:
        """Go on from a reading of only the last rows."""
        before, now = _find_values(self.series), _find_values(series)
        count = min(len(before), len(now))
        self._adopt(series, np.r_[before[::-1][:count], -1], np.r_[now[::-1][:count], -1])

    def _adopt(self, series: Series, old_rows: Array, new_rows: Array) -> None:
        """Make this the latest reading, with times that carry on from those already passed on.

        The rows that the readings share may have other times now: a clock may count from another
        midnight, and 10:30 may have turned out to be hours and minutes.
        """
        old, self.series = self.series.time, series
        if old is None or series.time is None:
            return
        pairs = np.array([old[old_rows], series.time[new_rows]])
        before, now = pairs[:, np.isfinite(pairs).all(axis=0)]
        if np.array_equal(before, now):
            return
        scale = self._time_scale
        if np.ptp(before) and np.ptp(now) and not 0.5 < np.ptp(before) / np.ptp(now) < 2:
            self._time_scale *= np.ptp(before) / np.ptp(now)
            note(
                "the unit of the time column was misjudged from its first rows, so the lengths of "
                "windows in time are wrong; write times as hh:mm:ss, or in seconds"
            )
        self._time_shift += before[-1] * scale - now[-1] * self._time_scale

    def _set_times(self, part: Series) -> Series:
        """Give it the times that it has in the whole record. Those of a rate are exactly equal."""
        choice, time = self._choice, part.time
        if choice.rate:
            time = (self._count + np.arange(len(part))) / choice.rate
        elif choice.rr and choice.time == NONE:
            sums = np.nancumsum(np.r_[self._sum, part.values])
            time, self._sum = sums[1:] / choice.rr_units, sums[-1]
        elif time is not None:
            time = time * self._time_scale + self._time_shift
        self._count += len(part)
        return replace(part, time=time)


def _find_values(series: Series) -> Array:
    """The positions that are not gaps."""
    return np.flatnonzero(~np.isnan(series.values))


def _make_batch(parts: list[Series], continues: bool) -> SeriesBatch:
    return replace(SeriesBatch.from_records(parts), continues=continues)
