"""Values as text, and back."""

import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

import numpy as np
import orjson

from entcli.records.record import Array

NO_VALUE = "NA"
_TEXT_LABELS = ("record", "file")
_UNSAFE = re.compile(r'[\s%"\x00-\x1f\x7f-\x9f\ud800-\udfff]')
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_FLOAT = re.compile(r"-?[0-9]+(\.[0-9]+(e[-+]?[0-9]+)?|e[-+]?[0-9]+)")


def number_cells(column: Array, whole: bool = False) -> list[str]:
    """The shortest digits that read back as the same numbers, with `NA` for NaN."""
    if not len(column):
        return []
    numbers = np.ascontiguousarray(column, float if column.dtype.kind == "f" else None)
    text = orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY).decode()[1:-1] + ","
    cells = (text.replace(".0,", ",") if whole else text).replace("null", NO_VALUE).split(",")
    for index in np.flatnonzero(np.isinf(numbers)):
        cells[index] = str(numbers[index])
    return cells[:-1]


def printable(text: str) -> str:
    """Text with control characters written as escapes, so that it stays on its line."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def percent_encoded(text: str, unsafe: re.Pattern[str] = _UNSAFE) -> str:
    """Text as one word that `percent_decoded` reads back exactly."""
    return unsafe.sub(lambda match: _escape(match[0]), text)


def percent_decoded(word: str) -> str:
    return unquote(word, errors="surrogatepass") if "%" in word else word


def label_cells(column: Array) -> list[str]:
    """A label's values as single words."""
    if column.dtype != object:
        return number_cells(column)
    words = list(map(str, column.tolist()))
    return list(map(percent_encoded, words)) if _UNSAFE.search("".join(words)) else words


def read_label(name: str, cells: Sequence[str]) -> Array:
    """The inverse of `label_cells`."""
    if name not in _TEXT_LABELS:
        distinct = set(cells)
        if all(_INTEGER.fullmatch(cell) and abs(int(cell)) < 2**63 for cell in distinct):
            return np.array(cells, np.int64)
        if all(map(_FLOAT.fullmatch, distinct)):
            return np.array(cells, np.float64)
    return np.array(list(map(percent_decoded, cells)), object)


def _escape(character: str) -> str:
    if character.isascii():
        return f"%{ord(character):02X}"
    return quote(character, errors="surrogatepass")
