"""Series as TSV, with a row for each value: the record's labels, `index` and `value`.

`time` and `beats` stand before `value` if the series has them.

`index` counts from 0 in each record. It parts two records of one name, and a row that a filter has
removed comes back as a gap. A record with no values is one row whose index is `NA`.
"""

import io
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from entcli.compute.threads import parallel, spans
from entcli.errors import DataError, require_memory
from entcli.formats.cells import NO_VALUE, format_labels, percent_decode, read_label
from entcli.formats.input import Input
from entcli.formats.texts import Texts, join_columns
from entcli.records.batch import SeriesBatch
from entcli.records.record import ALIGNED, Array, Series, get_aligned_arrays

if TYPE_CHECKING:
    import polars as pl

_ENDING = re.compile(r"\tindex(\ttime)?(\tbeats)?\tvalue$")
_ROWS_A_PIECE = 1 << 16


def is_header(line: str) -> bool:
    return bool(_ENDING.search(line)) and "record" in line.split("\t")


def format_header(batch: SeriesBatch) -> str:
    return "\t".join([*batch.labels, "index", *get_aligned_arrays(batch), "value"]) + "\n"


def format_records(batch: SeriesBatch) -> Iterator[bytes]:
    labels = list(map(format_labels, batch.labels.values()))
    arrays = [*get_aligned_arrays(batch).values(), batch.values]
    endings = [*[b"\t"] * (len(labels) + len(arrays)), b"\n"]
    lengths = batch.lengths
    heights = np.maximum(lengths, 1)
    last_rows = heights.cumsum()
    first_rows = last_rows - heights

    def lines(span: slice) -> bytes:
        rows = np.arange(span.start, span.stop)
        owners = last_rows.searchsorted(rows, "right")
        indices = rows - first_rows[owners]
        filled = lengths[owners] > 0
        places = (batch.starts[owners] + indices)[filled]
        columns = [column.select(owners) for column in labels]
        columns += [
            _format_cells(x, filled) for x in [indices[filled], *(x[places] for x in arrays)]
        ]
        return join_columns(columns, endings)

    # The pool works ahead while the next command in a pipe is busy.
    return parallel(lines, spans(int(last_rows[-1]), _ROWS_A_PIECE), "writing")


def _format_cells(column: Array, filled: Array) -> Texts:
    if filled.all():
        return format_labels(column)
    cells = np.full(len(filled), NO_VALUE, object)
    cells[filled] = format_labels(column).lines().split("\n")[:-1]
    return format_labels(cells)


def read(file: Input) -> Iterator[SeriesBatch]:
    import polars as pl

    names = file.lines[0].split("\t")
    repeated = f"{file.lines[0]}\n".encode()
    labels = names[: names.index("index")]
    index = pl.col("index")
    opens_record = pl.any_horizontal(
        (index <= index.shift()).fill_null(True),
        *(pl.col(name).ne_missing(pl.col(name).shift()) for name in labels),
    )
    # The last record of a block may go on in the next, so it is held back.
    held: list[pl.DataFrame] = []
    for block in file.blocks():
        rows = _parse_rows(block.replace(repeated, b""), names, labels)
        if rows.is_empty():
            continue
        context = [held[-1].tail(1).drop("opens")] if held else []
        rows = pl.concat([*context, rows]).with_columns(opens=opens_record)[len(context) :]
        openings = rows["opens"].arg_true()
        if len(openings) and (held or openings[-1]):
            yield _make_batch(pl.concat([*held, rows[: openings[-1]]]), labels)
            held, rows = [], rows[openings[-1] :]
        held.append(rows)
    if not held:
        raise DataError("it has a header but no values; check the command that made it")
    yield _make_batch(pl.concat(held), labels)


def _parse_rows(block: bytes, names: list[str], labels: list[str]) -> "pl.DataFrame":
    import polars as pl

    numeric = [name for name in names[len(labels) :] if name != "beats"]
    schema = dict.fromkeys(names, pl.String) | dict.fromkeys(numeric, pl.Float64)
    try:
        rows = pl.read_csv(
            io.BytesIO(block),
            has_header=False,
            separator="\t",
            quote_char=None,
            schema=schema | {"index": pl.Int64},
            null_values=dict.fromkeys(numeric, NO_VALUE),
            raise_if_empty=False,
        )
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0]
        raise DataError(f"a row no longer fits its header ({cause}); undo the edit") from error
    return rows.filter(~pl.all_horizontal(pl.all().is_null()))


def _make_batch(rows: "pl.DataFrame", labels: list[str]) -> SeriesBatch:
    opens = rows["opens"].to_numpy()
    firsts = np.flatnonzero(opens)
    filled = rows["index"].is_not_null().to_numpy()
    indices = rows["index"].fill_null(0).to_numpy()
    extents = indices[np.r_[firsts[1:], len(opens)] - 1].astype(float) - indices[firsts] + 1
    if extents.min() < 1:
        raise DataError("its indices do not count upwards from 0; undo the edit")
    require_memory(16 * extents.sum(), extents.sum(), "values and gaps", "undo the edit")
    lengths = (extents * filled[firsts]).astype(np.int64)

    def placed(name: str) -> Array:
        column = rows[name].to_numpy()
        if name == "beats":
            column = np.array([percent_decode(cell or "") for cell in column], object)
        if filled.all() and lengths.sum() == len(column):
            return column
        shifts = lengths.cumsum() - lengths - indices[firsts]
        values = np.full(lengths.sum(), "" if name == "beats" else np.nan, column.dtype)
        values[(indices + shifts[opens.cumsum() - 1])[filled]] = column[filled]
        return values

    aligned: dict[str, Any] = {name: placed(name) for name in ALIGNED if name in rows.columns}
    series = Series(placed("value"), **aligned)
    cells = {name: rows[name].gather(firsts).fill_null("").to_list() for name in labels}
    columns = {name: read_label(name, cells[name]) for name in labels}
    return SeriesBatch.from_lengths(series.values, lengths, labels=columns, **aligned)
