"""A table from a pipe that is still open, as parts of its records.

Each block of rows is read by the rules of a file, together with the heading and the rows just
before it. The layout and the roles of the columns stay as the first rows have shown them.
"""

import io
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from entcli import DataError, Input, Series, SeriesBatch, give_notes_once
from entcli_plugins.readers.tables.cells import is_table, starts_as_list
from entcli_plugins.readers.tables.choice import NONE, Choice
from entcli_plugins.readers.tables.containers import identify_container
from entcli_plugins.readers.tables.records.building import make_records
from entcli_plugins.readers.tables.records.leading_rows import take_empatica_heading
from entcli_plugins.readers.tables.records.roles import assign_roles
from entcli_plugins.readers.tables.text.layout import Hints
from entcli_plugins.readers.tables.text.reading import read_rows, study_text
from entcli_plugins.readers.tables.timing.timeline import is_steady, order_rows

# So many earlier rows show the range of the values and the pace of the clock.
_CONTEXT = 1000
# A complaint about so many lines is no longer one that the next few might settle.
_ENOUGH_LINES = 30


def follow_table(
    file: Input, choice: Choice, hints: Hints, encoding: str | None
) -> Iterator[SeriesBatch] | None:
    """Its parts, or None if it is to be read whole."""
    if hints.ragged or identify_container(file.head) or b"\0" in file.head:
        return None
    for arrived in file.glimpses():
        text = _decode(arrived[: arrived.rfind(b"\n") + 1], encoding)
        if starts_as_list(text) or (not text and len(arrived) > 16 * _ENOUGH_LINES):
            return None
        try:
            table = _Table(file.name, text, choice, hints) if text.count("\n") > 1 else None
        except DataError:
            lines = text.split("\n", _CONTEXT)[:-1]
            if file.is_slow and len(lines) >= hints.skip + _ENOUGH_LINES and is_table(lines):
                raise
            continue
        if table and table.can_be_followed and (file.is_slow or table.is_plain):
            return table.follow(_decode(block, encoding) for block in file.blocks())
        if table and file.is_slow:
            return None
    return None


def _decode(block: bytes, encoding: str | None) -> str:
    encoding = encoding or ("ascii" if block.isascii() else None)
    return Input(io.BytesIO(block), "").text(encoding).replace("\r\n", "\n") if block else ""


class _Table:
    """It `is_plain` if the rest of a file would hardly change how its start is read."""

    def __init__(self, name: str, text: str, choice: Choice, hints: Hints) -> None:
        self._layout, self._facts = study_text(text, hints)
        frame = read_rows(name, text, self._layout, self._facts)
        if len(frame.places) < 2:
            raise DataError("it has no rows of values; check the file")
        roles, names = assign_roles(frame, choice), frame.name_columns()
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
        )
        self._name, self._first_choice = name, choice._replace(group=[NONE], by_column=True)
        self._choice = self._first_choice._replace(
            columns=[names[column] for column in roles.values],
            time=NONE if roles.time is None else choice.time,
            skip=0,
        )

    def follow(self, blocks: Iterator[str]) -> Iterator[SeriesBatch]:
        with give_notes_once():
            text = next(blocks)
            columns = [_Column(x, self._choice) for x in self._read(text, self._first_choice)]
            yield _gather([column.take_first() for column in columns], continues=True)
            for block in blocks:
                if text.count("\n") > self._layout.first_row + 2 * _CONTEXT:
                    text = self._forget_rows(text)
                    for column, series in zip(columns, self._read(text), strict=True):
                        column.restart(series)
                text += block
                parts = map(_Column.take_new, columns, self._read(text))
                yield _gather(list(parts), continues=True)
            yield _gather([column.series.take(slice(0)) for column in columns], continues=False)

    def _read(self, text: str, choice: Choice | None = None) -> list[Series]:
        frame = read_rows(self._name, text, self._layout, self._facts)
        return [x for x in make_records(frame, choice or self._choice) if isinstance(x, Series)]

    def _forget_rows(self, text: str) -> str:
        *heading, rows = text.split("\n", self._layout.first_row)
        old, *recent = rows.rsplit("\n", _CONTEXT + 1)
        self._layout = self._layout._replace(omitted=self._layout.omitted + old.count("\n") + 1)
        return "\n".join([*heading, *recent])


class _Column:
    """`series` is what the rows that are still held came to when they were last read."""

    def __init__(self, series: Series, choice: Choice) -> None:
        self.series, self._choice = series, choice
        self._count, self._sum, self._delay = 0, 0.0, 0.0

    def take_first(self) -> Series:
        return self._set_times(self.series)

    def take_new(self, series: Series) -> Series:
        """What it has beyond the earlier reading. Their known values line up, if not their gaps."""
        before, now = (np.flatnonzero(~np.isnan(x.values)) for x in (self.series, series))
        same = now[: len(before)]
        agrees = np.array_equal(series.values[same], self.series.values[before])
        if not agrees or (series.time is None) != (self.series.time is None):
            raise DataError(
                "its later rows change how the earlier ones are read; name the `numbers --time` "
                "column, or save the data and give the file"
            )
        start = len(self.series) + (same[-1] - before[-1] if len(before) else 0)
        self.series = series
        start = min([start, *now[len(before) :][:1]])
        return self._set_times(series.take(slice(start, None)))

    def restart(self, series: Series) -> None:
        """Go on from a reading of fewer rows, whose times may count from another start."""
        if series.time is not None and self.series.time is not None:
            self._delay += np.nan_to_num(self.series.time[-1] - series.time[-1])
        self.series = series

    def _set_times(self, part: Series) -> Series:
        """As they would be in the whole record, to the last digit where an option gives them."""
        choice, time = self._choice, part.time
        if choice.rate:
            time = (self._count + np.arange(len(part))) / choice.rate
        elif choice.rr and choice.time == NONE:
            sums = np.nancumsum(np.r_[self._sum, part.values])
            time, self._sum = sums[1:] / choice.rr_units, sums[-1]
        elif time is not None:
            time = time + self._delay
        self._count += len(part)
        return replace(part, time=time)


def _gather(parts: list[Series], continues: bool) -> SeriesBatch:
    return replace(SeriesBatch.from_records(parts), continues=continues)
