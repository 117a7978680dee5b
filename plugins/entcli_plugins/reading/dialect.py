"""How a table of numbers is written: its separator, its decimal mark and where it starts.

`csv.Sniffer` knows nothing of numbers, and takes a decimal comma for a separator.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from entcli import DataError

# A spreadsheet's error value starts with # too, and its row must not vanish.
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?]|#+[\t;,])|%|//)")
MISSING = frozenset(
    ["", "na", "nan", "n/a", "#n/a", "null", "none", "-", "--", "---", "?", ".", "<na>", "-nan"]
)
WHITE_SPACE = " "
# Each cell of a sample is asked about several times.
_CELLS_OF_A_SAMPLE = 1 << 14
_SEPARATORS = ("\t", ";", "|", ",", WHITE_SPACE)
_NUMBER = re.compile(r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+−]?\d+)?", re.ASCII)
_COMMA_PAIR = re.compile(r"([-+−]?\d+)(?:,(\d+(?:[eE][-+]?\d+)?))?")
_DAMAGED = re.compile(r"\s*[-+]?([\d.,]+[^\s\d]?[\d.,]*|inf|#[A-Z/0]+[!?])\s*", re.IGNORECASE)
# Numbers written in a way that we do not read: with their thousands parted, or with a unit.
_NUMBER_LIKE = re.compile(
    r"[-+]?\d{1,3}([., '\xa0\u202f]\d{3})+([.,]\d+)?|[-+]?\d+([.,]\d+)? \D{1,4}"
)
_SPACED_THOUSANDS = re.compile(r"\d{1,3}\s\d{3},\d+")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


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


@lru_cache(_CELLS_OF_A_SAMPLE)
def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def is_meant_as_number(cell: str) -> bool:
    return is_number(cell) or bool(_NUMBER_LIKE.fullmatch(cell.strip()))


@lru_cache(_CELLS_OF_A_SAMPLE)
def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def is_table(lines: list[str]) -> bool:
    """Whether most lines, past those that may be a heading, are rows with numbers."""
    lines = [line[:1000].strip() for line in lines if line.strip() and not is_comment(line)][:200]
    lines = lines[len(lines) // 4 :]
    return 2 * sum(map(_is_row, lines)) >= len(lines) > 0


def _is_row(line: str) -> bool:
    cells = [cell.strip('" ') for cell in re.split("[\t;|,]", line)]
    # Numbered verses have a number too, but many more words than cells.
    if any(map(is_number, cells)) and len(line.split()) <= 3 * len(cells):
        return True
    words = line.split()
    return 2 * sum(is_number(word) or is_missing(word) for word in words) >= len(words)


def split_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """The cells of each line."""
    for line in lines:
        if '"' not in line:
            yield line.split(None if separator == WHITE_SPACE else separator)
            continue
        try:
            yield next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            yield [line]


def sniff(lines: list[str], decimal: str | None = None) -> Dialect:
    """The dialect of a table, from its first lines."""
    content = {
        index: line for index, line in enumerate(lines) if line.strip() and not is_comment(line)
    }
    separator = _separator(list(content.values()), decimal)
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
    if len(top) > width and len(top) in widths and _words(top) == top:
        width = len(top)
    first_row, header = _start(rows, width)
    if header is None and first_row and is_comment(lines[first_row - 1]):
        # numpy and gnuplot write the header as a comment.
        names = next(split_rows([lines[first_row - 1].lstrip("#%/ ")], separator))
        header = (
            list(map(str.strip, names)) if len(_words(names)) == len(names) == width > 1 else None
        )
    cells = [cell.strip() for index, row in rows.items() if index >= first_row for cell in row]
    return Dialect(separator, decimal or _decimal(cells), header, first_row, width)


def _separator(lines: list[str], decimal: str | None) -> str:
    """The first candidate that most lines with numbers have."""
    numeric = [line for line in lines[-200:] if re.search(r"\d", line)]
    if numeric and all(_SPACED_THOUSANDS.fullmatch(line.strip()) for line in numeric):
        raise DataError(f"in {numeric[0]!r} the blank could part thousands or columns; remove it")
    for separator in _SEPARATORS:
        rows = list(split_rows(numeric, separator))
        split = sum(len(cells) > 1 and any(map(is_number, cells)) for cells in rows)
        # Columns of unequal length leave most rows short, but the header still has every name.
        is_usual = 2 * split > len(rows) or (
            separator != WHITE_SPACE and split and _is_header(lines[0], separator)
        )
        if is_usual and (separator != "," or _commas_separate(lines, decimal)):
            return separator
    # One column: any separator that it lacks will do, and a title may have blanks.
    return ";"


def _is_header(line: str, separator: str) -> bool:
    names = line.split(separator)
    return len(names) > 1 and all(name[:1].isalpha() for name in names)


def _commas_separate(lines: list[str], decimal: str | None) -> bool:
    if decimal:
        return decimal == "." or any('"' in line for line in lines[-200:])
    words = [line.split() for line in lines]
    first = next((i for i, each in enumerate(words) if all(map(_COMMA_PAIR.fullmatch, each))), None)
    if first is None:
        return True
    values = [word for each in words[first:] for word in each if not is_missing(word)]
    pairs = [match for match in map(_COMMA_PAIR.fullmatch, values) if match]
    if len(pairs) < 0.9 * len(values):
        return True
    if first:
        # A header settles it: one name, or two.
        header = lines[first - 1]
        return "," in header and not (", " in header and _has_fractions(pairs))
    if len(words[0]) > 1 or _has_fractions(pairs):
        return False
    raise DataError(
        f"in {lines[0].strip()!r} the comma could be a decimal mark or a separator; "
        "say which with `numbers --decimal ,` or `numbers --decimal .`"
    )


def _has_fractions(pairs: list[re.Match[str]]) -> bool:
    """Whether lines such as 0,812 cannot well be two columns of whole numbers."""
    if any(pair[2] is None or pair[1] == "-0" or re.match(r"0\d", pair[2]) for pair in pairs):
        return True
    wholes = Counter(pair[1] for pair in pairs)
    return 2 * wholes["0"] > len(pairs) and any(len(pair[2]) > 1 for pair in pairs)


def _start(rows: dict[int, list[str]], width: int) -> tuple[int, list[str] | None]:
    """The first row of values and the header above it. Anything further up is a title."""
    full = [cells for cells in rows.values() if len(cells) == width]
    numeric = [
        column
        for column in range(width)
        if 2 * sum(is_meant_as_number(cells[column]) or is_missing(cells[column]) for cells in full)
        >= len(full)
    ]
    indices, lines = list(rows), list(rows.values())
    own = [[cells[column] for column in numeric if column < len(cells)] for cells in lines]
    is_heading = list(map(_is_heading, lines, own))
    # A title may have numbers too, so the search goes up from the first row that has nothing else.
    start = next(
        (
            place
            for place, cells in enumerate(own)
            if any(map(is_number, cells)) and not _words(cells) and len(cells) == len(numeric)
        ),
        is_heading.index(False) if False in is_heading else None,
    )
    if start is None:
        raise DataError("it has a header but no numbers; check the file")
    while start and not is_heading[start - 1]:
        start -= 1
    is_units = start and start + 1 < len(lines) and {cell.strip() for cell in lines[start]} == {"-"}
    return indices[start + bool(is_units)], _header(lines[:start], width)


def _words(cells: list[str]) -> list[str]:
    return [cell for cell in cells if not (is_number(cell) or is_missing(cell))]


def _is_heading(cells: list[str], numeric_cells: list[str]) -> bool:
    """Whether a line above the values is a title or a header."""
    if not (words := _words(numeric_cells)):
        return cells[0].strip()[:1].isalpha() and not is_missing(cells[0]) and not any(cells[1:])
    # A damaged number must not pass for a header, and be lost without a word.
    numbers = sum(map(is_number, numeric_cells))
    are_damaged = all(_DAMAGED.fullmatch(word) or is_meant_as_number(word) for word in words)
    return numbers < len(words) and not are_damaged


def _header(above: list[list[str]], width: int) -> list[str] | None:
    """The fullest line of names. A row of units may follow it, and R leaves out the first name."""
    fitting = [
        [""] * (width - len(cells)) + cells
        for cells in above
        if len(cells) == width or len(cells) == width - 1 > 1
    ]
    named = [[cell.strip() for cell in cells] for cells in fitting]
    if width == 1:
        return named[-1] if named else None
    best = max(named, key=lambda cells: len(set(_words(cells))), default=None)
    return best if best and len(set(best) - {""}) >= width - 1 else None


def _decimal(cells: list[str]) -> str:
    numbers = list(filter(is_number, cells))
    commas = [cell for cell in numbers if "," in cell]
    if len(commas) <= sum("." in cell for cell in numbers):
        return "."
    if all(map(_THOUSANDS.fullmatch, commas)):
        raise DataError(
            f"in {commas[0]!r} the comma could be a decimal mark or part thousands; "
            "use `numbers --decimal ,` for the first, and remove the commas for the second"
        )
    return ","
