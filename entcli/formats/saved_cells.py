"""The cells of a table that was written as TSV, CSV or JSON Lines."""

import io
from typing import TYPE_CHECKING

from entcli.errors import DataError
from entcli.formats.input import Input

if TYPE_CHECKING:
    import polars as pl


def read_cells(file: Input) -> "pl.DataFrame":
    """Its cells as text, without the rows that are empty or repeat the header."""
    import polars as pl

    content = b"".join(file.blocks()).lstrip(b"\n")
    header = content[: content.find(b"\n")]
    try:
        if header.startswith(b"{"):
            frame = pl.read_ndjson(io.BytesIO(content), infer_schema_length=None).cast(pl.String)
        else:
            separator = next((mark for mark in "\t;" if mark.encode() in header), ",")
            frame = pl.read_csv(io.BytesIO(content), separator=separator, infer_schema=False)
        frame = frame.select(pl.all().str.strip_chars())
        is_header = pl.all_horizontal(pl.nth(i).eq_missing(x) for i, x in enumerate(frame.columns))
        frame = frame.filter(~is_header & ~pl.all_horizontal(pl.all().fill_null("") == ""))
        return frame.rename(str.strip)
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0]
        raise DataError(f"it is no table ({cause}); save one with -o") from error
