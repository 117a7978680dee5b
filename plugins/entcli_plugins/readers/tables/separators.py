"""What parts the cells of a table, and what parts the decimals. A comma may be either."""

import re
from collections import Counter

from entcli import DataError
from entcli_plugins.readers.tables.cells import WHITE_SPACE, is_missing, is_number, split_rows

_SEPARATORS = ("\t", ";", "|", ",", WHITE_SPACE)
_COMMA_PAIR = re.compile(r"([-+−]?\d+)(?:,(\d+(?:[eE][-+]?\d+)?))?")
_SPACED_THOUSANDS = re.compile(r"\d{1,3}\s\d{3},\d+")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def detect_separator(lines: list[str], decimal: str | None) -> str:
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


def detect_decimal_mark(cells: list[str]) -> str:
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
