"""The careful engine: it reads any table, and names the line that it cannot read.

It need not wait for polars to load, so it is also the quicker one for a small file.
"""

import re
from collections.abc import Sequence
from functools import cache, partial
from itertools import chain, repeat

import numpy as np

from entcli import Array, DataError, note
from entcli_plugins.readers.tables.cells import WHITE_SPACE, is_comment, split_rows
from entcli_plugins.readers.tables.columns import Cells
from entcli_plugins.readers.tables.text.layout import Layout


def read_carefully(text: str, layout: Layout) -> tuple[Sequence[int], list[Cells]]:
    """The line of each row, and each column's cells."""
    numbers, lines = _find_rows(text, layout)
    split = cache(partial(_split_cells, numbers, lines, layout))
    matrix = _parse_plain_numbers(lines, layout)
    width = split()[1] if matrix is None else layout.width

    def take(column: int) -> Cells:
        parsed = None if matrix is None else matrix[:, column].copy
        return Cells(lambda: split()[0][column::width], parsed)

    return numbers, list(map(take, range(width)))


def _parse_plain_numbers(lines: list[str], layout: Layout) -> Array | None:
    """If there is nothing else, numpy spares making a string of each cell."""
    if layout.width == 1 or layout.notation.decimal == "," or not any(map(str.strip, lines)):
        return None
    delimiter = None if layout.separator == WHITE_SPACE else layout.separator
    try:
        matrix = np.loadtxt(lines, delimiter=delimiter, comments=None, ndmin=2)
    except ValueError:
        return None
    return matrix if matrix.shape == (len(lines), layout.width) else None


def _find_rows(text: str, layout: Layout) -> tuple[Sequence[int], list[str]]:
    """The lines of values, and their numbers."""
    first, pattern = layout.first_row, layout.hints.row_pattern
    lines = text.rstrip().split("\n")[first:]
    padding = f" \t{layout.separator}"
    body = text.split("\n", first)[-1]
    may_have_comments = "#" in body or "%" in body or "//" in body
    if not (pattern or may_have_comments) and all(map(str.strip, lines, repeat(padding))):
        return range(layout.first_line, layout.first_line + len(lines)), lines
    rows = {
        number: line
        for number, line in enumerate(lines, layout.first_line)
        if not is_comment(line) and (not pattern or re.match(pattern, line))
    }
    empty = [number for number, line in rows.items() if not line.strip(padding)]
    for number in _choose_skipped(empty, rows, layout):
        del rows[number]
    return list(rows), list(rows.values())


def _choose_skipped(empty: list[int], rows: dict[int, str], layout: Layout) -> list[int]:
    rule = layout.hints.empty_rows
    if rule or not empty:
        return empty if rule == "skip" else []
    last = max(rows.keys() - empty, default=0)
    inner = [number for number in empty if number < last]
    double_spaced = len(inner) >= len(rows) - len(empty) - 1 > 1
    if inner and not double_spaced:
        if layout.width == 1:
            raise DataError(
                f"line {inner[0]} is empty, which may be a missing value or just spacing; "
                "say which with `numbers --empty-rows gap` or `numbers --empty-rows skip`"
            )
        note(f"empty rows are left out, from line {inner[0]}; --empty-rows gap keeps them")
    return empty


def _split_cells(numbers: Sequence[int], lines: list[str], layout: Layout) -> tuple[list[str], int]:
    """The cells of all rows, one after another, and how many make a row."""
    separator, width = layout.separator, layout.width
    joined = separator.join(lines)
    if '"' not in joined:
        if separator == WHITE_SPACE:
            if set(map(len, map(str.split, lines))) == {width}:
                return joined.split(), width
        elif width == 1 and joined.count(separator) < len(lines):
            return lines, width
        elif set(map(str.count, lines, repeat(separator))) == {width - 1}:
            return joined.split(separator), width
    rows = list(split_rows(lines, separator))
    if layout.hints.ragged:
        width = max([width, *map(len, rows)])
    for number, row in zip(numbers, rows, strict=True):
        if len(row) != width:
            _check_length(row, width, number, layout)
            row[:] = (row + [""] * width)[:width]
    return list(chain.from_iterable(rows)), width


def _check_length(row: list[str], width: int, number: int, layout: Layout) -> None:
    # With blanks for separators, nothing tells which cell of a short row is missing.
    is_unclear = 0 < len(row) < width and layout.separator == WHITE_SPACE
    # Some rows end in a comment, or in a star for a provisional value.
    surplus = " ".join(row[width:]).strip()
    if (is_unclear and not layout.hints.ragged) or (surplus.strip("*") and not is_comment(surplus)):
        advice = (
            ", or type `numbers --rows` if each line is a series, or `numbers --flatten` if all "
            "are one"
        )
        raise DataError(
            f"line {number} has {len(row)} cells, where others have {width}; "
            f"correct it{'' if layout.heading.names else advice}"
        )
