"""From the text of a table to typed columns."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from entcli import Input, can_use_polars
from entcli_plugins.readers.tables.cells import is_comment, starts_as_list
from entcli_plugins.readers.tables.columns import Cells, WrittenColumn
from entcli_plugins.readers.tables.frame import Column, Facts, Frame
from entcli_plugins.readers.tables.marks import find_declared_marks
from entcli_plugins.readers.tables.text.careful import read_carefully
from entcli_plugins.readers.tables.text.devices import read_preamble
from entcli_plugins.readers.tables.text.layout import Hints, Layout, decide_layout

# Below this many bytes, importing polars takes longer than reading without it.
_LARGE = 1 << 22
# The same for a later part of a table, where the import pays off over the parts to come.
_LARGE_PART = 1 << 18
_SAMPLE = 1 << 16
_ENOUGH_LINES = 20
_FEWEST_LINES = 5
_HOLDS_ROWS = r'\A"[\n\t,;|]|\n(.*[\t,;|])?[-+]?\d[\d.,]*([\t,;|\n]|\Z)'
_LONGEST_CELL = 10_000
_OPEN_CELL = rf""""(?<![^\n\t,;|]")(?:[^"]|""){{0,{_LONGEST_CELL}}}+"""
_QUOTED_CELL = rf"""{_OPEN_CELL}"(?![^\n\t,;|])"""


def read_text_file(file: Input, encoding: str | None, hints: Hints) -> Frame:
    """A large plain file goes straight to the fast engine, without being decoded."""
    source = _get_path_or_bytes(file)
    size = source.stat().st_size if isinstance(source, Path) else len(source)
    if size <= _LARGE or encoding or not _is_plain(file, hints.skip):
        return read_text(file.name, decode_rows(file, encoding), hints)
    layout, facts = _study(file.lines, hints)
    found = _try_fast(source, layout) or read_carefully(decode_rows(file, None), layout)
    return _build_frame(file.name, layout, facts, *found)


def read_text(name: str, text: str, hints: Hints) -> Frame:
    """`text` has one row to a line."""
    if starts_as_list(text):
        from entcli_plugins.readers.tables.text.brackets import remove_brackets

        text = remove_brackets(text) or text
    layout, facts = study_text(text, hints)
    if _is_one_row(text, layout):
        cells = [cell for (cell,) in filter(None, layout.sample)]
        row = cells if cells[-1].strip() else cells[:-1]
        lines = [layout.first_row + 1] * len(row)
        return _build_frame(name, layout._replace(sample=[()]), facts, lines, [Cells(lambda: row)])
    return read_rows(name, text, layout, facts)


def study_text(text: str, hints: Hints) -> tuple[Layout, Facts]:
    return _study(_take_first_lines(text, hints.skip), hints)


def read_rows(name: str, text: str, layout: Layout, facts: Facts) -> Frame:
    """The table in a text whose layout is known."""
    is_large = len(text) > (_LARGE_PART if layout.omitted else _LARGE)
    found = _try_fast(text.encode(), layout) if is_large else None
    return _build_frame(name, layout, facts, *(found or read_carefully(text, layout)))


def _study(lines: list[str], hints: Hints) -> tuple[Layout, Facts]:
    hints, facts = read_preamble(lines, hints)
    layout = decide_layout(lines, hints)
    marks, outer_marks = find_declared_marks(lines[: layout.first_row])
    marks, outer_marks = facts.marks + marks, facts.outer_marks + outer_marks
    return layout, facts._replace(marks=marks, outer_marks=outer_marks)


def _try_fast(source: Path | bytes, layout: Layout) -> tuple[Sequence[int], list[Cells]] | None:
    if not can_use_polars():
        return None
    from entcli_plugins.readers.tables.text.fast import read_fast

    return read_fast(source, layout)


def _build_frame(
    name: str, layout: Layout, facts: Facts, lines: Sequence[int], cells: list[Cells]
) -> Frame:
    # A column that knew its own frame would make a cycle, and outlive its use.
    frame = Frame(name, [], lines, "line", facts)
    described = zip_longest(cells, layout.sample, *layout.heading)
    columns: list[Column] = [
        WrittenColumn(title or "", unit or "", sample or (), own, layout.notation, frame.locate)
        for own, sample, title, unit in described
        if own
    ]
    return frame._replace(columns=columns)


def _is_plain(file: Input, skip: int) -> bool:
    """Whether its head is ASCII with a row to a line, and has enough rows to show the layout."""
    head = file.head
    if not head.isascii() or b"\0" in head or head[:-1].count(b"\r") > head.count(b"\r\n"):
        return False
    if len(file.lines) < skip + _ENOUGH_LINES or starts_as_list(head[:200].decode()):
        return False
    return b'"' not in head or not any(line.count('"') % 2 for line in file.lines)


def _get_path_or_bytes(file: Input) -> Path | bytes:
    """Its bytes or, if it is not compressed, its path, which polars can map instead of copying."""
    if file.path:
        with file.path.open("rb") as stream:
            if stream.read(len(file.head)) == file.head:
                # polars would take ~ for the home folder, and file: for a URL.
                return file.path.absolute()
    return file.read()


def decode_rows(file: Input, encoding: str | None) -> str:
    """Its text, with one row on each line."""
    # Loading the detector of encodings takes longer than reading a small table.
    is_ascii = file.read().isascii() and b"\0" not in file.head
    text = file.text(encoding or ("ascii" if is_ascii else None))
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    # A spreadsheet's cell may have line breaks, and they are not ends of rows.
    return re.sub(_QUOTED_CELL, _join_lines, text) if '"' in text else text


def ends_within_cell(lines: bytes) -> bool:
    """Whether the last line break may lie inside a quoted cell, whose row is still to be ended."""
    cell = re.search(rf"{_OPEN_CELL}\Z", lines[-_LONGEST_CELL:].decode("latin-1"))
    return cell is not None and not re.search(_HOLDS_ROWS, cell[0])


def _join_lines(cell: re.Match[str]) -> str:
    """Quotes that are ditto marks, or stray, would otherwise swallow the rows between them."""
    if "\n" not in cell[0] or re.search(_HOLDS_ROWS, cell[0]):
        return cell[0]
    return cell[0].replace("\n", " ")


def _take_first_lines(text: str, skip: int) -> list[str]:
    """Enough to show the layout, however many are skipped and however wide they are."""
    *lines, rest = text.split("\n", skip + _FEWEST_LINES)
    cut = rest.find("\n", _SAMPLE)
    return lines + rest[: cut if cut > 0 else None].split("\n")


def _is_one_row(text: str, layout: Layout) -> bool:
    """Whether the series runs along a line rather than down a column."""
    if len(layout.sample[0]) > 1 or layout.heading.names or layout.hints.ragged:
        return False
    lines = text.split("\n")[layout.first_row + 1 :]
    return all(is_comment(line) or not line.strip() for line in lines)
