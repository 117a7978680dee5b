"""From a table to a picture."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from entcli.compute.progress import note
from entcli.errors import DataError, UsageError
from entcli.formats.cells import printable
from entcli.plotting.picture import MOST_POINTS, Band, Line, Panel, Picture, Scale
from entcli.plotting.roles import Roles, legend, roles, title_of
from entcli.records.record import Array
from entcli.records.table import Table, row_groups

Log = Literal["x", "y", "xy", "none"]
NULL_DEVIATIONS = 2
_MOST_LINES = 400
_MOST_TRACKS = 6


@dataclass(frozen=True)
class View:
    """What the user chose: the columns to draw, the one to draw them along, and the log scales."""

    value: str | None = None
    x: str | None = None
    log: Log | None = None

    def columns(self, table: Table) -> list[str]:
        names = self.value.split(",") if self.value else list(table.main)
        numeric = [name for name, column in table.items() if column.dtype != object]
        if not names or not set(names) <= set(numeric):
            raise UsageError(
                f"--value names the columns to draw; choose among {', '.join(numeric)}"
            )
        return names


def picture_of(table: Table, view: View) -> Picture:
    columns = [name for name in view.columns(table) if np.isfinite(table[name]).any()]
    if not columns:
        raise DataError("there is nothing to draw, since no row has a value; see their `status`")
    chosen = roles(table, view.x)
    is_log = _is_log(chosen.x, chosen.scale.is_log, view.log, "x")
    chosen = replace(chosen, scale=replace(chosen.scale, is_log=is_log))
    shades, names = legend(table, chosen.keys)
    members = sorted(_members(table, chosen), key=lambda rows: shades[rows[0]])
    shared = [columns] if view.value or (len(names) == 1 and _are_alike(table, columns)) else []
    panels = [
        _panel(table, each, chosen, members, shades, names, view.log)
        for each in shared or [[name] for name in columns]
    ]
    records = set(table["record"].tolist()) if "record" in table else set()
    title = printable(str(records.pop())) if len(records) == 1 else ""
    doubts = {word for name in columns for word in _status(table, name)[_doubtful(table, name)]}
    doubt = printable(doubts.pop()) if len(doubts) == 1 else "status not ok"
    return Picture(title, chosen.scale, panels, doubt)


def _members(table: Table, chosen: Roles) -> list[Array]:
    """The rows of each line, from left to right. Records of one name each get their own."""
    lines, _ = row_groups([table[key] for key in chosen.keys], table.height)
    order = np.lexsort((chosen.x, lines))
    repeats = (np.diff(lines[order]) == 0) & (np.diff(chosen.x[order]) == 0)
    if repeats.any() and table.axis != ("time",):
        places = np.arange(table.height)
        copies = places - np.maximum.accumulate(np.where(np.r_[False, repeats], 0, places))
        lines[order] = row_groups([lines[order], copies], table.height)[0]
        order = np.lexsort((chosen.x, lines))
    members = np.split(order, np.flatnonzero(np.diff(lines[order])) + 1)
    if len(members) > _MOST_LINES:
        note(f"only {_MOST_LINES} of {len(members):,} lines are drawn; use --mean or --pool")
    return members[:: -(-len(members) // _MOST_LINES)]


def _panel(
    table: Table,
    columns: list[str],
    chosen: Roles,
    members: list[Array],
    shades: Array,
    names: list[str],
    log: Log | None,
) -> Panel:
    values = np.concatenate([table[name] for name in columns])
    is_log = _is_log(values, set(columns) <= table.log, log, "y")
    if hidden := np.count_nonzero(values <= 0) * is_log:
        note(
            f"{hidden:,} values of {', '.join(columns)} are not positive, and are off the log scale"
        )
    lines: list[Line] = []
    numbers: dict[tuple[int, str], int] = {}
    for column in columns:
        for rows, line in _lines(table, column, chosen, members, is_log):
            key = int(shades[rows[0]]), column
            words = [names[key[0]], printable(column) * (len(columns) > 1)]
            name = "" if key in numbers else ", ".join(filter(None, words))
            pair = (key[0], columns.index(column)) if min(len(names), len(columns)) > 1 else None
            shade = numbers.setdefault(key, len(numbers))
            lines.append(replace(line, name=name, shade=shade, pair=pair))
    if not lines:
        raise DataError("there is nothing to draw on a log scale; use `entcli plot --log none`")
    units = {table.units.get(name) for name in columns}
    title = ", ".join(title_of(table, name) for name in columns)
    if len(columns) > 1 and len(units) == 1 and None not in units:
        title = printable(f"{', '.join(columns)} ({units.pop()})")
    graded = len(columns) == 1 and all(
        name.count("=") == 1 and name[-1].isdigit() for name in names
    )
    strips = chosen.is_track and len(numbers) == len(lines) > _MOST_TRACKS
    return Panel(Scale(title, is_log), lines, graded, strips)


def _lines(
    table: Table, name: str, chosen: Roles, members: list[Array], is_log: bool
) -> Iterator[tuple[Array, Line]]:
    drawable = np.isfinite(table[name]) & (table[name] > 0 if is_log else True)
    on_scale = np.isfinite(chosen.x) & (chosen.x > 0 if chosen.scale.is_log else True)
    # A row that only another estimator has is no gap in this one's line.
    on_scale &= _status(table, name) != "not measured"
    y, doubtful = np.where(drawable, table[name], np.nan), _doubtful(table, name)
    for every in members:
        rows = every[on_scale[every]]
        if drawable[rows].any():
            rows = _thinned(rows, chosen.x, y, chosen.scale.is_log)
            spread = _band(table, name, f"{name}_sd", 1, rows)
            null = _band(table, f"{name}_null_mean", f"{name}_null_sd", NULL_DEVIATIONS, rows)
            yield rows, Line("", 0, chosen.x[rows], y[rows], doubtful[rows], spread, null)


def _thinned(rows: Array, x: Array, y: Array, is_log: bool) -> Array:
    """In each narrow stretch, the lowest row and the highest, which draw the same outline."""
    if len(rows) <= MOST_POINTS:
        return rows
    places = np.log(x[rows]) if is_log else x[rows]
    edges = np.linspace(places[0], places[-1], MOST_POINTS // 2)[1:-1]
    kept = [rows[:1], rows[-1:]]
    for own in np.split(rows, np.unique(places.searchsorted(edges))):
        if len(own):
            kept.append(own[[np.fmin(y[own], np.inf).argmin(), np.fmax(y[own], -np.inf).argmax()]])
    return rows[np.isin(rows, np.concatenate(kept))]


def _band(table: Table, middle: str, deviation: str, width: int, rows: Array) -> Band | None:
    if deviation not in table or not np.isfinite(table[middle][rows]).any():
        return None
    centre, reach = table[middle][rows], width * np.nan_to_num(table[deviation][rows])
    return Band(centre - reach, centre, centre + reach)


def status_name(table: Table, name: str) -> str | None:
    """The status of the estimator that gave this column: its own, or else the first to follow."""
    titles = list(table)
    following = (each for each in titles[titles.index(name) :] if each.endswith("status"))
    return f"{name} status" if f"{name} status" in table else next(following, None)


def _status(table: Table, name: str) -> Array:
    own = status_name(table, name)
    return table[own] if own else np.broadcast_to(np.array("ok", object), table.height)


def _doubtful(table: Table, name: str) -> Array:
    """A status such as `h_weak negative` casts no doubt on another column."""
    doubtful = (_status(table, name) != "ok") & np.isfinite(table[name])
    words = _status(table, name)[doubtful].tolist()
    is_own = {
        word: bool(word) and word.split()[0] not in table.keys() - {name} for word in set(words)
    }
    doubtful[doubtful] = list(map(is_own.get, words))
    return doubtful


def _is_log(values: Array, declared: bool, chosen: Log | None, letter: str) -> bool:
    """A declared log scale is used where it hides little and spans a decade."""
    if chosen:
        return letter in chosen
    positive = values[values > 0]
    shows_most = 4 * len(positive) >= 3 * np.count_nonzero(np.isfinite(values)) > 0
    return bool(declared and shows_most and positive.max() > 10 * positive.min())


def _are_alike(table: Table, columns: list[str]) -> bool:
    """Whether they have one unit, and none would be flattened by the others."""
    if len({table.units.get(name, name) for name in columns}) > 1:
        return False
    values = [table[name][np.isfinite(table[name])] for name in columns]
    return table.height == 1 or np.ptp(np.concatenate(values)) <= 8 * min(map(np.ptp, values))
