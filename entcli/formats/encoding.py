"""Turning bytes into text."""

import codecs
import re

from entcli.compute.progress import note
from entcli.errors import DataError, UsageError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
            "utf-32-le", "utf-32-be")  # fmt: skip
_LATIN = ("cp1252", "cp1250", "cp1254", "cp1257", "iso8859-2", "mac_roman", "cp850")
_OTHER_SCRIPTS = ("cp1251", "koi8-r", "koi8-u", "cp866", "mac_cyrillic", "iso8859-5", "cp1253",
                  "iso8859-7", "cp1255", "cp1256", "cp874", "gb18030", "big5hkscs", "cp932",
                  "euc_jis_2004", "cp949")  # fmt: skip
# Accents and units come singly or in pairs, while the words of other scripts make longer runs.
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}")
_SAMPLE_SIZE = 1 << 18
_REPLACEMENT = "\ufffd"


def decode(raw: bytes, encoding: str | None) -> str:
    """The text, in the encoding given or else the one detected."""
    encoding = encoding or _detect_encoding(raw)
    try:
        return raw.decode(encoding)
    except LookupError:
        raise UsageError(f"there is no encoding {encoding!r}; try utf-8") from None
    except UnicodeError as error:
        if not (codecs.lookup(encoding).name.startswith("utf-8") and _is_blemished_utf8(raw)):
            raise DataError(f"it is not {encoding} ({error}); name another --encoding") from None
    text = raw.decode(errors="replace")
    note(f"stray bytes that are not UTF-8 are read as U+FFFD: {text.count(_REPLACEMENT):,} in all")
    return text


def _detect_encoding(raw: bytes) -> str:
    import chardet

    is_latin = not _OTHER_SCRIPT.search(raw, 0, _SAMPLE_SIZE)
    candidates = _UNICODE + _LATIN + (() if is_latin else _OTHER_SCRIPTS)
    guess = chardet.detect(raw, max_bytes=len(raw), include_encodings=candidates)
    if (encoding := guess["encoding"]) is None:
        raise DataError("it is not text; name its --encoding, or read it with `bytes`")
    if encoding.lower() in _UNICODE:
        return encoding
    if _is_blemished_utf8(raw):
        raise DataError("it seems to be UTF-8 with stray bytes; if so, give --encoding utf-8")
    # A unit in a header is too little to be confident of, but is the same in most code pages.
    if guess["confidence"] > chardet.MINIMUM_THRESHOLD or (
        is_latin and raw.decode(encoding, "replace") == raw.decode("cp1252", "replace")
    ):
        return encoding
    raise DataError(
        "its encoding is uncertain; name it, as in --encoding cp1252 (Western), "
        "cp1250 (Central European), cp1251 (Cyrillic) or cp932 (Japanese)"
    )


def _is_blemished_utf8(raw: bytes) -> bool:
    """Whether at least half of its characters beyond ASCII are valid UTF-8."""
    text = raw.decode(errors="replace")
    return 2 * text.count(_REPLACEMENT) <= len(text) - len(text.encode("ascii", "ignore"))
