"""Tables as TSV, CSV and JSON Lines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator

from entcli.compute.threads import spans
from entcli.errors import DataError
from entcli.formats.cells import NO_VALUE, number_cells, printable
from entcli.records.record import Array
from entcli.records.table import Table, missing

_ROWS_A_PIECE = 1 << 15
_FORMULA = re.compile(r"\s*[-+=@]")
_JSON_WORDS = {NO_VALUE: "null", "inf": '"inf"', "-inf": '"-inf"'}


def table_text(tables: Iterable[Table], style: str) -> Iterator[str]:
    """The text of the parts of one table, in the style `tsv`, `csv` or `json`."""
    quote = {"tsv": _tsv_cell, "csv": _csv_cell, "json": _json_cell}[style]
    separator = "\t" if style == "tsv" else ","
    for index, table in enumerate(uniform(tables)):
        names = list(map(quote, table))
        if index == 0 and style != "json":
            yield separator.join(names) + "\n"
        for span in spans(table.height, _ROWS_A_PIECE):
            columns = [_cells(table[name][span], name in table.whole, quote) for name in table]
            if style == "json":
                columns = [
                    [f"{name}:{_JSON_WORDS.get(cell, cell)}" for cell in cells]
                    for name, cells in zip(names, columns, strict=True)
                ]
            rows = map(separator.join, zip(*columns, strict=True))
            yield "{" + "}\n{".join(rows) + "}\n" if style == "json" else "\n".join(rows) + "\n"


def uniform(tables: Iterable[Table]) -> Iterator[Table]:
    """The parts of a table, all with the columns of the first, whose header is already out."""
    first: Table | None = None
    for table in tables:
        first = first or table
        if extra := [name for name in table if name not in first]:
            raise DataError(
                f"a later record brings the column {extra[0]}, which the first has not; "
                "measure the inputs one by one"
            )
        columns = {
            name: table[name] if name in table else missing(like, table.height)
            for name, like in first.items()
        }
        yield Table(columns, first.units, first.whole | table.whole, first.keys_of_rows)


def _cells(column: Array, whole: bool, quote: Callable[[str], str]) -> list[str]:
    if column.dtype != object:
        return number_cells(column, whole)
    values = column.tolist()
    cells = {value: NO_VALUE if value is None else quote(str(value)) for value in set(values)}
    return list(map(cells.__getitem__, values))


def _tsv_cell(text: str) -> str:
    text = text if text.isprintable() else printable(text)
    return _quoted(text) if '"' in text else text


def _csv_cell(text: str) -> str:
    # A spreadsheet would run it as a formula; the apostrophe is its own mark for text.
    text = printable("'" + text if _FORMULA.match(text) else text)
    return _quoted(text) if '"' in text or "," in text or ";" in text else text


def _json_cell(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
