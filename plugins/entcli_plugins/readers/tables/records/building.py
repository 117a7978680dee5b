"""From typed columns to records, by the same rules of time, groups and gaps for every format."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from entcli import Array, DataError, Scope, Series, SeriesBatch, row_groups
from entcli_plugins.readers.tables.choice import NONE, Choice
from entcli_plugins.readers.tables.frame import Column, Frame, Selection
from entcli_plugins.readers.tables.marks import read_values
from entcli_plugins.readers.tables.records.leading_rows import (
    check_leading_rows,
    take_empatica_heading,
)
from entcli_plugins.readers.tables.records.roles import Roles, assign_roles, find_events


class _Part(NamedTuple):
    """The rows of one subject, or of the whole table if it has no `name`."""

    name: str
    labels: dict[str, Any]
    rows: Array | slice


def make_records(frame: Frame, choice: Choice) -> Iterator[Series | SeriesBatch]:
    if not len(frame.places):
        raise DataError("it has no rows of values; check the file")
    if choice.skip != 0 and not choice.rows:
        frame = take_empatica_heading(frame)
    if len(frame.columns) > 1 or choice.rows or choice.flatten:
        from entcli_plugins.readers.tables.records import shapes

        if choice.rows:
            batch = shapes.take_rows(frame, choice)
            choice = choice if choice.makes_time else choice._replace(rate=frame.facts.rate)
            yield from (choice.add_time_axis(x) for x in batch) if choice.makes_time else [batch]
            return
        if choice.flatten:
            frame = shapes.flatten(frame, choice)
            choice = choice._replace(columns=["1"], time=None, skip=0)
        elif not choice.settles_shape:
            shapes.check_shape(frame)
    yield from _take_columns(frame, adopt_stated_intervals(frame, choice))


def adopt_stated_intervals(frame: Frame, choice: Choice) -> Choice:
    """Set --rr if the file says that it holds RR intervals, and no option says otherwise."""
    is_overruled = choice.rr or choice.time or choice.missing
    return choice if is_overruled else choice._replace(rr=frame.facts.intervals)


def _take_columns(frame: Frame, choice: Choice) -> Iterator[Series]:
    roles = assign_roles(frame, choice)
    values = dict(zip(roles.values, read_values(frame, roles.values, choice), strict=True))
    if choice.skip is None and not frame.facts.is_known:
        check_leading_rows(frame, list(values.values()), roles.time)
    parts = [_Part("", {}, slice(None))]
    labelling: set[Column] = set()
    if roles.groups:
        parts, labelling = _group_rows(frame, roles, {} if choice.columns else values)
        values = {column: array for column, array in values.items() if column not in labelling}
    if choice.group is None:
        _check_index(frame, roles, labelling)
    if (is_event := find_events(roles, list(values.values()))) is not None:
        indices = np.arange(len(is_event))
        parts = [part._replace(rows=indices[part.rows][~is_event[part.rows]]) for part in parts]
    selections = _select_rows(frame, roles, values, parts, choice)
    if not choice.columns:
        frame.note_left_out(column for column in roles.others if column not in labelling)
    names = frame.name_columns()
    # With no time axis, the unit is what tells measurements from symbols.
    shows_unit = roles.time is None and not choice.makes_time and any(x.unit for x in values)
    for part, selection in zip(parts, selections, strict=True):
        beats = selection.take(roles.beats.texts, "") if roles.beats else None
        for column, array in values.items():
            pieces = [part.name, names[column] if len(values) > 1 or not part.name else ""]
            name = frame.prefix + ":".join(filter(None, pieces))
            labels = ({"unit": column.unit or "-"} if shows_unit else {}) | part.labels
            scopes = dict.fromkeys(labels, Scope.RECORD)
            own = selection.take(array)
            series = Series(own, selection.time, {"record": name} | labels, beats, scopes)
            yield choice.add_time_axis(series)


def _check_index(frame: Frame, roles: Roles, labelling: set[Column]) -> None:
    """A data frame's index that repeats within a record shows that it is several records."""
    for column in roles.others:
        if column.is_index and column not in labelling:
            keys = [*roles.groups, column]
            height = len(frame.places)
            if 2 * len(row_groups([key.texts for key in keys], height)[1]) <= height:
                raise DataError(
                    f"its index {column.name} repeats; pass group={[key.name for key in keys]} "
                    f"for a record of each, or group={[x.name for x in roles.groups] or NONE!r}"
                )


def _group_rows(
    frame: Frame, roles: Roles, values: dict[Column, Array]
) -> tuple[list[_Part], set[Column]]:
    """The records of a long table, and the columns that label them, which may be among `values`."""
    from entcli_plugins.readers.tables.records.labels import Groups, make_labels

    groups, names = Groups.of(roles.groups), frame.name_columns()
    constant = [column for column, array in values.items() if groups.share_number(array)]
    labelling = {*filter(groups.share, roles.others), *constant * (len(constant) < len(values))}
    # The name of the record says all that a column called `record` does.
    keys = [column for column in roles.groups if column.name != "record" or roles.groups[1:]]
    firsts = groups.firsts
    columns = keys + [column for column in frame.columns if column in labelling]
    labels = make_labels((names[column], column.texts[firsts]) for column in columns)
    return [
        _Part(
            ":".join(column.texts[rows[0]] for column in roles.groups),
            {name: cells.item(index) for name, cells in labels.items()},
            rows,
        )
        for index, rows in enumerate(groups.members)
    ], labelling


def _select_rows(
    frame: Frame, roles: Roles, values: dict[Column, Array], parts: list[_Part], choice: Choice
) -> list[Selection]:
    if roles.time is None:
        return [Selection(part.rows) for part in parts]
    from entcli_plugins.readers.tables.timing.axis import Axis

    axis = Axis(frame, roles.time, roles.groups, [*roles.others, *values])
    names = frame.name_columns()
    named = {names[column]: array for column, array in values.items()}
    selections = [axis.lay_out(part.rows, named, choice) for part in parts]
    axis.report()
    return selections
