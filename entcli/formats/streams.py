"""Records as plain text, which other tools can filter and the next entcli reads back whole."""

from collections.abc import Iterable, Iterator

from entcli.errors import DataError
from entcli.formats import series_stream, symbol_stream
from entcli.formats.input import Input
from entcli.records.batch import Batch, SeriesBatch, SymbolBatch


def is_stream(file: Input) -> bool:
    """Whether entcli wrote these records."""
    return symbol_stream.is_header(file.lines[0]) or series_stream.is_header(file.lines[0])


def read_stream(file: Input) -> Iterator[Batch]:
    """The records that entcli wrote."""
    reader = symbol_stream if symbol_stream.is_header(file.lines[0]) else series_stream
    try:
        yield from reader.read(file)
    except UnicodeError as error:
        raise DataError("these records are no longer UTF-8; write them again") from error


def format_stream(batches: Iterable[Batch]) -> Iterator[bytes]:
    """The text of these records, piece by piece."""
    first_header = None
    for batch in batches:
        header = series_stream.format_header(batch) if isinstance(batch, SeriesBatch) else ""
        if first_header is None:
            first_header = header
            yield header.encode()
        elif header != first_header:
            raise DataError(
                "these records differ in kind, labels or time axis, and cannot share one output; "
                "run the inputs one by one, or join the commands with `then`"
            )
        if isinstance(batch, SeriesBatch):
            yield from series_stream.format_records(batch)
        elif isinstance(batch, SymbolBatch):
            yield from symbol_stream.format_records(batch)
