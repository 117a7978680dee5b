"""FASTA and FASTQ, cut into names and residues.

The libraries that are fast enough read no pipes, wrapped FASTQ or comment lines, and all three
are met in practice.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from entcli import DataError, Input

_COMMENT_MARKS = (b";", b"#", b"!")
_COMMENT = re.compile(rb"(?m)^[;#!].*")
_RESIDUES = re.compile(rb"(?m)^[ACGTUNacgtun]{8,}$")


class Entries(NamedTuple):
    """The header lines of some records, and their residues as they stand, line ends and all."""

    headers: list[bytes]
    bodies: list[bytes]

    def names(self) -> list[str]:
        words = [(header.split(None, 1) or [b""])[0] for header in self.headers]
        return b"\n".join(words).decode(errors="replace").split("\n")


def fasta_entries(file: Input) -> Iterator[Entries]:
    """Text above the first header is a title, and is left out."""
    started = False
    for block in file.blocks(b"\n>"):
        entries = block.split(b"\n>")
        if entries[0].startswith(b">"):
            entries[0] = entries[0][1:]
        elif _RESIDUES.search(entries.pop(0)):
            raise DataError("it has residues above its first header; give them a `>name` line")
        parts = [entry.partition(b"\n") for entry in entries]
        del entries
        bodies = [body for _, _, body in parts]
        if any(mark in block for mark in _COMMENT_MARKS):
            bodies = [_COMMENT.sub(b"", body) for body in bodies]
        del block
        if parts:
            started = True
            yield Entries([header for header, _, _ in parts], bodies)
    if not started:
        raise DataError("it has no `>name` line, so it is not FASTA; try `text` or `symbols`")


def fastq_entries(file: Input) -> Iterator[Entries]:
    lines: list[bytes] = []
    passed = 0
    for block in file.blocks():
        lines += block.removesuffix(b"\n").split(b"\n")
        entries = Entries([], [])
        used = _take_plain(lines, entries)
        try:
            used = _take_wrapped(lines, used, passed, entries)
        finally:
            # The reads before a bad one are whole.
            if entries.headers:
                yield entries
        lines, passed = lines[used:], passed + used
    if lines:
        raise DataError(f"line {passed + 1}: the last read is cut short; get a whole copy")


def _take_plain(lines: list[bytes], entries: Entries) -> int:
    """Take all whole reads at once if they have four lines each, as nearly all do."""
    used = len(lines) - len(lines) % 4
    headers, bodies, marks, qualities = (lines[offset:used:4] for offset in range(4))
    titles = b"\n".join([b"", *headers]).split(b"\n@")[1:]
    if (
        len(titles) != len(headers)
        or b"\n".join([b"", *marks]).count(b"\n+") != len(marks)
        or list(map(len, bodies)) != list(map(len, qualities))
    ):
        return 0
    entries.headers.extend(titles)
    entries.bodies.extend(bodies)
    return used


def _take_wrapped(lines: list[bytes], start: int, passed: int, entries: Entries) -> int:
    """Take reads line by line. A quality may start with @ or +, so its length tells its end."""
    while start < len(lines):
        if not lines[start].strip():
            start += 1
            continue
        if not lines[start].startswith(b"@"):
            raise DataError(f"line {passed + start + 1}: a read should start here with @; mend it")
        rest = range(start + 1, len(lines))
        mark = next((index for index in rest if lines[index].startswith(b"+")), len(lines))
        body = b"".join(line.strip() for line in lines[start + 1 : mark])
        stop, quality = mark + 1, 0
        while stop < len(lines) and quality < len(body):
            stop, quality = stop + 1, quality + len(lines[stop].strip())
        if stop > len(lines) or quality < len(body):
            break
        if quality > len(body):
            raise DataError(
                f"line {passed + start + 1}: this read's quality is not as long as its sequence; "
                "mend or remove the read"
            )
        entries.headers.append(lines[start][1:])
        entries.bodies.append(body)
        start = stop
    return start
