"""How a table of numbers is written: its separator, its decimal mark and where it starts.

`csv.Sniffer` knows nothing of numbers, and takes a decimal comma for a separator.
"""

from collections import Counter
from dataclasses import dataclass

from entcli import DataError
from entcli_plugins.readers.tables.cells import (
    MISSING,
    find_words,
    is_comment,
    is_number,
    split_rows,
)
from entcli_plugins.readers.tables.headings import find_first_row
from entcli_plugins.readers.tables.separators import detect_decimal_mark, detect_separator


@dataclass(frozen=True)
class Dialect:
    """`first_row` is the index of the first line of values; `header` is None if there is none."""

    separator: str
    decimal: str
    header: list[str] | None
    first_row: int
    width: int

    def number(self, cell: str) -> float:
        """The value of a cell, NaN if it is missing. Raises ValueError if it is neither."""
        cell = cell.strip()
        if cell.lower() in MISSING:
            return float("nan")
        if not is_number(cell) or ("," if self.decimal == "." else ".") in cell:
            raise ValueError(cell)
        return float(cell.replace(",", ".").replace("−", "-"))


def sniff(lines: list[str], decimal: str | None = None) -> Dialect:
    """The dialect of a table, from its first lines."""
    content = {
        index: line for index, line in enumerate(lines) if line.strip() and not is_comment(line)
    }
    separator = detect_separator(list(content.values()), decimal)
    rows = {
        index: cells
        for index, cells in zip(content, split_rows(content.values(), separator), strict=True)
        if any(cell.strip() for cell in cells) or '""' in content[index]
    }
    widths = Counter(len(cells) for cells in rows.values() if any(map(is_number, cells)))
    if not widths:
        raise DataError("it holds no numbers; read it with `text`, `fasta` or `symbols`")
    width = max(widths, key=lambda each: (widths[each], each))
    top = next(iter(rows.values()))
    if len(top) > width and len(top) in widths and find_words(top) == top:
        width = len(top)
    first_row, header = find_first_row(rows, width)
    if header is None and first_row:
        header = _find_commented_header(lines[first_row - 1], separator, width)
    cells = [cell.strip() for index, row in rows.items() if index >= first_row for cell in row]
    return Dialect(separator, decimal or detect_decimal_mark(cells), header, first_row, width)


def _find_commented_header(line: str, separator: str, width: int) -> list[str] | None:
    """numpy and gnuplot write the header as a comment."""
    names = next(split_rows([line.lstrip("#%/ ")], separator))
    is_header = is_comment(line) and len(find_words(names)) == len(names) == width > 1
    return list(map(str.strip, names)) if is_header else None
