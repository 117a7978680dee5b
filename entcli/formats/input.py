"""An input file: opened once, decompressed, and open to a look at its start even if a pipe."""

import codecs
import io
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO

from entcli.compute.progress import progress
from entcli.errors import DataError
from entcli.formats.access import STANDARD_INPUT, check_access, name_after_file, remember
from entcli.formats.compression import open_decompressed
from entcli.formats.encoding import decode

_HEAD_SIZE = 1 << 16
_BLOCK_SIZE = 1 << 22


class Input:
    """What a source reads.

    `name` is what to call it in a record, `head` its first 64 kB, and `literal` says that it is
    a string from Python. `path` is where it lies, if it is a file on disk. `keeps_originals` asks
    for each batch's `originals`, since its records may be written out again.
    """

    keeps_originals = False

    def __init__(
        self,
        stream: IO[bytes],
        name: str,
        literal: bool = False,
        advance: Callable[[], None] = lambda: None,
        path: Path | None = None,
    ) -> None:
        self.name, self.literal, self.path = name, literal, path
        self._stream, self._advance = stream, advance
        self._content: bytes | None = None
        self.head = self._unread = self._read(_HEAD_SIZE)
        if not self.head:
            raise DataError("it is empty; check the file, or the command that made it")

    @cached_property
    def lines(self) -> list[str]:
        """The lines of `head`, as far as they are ASCII: enough to tell a format by."""
        text = self.head.decode("utf-16" if self._is_wide else "utf-8-sig", "replace")
        lines = re.split(r"\r\n|\r|\n", text)
        cut_short = len(self.head) == _HEAD_SIZE and len(lines) > 1 and len(lines[-1]) < 1000
        return lines[:-1] if cut_short else lines

    def read(self) -> bytes:
        """All of its bytes. They are kept, so it can be called again."""
        if self._content is None:
            buffer = io.BytesIO()
            buffer.writelines(self._chunks())
            self._content = buffer.getvalue()
        return self._content

    def text(self, encoding: str | None = None) -> str:
        """All of it as text, in the encoding given or else the one detected."""
        encoding = encoding or ("utf-8" if self.literal else None)
        return decode(self.read(), encoding).removeprefix("\ufeff")

    def blocks(self, boundary: bytes = b"\n") -> Iterator[bytes]:
        """Its text as bytes with `\\n` line ends, in large blocks cut where `boundary` occurs.

        A block ends after the boundary's first byte: `b"\\n>"` keeps FASTA records whole.
        """
        held = io.BytesIO()
        for chunk in self._text_chunks():
            # One byte is found many times faster than two.
            if cut := boundary[-1:] in chunk and chunk.rfind(boundary) + 1:
                held.write(memoryview(chunk)[:cut])
                yield _normalise_newlines(_drain(held))
                self._advance()
            held.write(memoryview(chunk)[cut:])
        if held.tell():
            yield _normalise_newlines(_drain(held))

    @property
    def _is_wide(self) -> bool:
        return self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))

    def _text_chunks(self) -> Iterator[bytes]:
        if self._is_wide:
            return iter([self.text().encode()])
        self._unread = self._unread.removeprefix(codecs.BOM_UTF8)
        return self._chunks()

    def _chunks(self) -> Iterator[bytes]:
        chunk, self._unread = self._unread + self._read(_BLOCK_SIZE), b""
        while chunk:
            yield chunk
            chunk = self._read(_BLOCK_SIZE)

    def _read(self, size: int) -> bytes:
        try:
            return self._stream.read(size)
        except MemoryError:
            raise
        except Exception as error:  # Each decompressor has error classes of its own.
            raise DataError(f"it is damaged or cut short ({error}); get a new copy") from error


@contextmanager
def open_input(path: str) -> Iterator[Input]:
    """Open a file, or standard input for `-`."""
    check_access(path)
    name = name_after_file(path)
    descriptor = _find_standard_input() if path == STANDARD_INPUT else None
    with ExitStack() as stack:
        try:
            if descriptor is None:
                descriptor = stack.enter_context(Path(path).open("rb", buffering=0)).fileno()
            raw = stack.enter_context(open(descriptor, "rb", closefd=False))
            stream = stack.enter_context(open_decompressed(raw))
        except ValueError as error:
            raise DataError("it is no valid path") from error
        except OSError as error:
            raise DataError(f"{(error.strerror or str(error)).lower()}; check the path") from error
        status = os.fstat(descriptor)
        remember(Path(path), status)
        if not stat.S_ISREG(status.st_mode):
            yield Input(stream, name)
            return
        task = stack.enter_context(progress(name, status.st_size))

        def advance() -> None:
            task.done = raw.tell()

        yield Input(
            stream, name, advance=advance, path=None if path == STANDARD_INPUT else Path(path)
        )


@contextmanager
def open_literal(text: str) -> Iterator[Input]:
    """A string from Python, as an input."""
    yield Input(io.BytesIO(text.encode()), "data", literal=True)


def _find_standard_input() -> int:
    try:
        return sys.stdin.fileno()
    # Python makes it None if it was closed from the start.
    except (AttributeError, ValueError):
        raise DataError("standard input is closed; name a file") from None


def _drain(buffer: io.BytesIO) -> bytes:
    """Its content, which is handed over without a copy."""
    content = buffer.getvalue()
    buffer.__init__()  # type: ignore[misc]
    return content


def _normalise_newlines(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
