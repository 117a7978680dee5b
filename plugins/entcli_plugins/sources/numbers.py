import io
from collections.abc import Iterator
from dataclasses import replace
from tokenize import TokenError
from typing import Annotated, Literal

import numpy as np

from entcli import (
    Array,
    Batch,
    DataError,
    Guess,
    Input,
    Option,
    Series,
    is_stream,
    read_stream,
    source,
)
from entcli_plugins.readers.tables.cells import EmptyRows, is_table

_NPY = b"\x93NUMPY"
_MANY_COLUMNS = 1000


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    if file.head.startswith(_NPY):
        return Guess.CERTAIN
    if is_table(file.lines):
        return Guess.LIKELY
    # The header of thousands of columns may be all that there is to see.
    is_wide = len(file.lines) == 1 and max(map(file.head.count, b",;\t")) > _MANY_COLUMNS
    return Guess.POSSIBLE if is_wide else Guess.NO


@source(recognise=_recognise)
def numbers(
    file: Input,
    column: Annotated[
        list[str] | None, Option("The columns to read, by name or number; by default all.")
    ] = None,
    time: Annotated[
        str | None, Option("The time column, or `none`; by default told by its name or its dates.")
    ] = None,
    rate: Annotated[
        float | None, Option("Samples a second, for a time axis.", min=1e-12, excludes=("rr",))
    ] = None,
    rr: Annotated[
        Literal["s", "ms"] | None,
        Option("The values are intervals in this unit, and their running sum is the time."),
    ] = None,
    beats: Annotated[
        str | None, Option("The column of beat labels, or `none`; by default one like `beat`.")
    ] = None,
    group: Annotated[
        str | None,
        Option("A record for each value of this column, or `none`; by default one like `subject`."),
    ] = None,
    decimal: Annotated[
        Literal[".", ","] | None, Option("The decimal mark, where the file leaves it open.")
    ] = None,
    empty_rows: Annotated[
        EmptyRows | None, Option("What an empty row is, where the file leaves it open.")
    ] = None,
    encoding: Annotated[str | None, Option("Such as cp1252; by default detected.")] = None,
) -> Iterator[Series | Batch]:
    """Series from a column or a row of numbers, CSV, TSV or .npy.

    Each numeric column is a record, and a column of times or dates is their axis. An empty cell,
    NA or NaN is a gap, which keeps its place.

    Example: printf 'time,x\\n0,1.5\\n1,2.5\\n2,NA\\n3,0.5\\n' | entcli numbers --column x
    """
    if is_stream(file):
        for batch in read_stream(file):
            chosen = batch.select(np.isin(batch.labels["record"], column)) if column else batch
            yield from (
                (_add_time_axis(each, rate, rr) for each in chosen) if rate or rr else [chosen]
            )
        return
    # Every source is imported to recognise a file, and only one of them reads it.
    from entcli_plugins.readers.tables.choice import Choice
    from entcli_plugins.readers.tables.columns import Sheet

    choice = Choice(file.name, column, time, group, beats)
    if file.head.startswith(_NPY):
        records = choice.from_array(_load(file))
    else:
        records = choice.from_sheet(Sheet.of(file, encoding, decimal), empty_rows)
    for series in records:
        yield _add_time_axis(series, rate, rr)


def _add_time_axis(series: Series, rate: float | None, rr: str | None) -> Series:
    if rate:
        return replace(series, time=np.arange(len(series)) / rate)
    if rr:
        known = np.flatnonzero(~np.isnan(series.values))
        if len(known) and len(known) <= known[-1]:
            raise DataError(
                "an interval is missing, so the times after it are unknown; "
                "read them all and then `mask`, or use windows of a number of beats"
            )
        return replace(series, time=np.nancumsum(series.values) / (1000 if rr == "ms" else 1))
    return series


def _load(file: Input) -> Array:
    content = io.BytesIO(file.read())
    try:
        array = np.load(content, allow_pickle=False)
    except (ValueError, EOFError, SyntaxError, TokenError) as error:
        raise DataError(f"numpy cannot load it ({error}); save it again") from error
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or not array.size:
        raise DataError(
            f"it holds {array.dtype} in the shape {array.shape}; save a row or columns of numbers"
        )
    return array
