"""Symbols as FASTA.

    >chr1 entcli=1 alphabet=01 start=0 end=8
    0110-101

Each header holds all there is to know of its record, so any selection of records still reads.
Symbols that are not single plain characters are written as words, and the header lists them as
`tokens=` instead.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Self

import numpy as np

from entcli.compute.threads import spans
from entcli.errors import DataError
from entcli.formats.cells import label_cells, percent_decoded, percent_encoded, read_label
from entcli.formats.input import Input
from entcli.records.batch import SymbolBatch
from entcli.records.record import GAP, Array, code_type

VERSION = "1"
_HEADER = re.compile(r">(\S*) entcli=(\d+) ((?:alphabet|tokens)=\S*)(.*)")
# Besides what no word may hold: what opens a FASTA line, parts tokens, or spells a gap or a blank.
_UNSAFE = re.compile(r'[\s%"\x00-\x1f\x7f-\x9f\ud800-\udfff>;,_-]')
_LINE = 80
_WORDS_A_LINE = 16
_SYMBOLS_A_PIECE = _LINE << 16
_UNKNOWN = GAP - 1


def word_of(symbol: str) -> str:
    """A symbol as one word, safe in a stream or a table's cell."""
    return "_" if symbol == " " else percent_encoded(symbol, _UNSAFE)


def symbol_of(word: str) -> str:
    """The inverse of `word_of`."""
    return " " if word == "_" else percent_decoded(word)


@dataclass(frozen=True)
class _Spelling:
    """How an alphabet is written: a word for each symbol, and a last one for the gap."""

    alphabet: tuple[str, ...]
    words: tuple[str, ...]
    spaced: bool

    @classmethod
    @lru_cache(maxsize=8)
    def of(cls, alphabet: tuple[str, ...]) -> Self:
        words = list(map(word_of, alphabet))
        gap = "N" if set(alphabet) <= set("ACGTU") else "-"
        return cls(alphabet, (*words, gap), any(len(word) != 1 for word in words))

    @classmethod
    def from_field(cls, field: str) -> Self:
        key, _, listed = field.partition("=")
        words = listed.split(",") if key == "tokens" else listed
        return cls.of(tuple(map(symbol_of, words)))

    @property
    def field(self) -> str:
        listed = self.words[:-1]
        return f"tokens={','.join(listed)}" if self.spaced else f"alphabet={''.join(listed)}"

    def spell(self, codes: Array) -> str | list[str]:
        if self.spaced:
            return np.array(self.words, object)[codes].tolist()
        letters = "".join(self.words)
        if letters.isascii():
            table = letters[:-1].ljust(255) + letters[-1]
            return codes.tobytes().translate(table.encode()).decode()
        return (
            np.frombuffer(letters.encode("utf-32-le"), "<u4")[codes].tobytes().decode("utf-32-le")
        )

    def lines(self, spelled: str | list[str]) -> str:
        if isinstance(spelled, list):
            words = spans(len(spelled), _WORDS_A_LINE)
            return "".join([" ".join(spelled[line]) + "\n" for line in words])
        lines = [spelled[start : start + _LINE] for start in range(0, len(spelled), _LINE)]
        return "\n".join([*lines, ""])

    def code(self, bodies: list[bytes]) -> tuple[Array, list[int]]:
        """The codes of these records, end to end, and their lengths."""
        known = dict(zip(self.words, [*range(len(self.alphabet)), GAP], strict=True))
        parts: list[bytes] | list[list[str]] | list[str]
        if self.spaced:
            parts = [body.decode().split() for body in bodies]
            codes = np.array([known.get(word, _UNKNOWN) for part in parts for word in part], int)
        elif "".join(self.words).isascii():
            table = bytes(known.get(chr(byte), _UNKNOWN) % 256 for byte in range(256))
            parts = [body.translate(table, b"\n") for body in bodies]
            codes = np.frombuffer(b"".join(parts), np.int8)
        else:
            parts = [body.decode().replace("\n", "") for body in bodies]
            lookup = np.full(0x110000, _UNKNOWN, np.int32)
            lookup[list(map(ord, known))] = list(known.values())
            codes = lookup[np.frombuffer("".join(parts).encode("utf-32-le"), "<u4")]
        if codes.min(initial=0) == _UNKNOWN:
            raise DataError(
                "a record has a symbol that its header does not list; "
                "undo the edit, or remove all but the name from the header"
            )
        return codes.astype(code_type(len(self.alphabet)), copy=False), list(map(len, parts))


def is_header(line: str) -> bool:
    return bool(_HEADER.match(line))


def text(batch: SymbolBatch) -> Iterator[str]:
    spelling = _Spelling.of(batch.alphabet)
    labels = {name: label_cells(column) for name, column in batch.labels.items()}
    headers = [f">{name} entcli={VERSION} {spelling.field}" for name in labels.pop("record")]
    for name, cells in labels.items():
        headers = [f"{header} {name}={cell}" for header, cell in zip(headers, cells, strict=True)]
    for piece in batch.pieces(batch.lengths + 1, _SYMBOLS_A_PIECE):
        records = batch.select(piece)
        codes = records.joined(records.values)
        if len(records) == 1:
            yield headers[piece.start] + "\n"
            for span in spans(len(codes), _SYMBOLS_A_PIECE):
                yield spelling.lines(spelling.spell(codes[span]))
            continue
        spelled, stops = spelling.spell(codes), records.lengths.cumsum().tolist()
        yield "".join(
            f"{header}\n{spelling.lines(spelled[start:stop])}"
            for header, start, stop in zip(headers[piece], [0, *stops], stops, strict=False)
        )


def read(file: Input) -> Iterator[SymbolBatch]:
    for block in file.blocks(b"\n>"):
        entries = (_entry(entry) for entry in block.split(b"\n>"))
        for (field, names), group in groupby(entries, lambda entry: (entry[0], list(entry[1]))):
            _, labels, bodies = zip(*group, strict=True)
            spelling = _Spelling.from_field(field)
            columns = {name: read_label(name, [each[name] for each in labels]) for name in names}
            codes, lengths = spelling.code(list(bodies))
            yield SymbolBatch.packed(codes, lengths, labels=columns, alphabet=spelling.alphabet)


def _entry(entry: bytes) -> tuple[str, dict[str, str], bytes]:
    """The alphabet field, the labels and the body of one record."""
    line, _, body = entry.partition(b"\n")
    header = ">" + line.decode().removeprefix(">")
    if not (match := _HEADER.match(header)):
        raise DataError(
            f"the header {header[:40]!r} is not entcli's, though the first one is; "
            "give the two kinds of record as separate files"
        )
    name, version, field, rest = match.groups()
    if version != VERSION:
        raise DataError(f"these records are in format {version}; upgrade entcli to read them")
    pairs = (pair.partition("=") for pair in rest.split() if "=" in pair)
    labels = {key: value for key, _, value in pairs}
    file = {"file": labels["file"]} if "file" in labels else {}
    return field, file | {"record": name} | labels, body
