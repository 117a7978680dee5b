"""Tables with nothing irregular in them, which a library reads straight from their bytes.

These readers give up on anything else, and the general one then explains or mends it.
"""

import io
import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from entcli import Array, Input
from entcli_plugins.readers.tables.cells import WHITE_SPACE
from entcli_plugins.readers.tables.dialect import Dialect

if TYPE_CHECKING:
    import polars as pl

# Below this many bytes, importing polars takes longer than reading without it.
_LARGE = 1 << 22
# What may open a comment. The general reader tells whether it does.
_COMMENT_MARKS = "#%/"


def is_plain(file: Input) -> bool:
    """Whether it starts as ASCII with a row to a line, and so can be read as it lies."""
    if not file.head.isascii() or b"\0" in file.head or re.search(rb"\r[^\n]", file.head):
        return False
    return b'"' not in file.head or not any(line.count('"') % 2 for line in file.lines)


def get_path_or_bytes(file: Input) -> Path | bytes:
    """Its bytes or, if it is not compressed, its path, which polars can map instead of copying."""
    if file.path:
        with file.path.open("rb") as stream:
            if stream.read(len(file.head)) == file.head:
                # polars would take ~ for the home folder, and file: for a URL.
                return file.path.absolute()
    return file.read()


def read_regular_columns(
    source: Path | bytes, dialect: Dialect, numeric: list[int], textual: list[int]
) -> list[Array] | None:
    """Some columns of UTF-8 text as float64, and then others as they are written."""
    size = source.stat().st_size if isinstance(source, Path) else len(source)
    read = (
        _read_with_polars
        if size > _LARGE and dialect.separator != WHITE_SPACE
        else _read_with_numpy
    )
    columns = read(source, dialect, numeric, textual)
    if columns and not any(np.isinf(column).any() for column in columns[: len(numeric)]):
        return columns
    return None


def _read_with_polars(
    source: Path | bytes, dialect: Dialect, numeric: list[int], textual: list[int]
) -> list[Array] | None:
    import polars as pl

    kinds = [pl.Float64 if column in numeric else pl.String for column in range(dialect.width)]
    try:
        frame = pl.read_csv(
            source,
            has_header=False,
            skip_lines=dialect.first_row,
            separator=dialect.separator,
            decimal_comma=dialect.decimal == ",",
            schema={str(column): kind for column, kind in enumerate(kinds)},
            null_values={str(column): "NA" for column in numeric},
            glob=False,
        )
    except pl.exceptions.PolarsError:
        return None
    if frame.select(pl.all_horizontal(pl.nth(numeric).is_null()).any()).item():
        whole = _read_bytes(source)
        content = whole.rstrip(b"\r\n")
        if _has_odd_rows(content, dialect):
            return None
        # Empty lines at the end have been read as gaps.
        if whole[len(content) :] not in (b"", b"\n", b"\r\n"):
            return _read_with_polars(content, dialect, numeric, textual)
    texts = [frame.to_series(column).fill_null("").str.strip_chars() for column in textual]
    if _has_odd_cells(frame, numeric) or (dialect.decimal == "," and _has_points(source, dialect)):
        return None
    return [each.to_numpy() for each in [*map(frame.to_series, numeric), *texts]]


def _has_odd_cells(frame: "pl.DataFrame", numeric: list[int]) -> bool:
    """Whether a comment has been taken for a row, or a quote in another way than elsewhere."""
    for column, cells in enumerate(frame):
        if column not in numeric:
            odd = r'^\s*"|\n' + rf"|^\s*[{_COMMENT_MARKS}]" * (column == 0)
            if cells.str.contains(odd).any():
                return True
    return False


def _has_points(source: Path | bytes, dialect: Dialect) -> bool:
    """Beside decimal commas polars takes a point for one too, though it may part thousands."""
    edge = rb"[\r\n%b]" % re.escape(dialect.separator.encode())
    content = _read_bytes(source)
    return b"." in content and bool(re.search(edge + rb"[-+ ]*\d*\.\d+ *(%b|\Z)" % edge, content))


def _read_with_numpy(
    source: Path | bytes, dialect: Dialect, numeric: list[int], textual: list[int]
) -> list[Array] | None:
    content = _read_bytes(source).rstrip(b"\r\n")
    if dialect.decimal != "." or b'"' in content or _has_odd_rows(content, dialect):
        return None
    kinds = [
        (str(column), float if column in numeric else object) for column in range(dialect.width)
    ]
    try:
        with warnings.catch_warnings(action="ignore"):
            rows = np.loadtxt(
                io.StringIO(content.decode()),
                kinds,
                comments=None,
                delimiter=None if dialect.separator == WHITE_SPACE else dialect.separator,
                skiprows=dialect.first_row,
                ndmin=1,
            )
    except ValueError:
        return None
    texts = [np.array([cell.strip() for cell in rows[str(column)]], object) for column in textual]
    return [rows[str(column)] for column in numeric] + texts


def _read_bytes(source: Path | bytes) -> bytes:
    return source.read_bytes() if isinstance(source, Path) else source


def _has_odd_rows(content: bytes, dialect: Dialect) -> bool:
    """Whether an empty row or a comment stands among the values."""
    start = 0
    for _ in range(dialect.first_row):
        start = content.find(b"\n", start) + 1
    padding = f" \t\r{re.escape(dialect.separator)}"
    odd = re.compile(rf"\n[{padding}]*([\n{_COMMENT_MARKS}]|\Z)".encode())
    return bool(odd.search(content, max(start - 1, 0)))
