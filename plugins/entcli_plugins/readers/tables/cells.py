"""What the lines and cells of a table look like: numbers, missing values, words or comments."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal

# A spreadsheet's error value starts with # too, and its row must not vanish.
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?]|#+[\t;,])|%|//)")
_MISSING = frozenset(
    ["", "na", "nan", "n/a", "#n/a", "null", "none", "-", "--", "---", "?", ".", "<na>", "-nan"]
)
WHITE_SPACE = " "
EmptyRows = Literal["skip", "gap"]
# Each cell of a sample is asked about several times.
_CELLS_OF_A_SAMPLE = 1 << 14
_NUMBER = re.compile(r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+−]?\d+)?", re.ASCII)
# With thousands separators, as a percentage or a price, in brackets, or with a unit.
_DECORATED_NUMBER = (
    r"[-+−(]?[$€£]?[-−]?(\d{1,3}([.,\s'’]\d{2,3})*[.,\s'’]\d{3}([.,]\d+)?|\d+[.,]?\d*|[.,]\d+)"
    r"(\s?[%€]|\s\D{1,4})?\)?"
)


@lru_cache(_CELLS_OF_A_SAMPLE)
def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def is_meant_as_number(cell: str) -> bool:
    return is_number(cell) or bool(re.fullmatch(_DECORATED_NUMBER, cell.strip()))


def are_numbers(cells: list[str]) -> bool:
    """Whether these are numbers, perhaps with mistakes, rather than labels or dates."""
    return 2 * sum(map(is_meant_as_number, cells)) >= len(cells)


@lru_cache(_CELLS_OF_A_SAMPLE)
def is_missing(cell: str) -> bool:
    # Fortran fills a field with stars where it has no number to write.
    return cell.strip().strip("*").lower() in _MISSING


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def find_words(cells: list[str]) -> list[str]:
    return [cell for cell in cells if not (is_meant_as_number(cell) or is_missing(cell))]


def is_table(lines: list[str]) -> bool:
    """Whether most lines, past those that may be a heading, are rows with numbers."""
    lines = [line[:1000].strip() for line in lines if line.strip() and not is_comment(line)][:200]
    lines = lines[len(lines) // 4 :]
    return 2 * sum(map(_is_row, lines)) >= len(lines) > 0


def _is_row(line: str) -> bool:
    cells = [cell.strip('" []()%$') for cell in re.split("[\t;|,]", line)]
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


def starts_as_list(text: str) -> bool:
    """Whether it opens as Python, numpy, R, MATLAB or JSON write a list of numbers."""
    opening = text[:200]
    pattern = r"\s*(\w+ *(=|<-) *)?((np\.)?array|tensor|c)?[\[(][\s\[(]*([-+.\d]|np\.|nan|null)"
    return ("[" in opening or "(" in opening) and bool(re.match(pattern, opening))
