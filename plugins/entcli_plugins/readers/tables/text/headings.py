"""Where the values of a table start, below any title, header, row of units and rule."""

import re
from typing import NamedTuple

from entcli import DataError
from entcli_plugins.readers.tables.cells import find_words, is_meant_as_number, is_missing

_DAMAGED = r"(?i)\s*[-+]?([\d.,]+[^\s\d]?[\d.,]*|inf(inity)?|#[A-Z/0]+[!?])\s*"
_BRACKETED = r"[(\[].{1,12}[)\]]"
_UNIT = (
    rf"{_BRACKETED}|[^ ]{{0,5}}[/%°^][^ ]{{0,5}}|[numµμckhM]?(V|S|A|g|m|s|sec|Hz|Pa|N|W|K|bar|Ohm)|"
    r"(?i:(milli|micro)?(seconds?|volts?|siemens)|min|h|hr|yr|mo|dy|bpm|mmHg|deg\w*|ppm|a\.?u\.?|"
    r"counts|hh:mm\S*)"
)
# Enough rows to tell the columns of numbers by.
_LAST_ROWS = 200


class Heading(NamedTuple):
    """Both lists are empty, or as long as the table is wide."""

    names: list[str]
    units: list[str]


def find_first_row(rows: dict[int, list[str]], width: int) -> int:
    """The index of the first line of values, among the cells of each line."""
    indices, lines = list(rows), list(rows.values())
    full = [cells for cells in lines if len(cells) == width][-_LAST_ROWS:]
    numeric = [
        column
        for column, cells in enumerate(zip(*full, strict=True))
        if 2 * len(find_words(list(cells))) <= len(cells)
    ]

    def pick(cells: list[str]) -> list[str]:
        return [cells[column] for column in numeric if column < len(cells)]

    def is_heading(place: int) -> bool:
        return _is_heading(lines[place], pick(lines[place]))

    # A title may have numbers too, so the search goes up from the first row that has nothing else.
    places = range(len(lines))
    start = next((i for i in places if _has_only_numbers(pick(lines[i]), len(numeric))), None)
    if start is None:
        start = next((place for place in places if not is_heading(place)), None)
    if start is None:
        raise DataError("it has a header but no numbers; check the file")
    while start and not is_heading(start - 1):
        start -= 1
    if start + 1 < len(lines) and (
        _is_rule(lines[start]) if start else _numbers_columns(lines[0], lines[1])
    ):
        start += 1
    return indices[start]


def find_heading(above: list[list[str]], width: int) -> Heading:
    """The lowest of the fullest lines of names, and any row of units under it."""
    fitted = (
        _fit_names(cells, width) for cells in above if not (_is_rule(cells) or _is_setting(cells))
    )
    lines = [cells for cells in fitted if cells]
    has_units = len(lines) > 1 and _are_units(lines[-1]) and (lines[-2][0] or not lines[-1][0])
    units = lines.pop() if has_units else []
    names = max(lines[::-1], key=lambda cells: len(set(find_words(cells))), default=None)
    if not names or (width > 1 and len(set(names) - {""}) < _count_names_needed(names)):
        return Heading([], [])
    return Heading(names, [cell.strip("()[]'") if find_words([cell]) else "" for cell in units])


def _are_units(cells: list[str]) -> bool:
    # A lone name such as `s` is more likely a header under a title.
    pattern = _UNIT if len(cells) > 1 else _BRACKETED
    words = [word.strip("'") for word in find_words(cells)]
    return 2 * sum(bool(re.fullmatch(pattern, word)) for word in words) >= max(len(words), 1)


def _count_names_needed(names: list[str]) -> int:
    """A title that a spreadsheet has padded with separators has fewer."""
    return min(len(names) - 1, max(2, len(names) // 2))


def _fit_names(cells: list[str], width: int) -> list[str] | None:
    cells = [cell.strip() for cell in cells]
    if len(cells) == width:
        return cells
    # Names are lined up by further tabs, or by blanks, and R leaves out the first.
    filled = [cell for cell in cells if cell]
    for names in (filled, " ".join(filled).split() if len(cells) > 1 else []):
        if len(names) == width > 1:
            return names
    return ["", *cells] if len(cells) == width - 1 > 1 else None


def _has_only_numbers(cells: list[str], count: int) -> bool:
    return len(cells) == count and any(map(is_meant_as_number, cells)) and not find_words(cells)


def _numbers_columns(cells: list[str], below: list[str]) -> bool:
    """Whether a row is a header that counts the columns, as pandas writes for an array."""
    first, *rest = (cell.strip() for cell in cells)
    if first.isdigit():
        is_apart = len(rest) > 1 and any("." in cell for cell in below)
        return is_apart and _counts_from(cells, 0)
    return not first and _counts_from(rest, 0) and below[0].strip() == "0"


def _counts_from(cells: list[str], *starts: int) -> bool:
    counts = (list(map(str, range(start, start + len(cells)))) for start in starts)
    return bool(cells) and list(map(str.strip, cells)) in counts


def _is_setting(cells: list[str]) -> bool:
    """Whether it is a line such as `Rate: 250`."""
    return cells[0].rstrip().endswith(("=", ":")) and any(map(is_meant_as_number, cells[1:]))


def _is_rule(cells: list[str]) -> bool:
    """Whether it is a line drawn under the header, or a row of units that are all dashes."""
    # The USGS has the width and type of each column in its place, from agency and site on.
    if cells[:2] == ["5s", "15s"]:
        return True
    line = "".join(cells)
    return not line.strip("-=_+:|─━ \t") and all(map(str.strip, cells[1:-1] or cells))


def _is_heading(cells: list[str], numeric_cells: list[str]) -> bool:
    """Whether a line above the values is a title or a header."""
    if not (words := find_words(numeric_cells)):
        if len("".join(cells)) > 3 * len(cells) and _is_rule(cells):
            return True
        return cells[0].strip()[:1].isalpha() and not is_missing(cells[0]) and not any(cells[1:])
    # A damaged number must not pass for a header, and be lost without a word.
    numbers = sum(map(is_meant_as_number, numeric_cells))
    if words == cells[:1] and (
        _is_setting(cells) or (numbers > 2 and _counts_from(cells[1:], 0, 1))
    ):
        return True
    return numbers < len(words) and not all(re.fullmatch(_DAMAGED, word) for word in words)
