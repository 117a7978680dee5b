"""Sequence formats that Biopython reads."""

from collections.abc import Iterator
from typing import IO, Any

from entcli_plugins.reading.extras import library, reading
from entcli_plugins.reading.sequences import Entries


def entries_of(stream: IO[Any], format_name: str) -> Iterator[Entries]:
    parser = library("Bio.SeqIO", "biopython", "bio")
    with reading(format_name):
        records = parser.parse(stream, format_name.lower())
    while True:
        # Not around the yield, which would blame this file for what happens further on.
        with reading(format_name, "Premature end|Expected sequence length"):
            if (record := next(records, None)) is None:
                return
            entries = Entries.of([record.id.encode()], [bytes(record.seq)])
        yield entries
