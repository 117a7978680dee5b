"""The columns of a table of numbers."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, zip_longest

import numpy as np

from entcli import Array, DataError, Input, note
from entcli_plugins.readers.tables.cells import (
    WHITE_SPACE,
    EmptyRows,
    is_comment,
    is_meant_as_number,
    is_missing,
    split_rows,
)
from entcli_plugins.readers.tables.dialect import Dialect, sniff
from entcli_plugins.readers.tables.regular import get_path_or_bytes, is_plain, read_regular_columns

_SAMPLE = 1 << 16
_ENOUGH_LINES = 20
_FEWEST_LINES = 5
_HOLDS_ROWS = re.compile(r'\A"[\n\t,;|]|\n(.*[\t,;|])?[-+]?\d[\d.,]*([\t,;|\n]|\Z)')
_QUOTED_CELL = re.compile(r""""(?<![^\n\t,;|]")(?:[^"]|""){0,10000}+"(?![^\n\t,;|])""")


@dataclass(frozen=True)
class Sheet:
    """A table whose cells have yet to be read. `sample` holds its first rows of values.

    `decoded` is its text, unless the file is plain enough to be read without that.
    """

    file: Input
    decoded: str | None
    dialect: Dialect
    sample: list[list[str]]

    @classmethod
    def of(cls, file: Input, encoding: str | None, decimal: str | None) -> "Sheet":
        lines, text = file.lines, None
        # Very wide rows need more than the head.
        if encoding or len(lines) < _ENOUGH_LINES or not is_plain(file):
            text = _decode(file, encoding)
            cut = text.find("\n", _SAMPLE)
            lines = text[: cut if cut > 0 else None].split("\n")
            if cut > 0 and len(lines) < _FEWEST_LINES:
                lines = text.split("\n", _FEWEST_LINES)[:_FEWEST_LINES]
        dialect = sniff(lines, decimal)
        values = [
            line for line in lines[dialect.first_row :] if line.strip() and not is_comment(line)
        ]
        return cls(file, text, dialect, list(split_rows(values, dialect.separator)))

    @cached_property
    def text(self) -> str:
        return self.decoded or _decode(self.file, None)

    @cached_property
    def _examples(self) -> list[list[str]]:
        columns = zip_longest(*self.sample, fillvalue="")
        return [list(filterfalse(is_missing, map(str.strip, cells))) for cells in columns]

    def examples(self, column: int) -> list[str]:
        return self._examples[column] if column < len(self._examples) else []

    def is_numeric(self, column: int) -> bool:
        """Whether it holds numbers, perhaps with mistakes, rather than labels or dates."""
        examples = self.examples(column)
        return 2 * sum(map(is_meant_as_number, examples)) >= len(examples)

    def example_numbers(self, column: int) -> Array:
        numbers = []
        for cell in self.examples(column):
            with suppress(ValueError):
                numbers.append(self.dialect.number(cell))
        return np.array(numbers)

    def is_one_row(self) -> bool:
        """Whether the series runs along a line rather than down a column."""
        if len(self.sample) > 1 or self.dialect.header:
            return False
        lines = self.text.split("\n")[self.dialect.first_row + 1 :]
        return all(is_comment(line) or not line.strip() for line in lines)

    def row(self) -> Array:
        cells = self.sample[0] if self.sample[0][-1].strip() else self.sample[0][:-1]
        return self._numbers(cells, [self.dialect.first_row + 1] * len(cells))

    def read(
        self, numeric: list[int], textual: list[int], empty_rows: EmptyRows | None
    ) -> list[Array]:
        """Some columns as float64, and then others as they are written."""
        source = get_path_or_bytes(self.file) if self.decoded is None else self.decoded.encode()
        if columns := read_regular_columns(source, self.dialect, numeric, textual):
            return columns
        line_numbers, rows = self._rows(empty_rows)
        return [
            self._numbers([row[column] for row in rows], line_numbers) for column in numeric
        ] + [np.array([row[column].strip() for row in rows], object) for column in textual]

    def _rows(self, empty_rows: EmptyRows | None) -> tuple[list[int], list[list[str]]]:
        """The rows of values, all of full width, and the number of each one's line."""
        first, width = self.dialect.first_row, self.dialect.width
        lines = dict(enumerate(self.text.rstrip().split("\n")[first:], first + 1))
        if re.search("[#%]|//", self.text):
            lines = {number: line for number, line in lines.items() if not is_comment(line)}
        padding = f" \t{self.dialect.separator}"
        empty = [number for number, line in lines.items() if not line.strip(padding)]
        for number in self._choose_skipped(empty, lines, empty_rows):
            del lines[number]
        rows = list(split_rows(lines.values(), self.dialect.separator))
        for number, row in zip(lines, rows, strict=True):
            if len(row) != width:
                row[:] = self._fit_row(row, number)
        return list(lines), rows

    def _choose_skipped(
        self, empty: list[int], lines: dict[int, str], rule: EmptyRows | None
    ) -> list[int]:
        if rule or not empty:
            return empty if rule == "skip" else []
        last = max(lines.keys() - empty, default=0)
        inner = [number for number in empty if number < last]
        double_spaced = len(inner) >= len(lines) - len(empty) - 1 > 1
        if inner and not double_spaced:
            if self.dialect.width == 1:
                raise DataError(
                    f"line {inner[0]} is empty, which may be a missing value or mere spacing; "
                    "say which with `numbers --empty-rows gap` or `numbers --empty-rows skip`"
                )
            note(f"empty rows are left out, from line {inner[0]}; --empty-rows gap keeps them")
        return empty

    def _fit_row(self, row: list[str], number: int) -> list[str]:
        width = self.dialect.width
        # With blanks for separators, nothing tells which cell of a short row is missing.
        if any(map(str.strip, row[width:])) or (row and self.dialect.separator == WHITE_SPACE):
            raise DataError(
                f"line {number} has {len(row)} cells, where others have {width}; mend it"
            )
        return (row + [""] * width)[:width]

    def _numbers(self, cells: list[str], line_numbers: list[int]) -> Array:
        if self.dialect.decimal == "." and "_" not in "".join(cells):
            with suppress(ValueError):
                if not np.isinf(values := np.array(list(map(float, cells)))).any():
                    return values
        values = np.empty(len(cells))
        for index, cell in enumerate(cells):
            try:
                values[index] = self.dialect.number(cell)
            except ValueError:
                values[index] = np.inf
            if math.isinf(values[index]):
                raise DataError(
                    f"line {line_numbers[index]}: {cell.strip()[:40]!r} is not a finite number; "
                    "mend it, or write NA for a gap"
                )
        return values


def _decode(file: Input, encoding: str | None) -> str:
    text = file.text(encoding)
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    # A spreadsheet's cell may have line breaks, and they are not ends of rows.
    return _QUOTED_CELL.sub(_join_lines, text) if '"' in text else text


def _join_lines(cell: re.Match[str]) -> str:
    """Quotes that are ditto marks, or stray, would otherwise swallow the rows between them."""
    return cell[0] if _HOLDS_ROWS.search(cell[0]) else cell[0].replace("\n", " ")
