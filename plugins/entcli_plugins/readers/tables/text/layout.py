"""How a table is written, decided once from its first lines, for whichever engine reads it.

`csv.Sniffer` knows nothing of numbers, and takes a decimal comma for a separator.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice, takewhile, zip_longest
from typing import NamedTuple

from entcli import DataError
from entcli_plugins.readers.tables.cells import (
    WHITE_SPACE,
    EmptyRows,
    find_words,
    is_comment,
    is_meant_as_number,
    is_table,
    split_rows,
)
from entcli_plugins.readers.tables.notation import Notation
from entcli_plugins.readers.tables.text.headings import Heading, find_first_row, find_heading
from entcli_plugins.readers.tables.text.separators import detect_separator

_MOST_LINES = 500


class Hints(NamedTuple):
    """What is known before the lines are looked at, from the user or from the kind of file.

    No values are taken from the first `skip` lines, nor from one that fails `row_pattern`.
    Rows may differ in length if it is `ragged`.
    """

    separator: str | None = None
    decimal: str | None = None
    missing: Sequence[str] = ()
    empty_rows: EmptyRows | None = None
    skip: int = 0
    ragged: bool = False
    heading: Heading | None = None
    row_pattern: str | None = None


class Layout(NamedTuple):
    """`first_row` is the index of the first line of values. `sample` has each column's first.

    So many rows at the top have been `omitted` from the text, and still count in line numbers.
    """

    separator: str
    is_quoted: bool
    notation: Notation
    heading: Heading
    first_row: int
    sample: list[tuple[str, ...]]
    hints: Hints
    omitted: int = 0

    @property
    def first_line(self) -> int:
        """The number of the first line of values, as the user would count."""
        return self.first_row + self.omitted + 1

    @property
    def width(self) -> int:
        return len(self.sample)


def decide_layout(lines: list[str], hints: Hints) -> Layout:
    kept = _take_content(lines, hints.skip, len(lines))
    skipped = _take_content(lines, 0, hints.skip)
    # A header shows what a comma is, even if it is among the lines that are skipped.
    worded = [line for line in skipped.values() if line[0].isalpha() and not hints.heading]
    separator = hints.separator or detect_separator([*worded[-1:], *kept.values()], hints.decimal)
    content = skipped | kept
    rows = {
        index: cells
        for index, cells in zip(content, split_rows(content.values(), separator), strict=True)
        if any(map(str.strip, cells)) or '""' in content[index]
    }
    table = {index: cells for index, cells in rows.items() if index >= hints.skip}
    if hints.missing:
        table = {index: _hide_marks(cells, hints.missing) for index, cells in table.items()}
    width = _count_columns(list(table.values()), hints)
    first_row = min(table) if hints.heading else find_first_row(table, width)
    # The lines that are skipped may hold the header, but also rows of values.
    above = [
        cells
        for index, cells in rows.items()
        if index < first_row and (index >= hints.skip or 2 * len(find_words(cells)) > len(cells))
    ]
    if separator != WHITE_SPACE and width > 1 and len(above) == 1:
        width = _widen_to_header(above[0], width)
    values = [cells for index, cells in rows.items() if index >= first_row]
    if not any(cells[-1].strip() for cells in values):
        # The rows end in a separator, which the header may lack.
        above = [[*cells, ""] if len(cells) == width - 1 else cells for cells in above]
    heading = hints.heading or find_heading(above, width)
    if not heading.names and not hints.heading:
        heading = _find_commented_heading(lines[:first_row], separator, width)
    sample = list(islice(chain(zip_longest(*values, fillvalue=""), [()] * width), width))
    notation = Notation.detect(chain.from_iterable(sample), hints.decimal, hints.missing)
    is_quoted = any('"' in line for index, line in kept.items() if index >= first_row)
    return Layout(separator, is_quoted, notation, heading, first_row, sample, hints)


def _take_content(lines: list[str], start: int, stop: int) -> dict[int, str]:
    """The first lines in this span that are neither empty nor comments, by their index."""
    numbered = enumerate(lines[start:stop], start)
    filled = ((index, line) for index, line in numbered if line.strip() and not is_comment(line))
    first = dict(islice(filled, _MOST_LINES))
    # A heading may be longer than that, and the rows of values must outnumber its lines.
    has_rows = is_table(list(first.values())[_MOST_LINES // 4 :: 20])
    return first if has_rows else first | dict(filled)


def _hide_marks(cells: list[str], marks: Sequence[str]) -> list[str]:
    return ["NA" if cell.strip() in marks and find_words([cell]) else cell for cell in cells]


def _count_columns(rows: list[list[str]], hints: Hints) -> int:
    widths = Counter(len(cells) for cells in rows if any(map(is_meant_as_number, cells)))
    if not widths and hints.skip:
        raise DataError(f"it holds no numbers below line {hints.skip}; check the file")
    if not widths:
        raise DataError("it holds no numbers; read it with `text`, `fasta` or `symbols`")
    usual = max(widths, key=lambda each: (widths[each], each))
    # Columns of unequal length leave most rows short, but the header still has every name.
    top = rows[0]
    return len(top) if len(top) > usual and len(top) in widths and _is_names(top) else usual


def _widen_to_header(header: list[str], width: int) -> int:
    """Rows may all stop short of the last columns, such as one for events."""
    return len(header) if _is_names(header) and len(find_words(header)) > width else width


def _is_names(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    return find_words(filled) == filled


def _find_commented_heading(above: list[str], separator: str, width: int) -> Heading:
    """numpy and gnuplot write the header as a comment, and a second one may hold the units."""
    comments = [*takewhile(is_comment, above[:-3:-1])]
    rows = split_rows((line.lstrip("#%/ ") for line in comments), separator)
    fitting = takewhile(lambda cells: len(find_words(cells)) == len(cells) == width > 1, rows)
    return find_heading(list(fitting)[::-1], width)
