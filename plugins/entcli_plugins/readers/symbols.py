"""Characters or words as symbols, from a whole text or from a pipe that is still open."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from entcli import DataError, Input, SymbolBatch, Symbols

_LINE_ENDS, _WHITE_SPACE = "[\r\n]", r"\s"
# If every symbol of a text occurs in this first fraction of it, more are unlikely to come.
_EARLY = 0.01


def find_layout(text: str) -> str:
    """A regular expression for the characters that only lay the text out, and are skipped."""
    return _WHITE_SPACE if "".join(text.split()).isdigit() else _LINE_ENDS


def code_symbols(text: str, tokens: bool, layout: str) -> Symbols:
    text = unicodedata.normalize("NFC", text)
    if tokens:
        return Symbols.from_tokens(text.split())
    if layout == _WHITE_SPACE:
        return Symbols.from_tokens("".join(text.split()))
    return Symbols.from_tokens(re.sub(layout, "", text) if layout else text)


def follow_symbols(file: Input, tokens: bool, encoding: str | None) -> Iterator[SymbolBatch] | None:
    """The parts of its record as they arrive, or None if it has to be read to its end first.

    Some measures depend on the size of the alphabet, so a fast pipe is read whole while new symbols
    are to be expected.
    """
    for arrived in file.glimpses():
        text = arrived.decode("utf-8-sig", "replace")
        if encoding or "\0" in text or "\ufffd" in text[:-1]:
            return None
        layout = find_layout(text)
        early = code_symbols(text[: int(_EARLY * len(text))], tokens, layout).alphabet
        if file.is_slow or set(early) >= set(code_symbols(text, tokens, layout).alphabet):
            return _read_parts(file, tokens, layout)
    return None


def _read_parts(file: Input, tokens: bool, layout: str) -> Iterator[SymbolBatch]:
    def make_part(text: str, continues: bool) -> SymbolBatch:
        if not tokens and layout == _WHITE_SPACE and text.strip() and find_layout(text) != layout:
            raise DataError(
                "it began as digits only, and now has other symbols; save it to a file first"
            )
        part = SymbolBatch.from_records([code_symbols(text, tokens, layout)])
        return replace(part, continues=continues)

    rest, has_separate_accents = "", False
    try:
        for text in codecs.iterdecode(file.blocks(b""), "utf-8"):
            text = rest + text
            has_separate_accents |= not unicodedata.is_normalized("NFC", text)
            text, rest = unicodedata.normalize("NFC", text), ""
            # The next block may bring the end of the last word, or the accent of the last letter.
            if (tokens or has_separate_accents) and not text[-1].isspace():
                rest = text.rsplit(None, 1)[-1] if tokens else text[-1]
            yield make_part(text.removesuffix(rest), continues=True)
    except UnicodeError as error:
        raise DataError(f"it is not UTF-8 ({error}); name its --encoding") from None
    yield make_part(rest, continues=False)
