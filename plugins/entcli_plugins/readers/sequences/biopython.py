"""Sequence formats that Biopython reads."""

from collections.abc import Iterator
from typing import IO, Any

from entcli_plugins.readers.extras import explain_library_errors, import_extra
from entcli_plugins.readers.sequences.fastx import Entries


def read_entries(stream: IO[Any], format_name: str) -> Iterator[Entries]:
    parser = import_extra("Bio.SeqIO", "biopython", "bio")
    with explain_library_errors(format_name):
        records = parser.parse(stream, format_name.lower())
    while True:
        # Not around the yield, which would blame this file for what happens further on.
        with explain_library_errors(format_name, "Premature end|Expected sequence length"):
            if (record := next(records, None)) is None:
                return
            entries = Entries.of([record.id.encode()], [bytes(record.seq)])
        yield entries
