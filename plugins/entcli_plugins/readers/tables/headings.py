"""Where the values of a table start, below any title, header and row of units."""

import re

from entcli import DataError
from entcli_plugins.readers.tables.cells import (
    find_words,
    is_meant_as_number,
    is_missing,
    is_number,
)

_DAMAGED = re.compile(r"\s*[-+]?([\d.,]+[^\s\d]?[\d.,]*|inf|#[A-Z/0]+[!?])\s*", re.IGNORECASE)


def find_first_row(rows: dict[int, list[str]], width: int) -> tuple[int, list[str] | None]:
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
            if any(map(is_number, cells)) and not find_words(cells) and len(cells) == len(numeric)
        ),
        is_heading.index(False) if False in is_heading else None,
    )
    if start is None:
        raise DataError("it has a header but no numbers; check the file")
    while start and not is_heading[start - 1]:
        start -= 1
    is_units = start and start + 1 < len(lines) and {cell.strip() for cell in lines[start]} == {"-"}
    return indices[start + bool(is_units)], _find_header(lines[:start], width)


def _is_heading(cells: list[str], numeric_cells: list[str]) -> bool:
    """Whether a line above the values is a title or a header."""
    if not (words := find_words(numeric_cells)):
        return cells[0].strip()[:1].isalpha() and not is_missing(cells[0]) and not any(cells[1:])
    # A damaged number must not pass for a header, and be lost without a word.
    numbers = sum(map(is_number, numeric_cells))
    are_damaged = all(_DAMAGED.fullmatch(word) or is_meant_as_number(word) for word in words)
    return numbers < len(words) and not are_damaged


def _find_header(above: list[list[str]], width: int) -> list[str] | None:
    """The fullest line of names. A row of units may follow it, and R leaves out the first name."""
    fitting = [
        [""] * (width - len(cells)) + cells
        for cells in above
        if len(cells) == width or len(cells) == width - 1 > 1
    ]
    named = [[cell.strip() for cell in cells] for cells in fitting]
    if width == 1:
        return named[-1] if named else None
    best = max(named, key=lambda cells: len(set(find_words(cells))), default=None)
    return best if best and len(set(best) - {""}) >= width - 1 else None
