"""Reading back the tables that `memory` and `correlation` wrote."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from entcli import Array, DataError, open_input, read_cells, require_memory, symbol_of
from entcli_plugins.numerics.pairs.counts import MAX_LAG

if TYPE_CHECKING:
    import polars as pl

_SIZES = ("records", "length", "gaps")
_MEASURED = ("C", "K", "F", "status")
_DESCRIPTIONS = ("alphabet", "frequency")


@dataclass(frozen=True)
class PairFunction:
    """`tables[r − 1, a, b]` over the `symbols` of an alphabet, where `given`.

    Over two symbols each table is the single value that was written.
    """

    labels: dict[str, Any]
    alphabet: tuple[str, ...]
    symbols: Array
    frequencies: Array
    tables: Array
    given: Array


def read_functions(
    table: str | dict[str, Array], column: str, order: int | None
) -> list[PairFunction]:
    """The function of each record in a file or in a table from Python, up to `order`."""
    import polars as pl

    if isinstance(table, dict):
        return list(_functions(pl.DataFrame(dict(table)).cast(pl.String), column, order))
    try:
        frame = _standard_input() if table == "-" else _read(table)
        return list(_functions(frame, column, order))
    except DataError as error:
        raise DataError(f"{'standard input' if table == '-' else table}: {error}") from error


def _read(path: str) -> "pl.DataFrame":
    with open_input(path) as file:
        return read_cells(file)


@cache
def _standard_input() -> "pl.DataFrame":
    """It can be read only once, and a sweep asks for it at every value."""
    return _read("-")


def _functions(frame: "pl.DataFrame", column: str, order: int | None) -> Iterator[PairFunction]:
    import polars as pl

    keys = ["lag", "a", "b"] if "a" in frame.columns else ["lag"]
    needed = [*keys, column, "alphabet", *(["p_a", "p_b"] if keys[1:] else ["frequency"])]
    if absent := [name for name in needed if name not in frame.columns]:
        command = "memory" if column == "F" else "correlation"
        raise DataError(
            f"it has no column {absent[0]}; give what `{command}` wrote, without --values"
        )
    frame = frame.filter(pl.col("lag").is_not_null() & (pl.col("lag") != "0"))
    if frame.is_empty():
        raise DataError("it has a header but no rows; check the filter that made it")
    # Labels stand before the lag, unless the columns have been moved about.
    before = frame.columns[: frame.columns.index("lag")]
    leading = [name for name in before if name not in (*needed, *_MEASURED)]
    record = [*leading, *(name for name in _DESCRIPTIONS if name in frame.columns)]
    # Records that nothing tells apart have the same rows twice.
    frame = frame.with_columns(_twin=pl.int_range(pl.len()).over([*record, *keys]))
    for _, rows in frame.group_by([*record, "_twin"], maintain_order=True):
        labels = {name: _label(name, rows[name][0]) for name in leading if name not in _SIZES}
        try:
            yield _function(rows, labels, column, order)
        except DataError as error:
            raise DataError(f"record {' '.join(map(str, labels.values()))}: {error}") from error


def _function(
    rows: "pl.DataFrame", labels: dict[str, Any], column: str, order: int | None
) -> PairFunction:
    words = (rows["alphabet"][0] or "").split(",")
    lags, values = _numbers(rows, "lag"), _numbers(rows, column)
    if (lags % 1).any() or not 1 <= lags.min() <= lags.max() <= MAX_LAG:
        raise DataError(f"its lags are not whole numbers from 1 to {MAX_LAG:,}; mend them")
    if "a" in rows.columns:
        pairs = np.stack([_codes(rows, name, words) for name in "ab"])
        symbols, places = np.unique(pairs, return_inverse=True)
        frequencies = np.zeros(len(symbols))
        frequencies[places] = [_numbers(rows, "p_a"), _numbers(rows, "p_b")]
        size = len(symbols)
    else:
        ones = _numbers(rows, "frequency")[0]
        symbols, frequencies = np.arange(2), np.array([1 - ones, ones])
        places, size = np.zeros((2, len(lags)), int), 1
    if abs(frequencies.sum() - 1) > 1e-4 or frequencies.min() <= 0 or len(symbols) < 2:
        raise DataError(
            "a chain needs two symbols or more, with frequencies that add up to 1; "
            "keep a row for every symbol"
        )
    order = order or int(lags.max())
    require_memory(100.0 * order * len(symbols) ** 2, order, "lags", "give a lower --order")
    tables, given = np.zeros((order, size, size)), np.zeros((order, size, size), bool)
    kept = lags <= order
    cells = lags[kept].astype(int) - 1, *places[:, kept]
    tables[cells], given[cells] = values[kept], True
    alphabet = tuple(map(symbol_of, words))
    return PairFunction(labels, alphabet, symbols, frequencies / frequencies.sum(), tables, given)


def _numbers(rows: "pl.DataFrame", name: str) -> Array:
    numbers = rows[name].str.replace(",", ".").cast(float, strict=False).to_numpy()
    if not np.isfinite(numbers).all():
        cell = rows[name][int(np.isfinite(numbers).argmin())]
        raise DataError(f"its column {name} holds {cell!r}; leave out the rows that have no value")
    return numbers


def _codes(rows: "pl.DataFrame", name: str, words: list[str]) -> Array:
    # In CSV, a symbol such as + stands behind an apostrophe.
    codes = {spelling: code for code, word in enumerate(words) for spelling in (f"'{word}", word)}
    found = rows[name].replace_strict(codes, default=-1).to_numpy()
    if found.min() < 0:
        raise DataError(f"its column {name} has a symbol that the alphabet has not; mend it")
    return found


def _label(name: str, cell: str | None) -> Any:
    for kind in () if name in ("record", "file") else (int, float):
        with suppress(ValueError):
            return kind(cell or "")
    return cell or ""
