"""Writing to standard output, to a stream, or to a file that is replaced only by a whole result."""

import errno
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import BinaryIO

from entcli.cli.extensions import find_compression
from entcli.compute.progress import note
from entcli.errors import EntcliError, UsageError, report_os_errors
from entcli.formats.access import STANDARD_INPUT, opened
from entcli.formats.pipes import has_live_input
from entcli.running.display import hide_progress

_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(\d+)(?:/task/\d+)?)/fd/(\d+)")
_MOST_LINKS = 40
_LARGE_TEXT = 1 << 18


def write(path: Path | None, texts: Iterable[bytes]) -> None:
    try:
        with _open(path) as stream:
            _write_all(stream, _produce(texts))
    except BrokenPipeError:
        pass
    except OSError as error:
        where = path or "standard output"
        raise EntcliError(f"cannot write {where}: {error.strerror or error}") from error


@contextmanager
def guard_outputs(paths: Sequence[Path], inputs: Sequence[str]) -> Iterator[None]:
    """Refuse to overwrite one of the inputs, and clear up after a run that did not finish."""
    for path, name in product(filter(os.path.isfile, paths), inputs):
        source = Path("/dev/stdin" if name == STANDARD_INPUT else name)
        if os.path.exists(source) and path.samefile(source):  # noqa: PTH110
            raise _make_overwrite_error(path)
    has_live_input.clear()
    try:
        yield
    finally:
        for path in paths:
            with suppress(OSError):
                _clear_draft(path)


def refuse_if_read(path: Path) -> None:
    """A source may have read more than the files that were named."""
    if path.is_file() and (path.stat().st_dev, path.stat().st_ino) in opened:
        raise _make_overwrite_error(path)


def _write_all(stream: BinaryIO, texts: Iterator[bytes]) -> None:
    """A large text is written, and perhaps compressed, while the next is being made."""
    is_terminal = stream.isatty()

    def put(text: bytes) -> None:
        with hide_progress(is_terminal):
            stream.write(text)
            stream.flush()

    with ThreadPoolExecutor(1) as writer:
        pending: Future[None] | None = None
        for text in texts:
            if pending:
                pending.result()
            pending = writer.submit(put, text) if len(text) >= _LARGE_TEXT else None
            if not pending:
                put(text)
        if pending:
            pending.result()


def _produce(texts: Iterable[bytes]) -> Iterator[bytes]:
    """A failure while they are made must not pass for one in writing them."""
    with report_os_errors():
        yield from texts


@contextmanager
def _open(path: Path | None) -> Iterator[BinaryIO]:
    with ExitStack() as stack:
        stream = stack.enter_context(_open_target(path))
        if path and (compression := find_compression(path)):
            from xopen import xopen

            stream = stack.enter_context(xopen(stream, "wb", threads=0, format=compression))
        yield stream


@contextmanager
def _open_target(path: Path | None) -> Iterator[BinaryIO]:
    process, descriptor = _find_descriptor(path) if path else (os.getpid(), sys.stdout.fileno())
    if descriptor is not None and process == os.getpid():
        # Our own buffer: Python would try to flush what is left in its own again at exit, noisily.
        with open(descriptor, "wb", closefd=False) as stream:
            _widen_pipe(stream)
            yield stream
    elif path and descriptor is None and (path.is_file() or not path.exists()):
        with _open_draft(path) as stream:
            yield stream
    else:
        with Path(str(path)).open("ab") as stream:
            yield stream


def _find_descriptor(path: Path) -> tuple[int, int | None]:
    """The process and its open file that a path such as /dev/stdout stands for, if it does.

    A regular file may lie behind it, but the shell has already said whether to append to that.
    """
    for _ in range(_MOST_LINKS):
        path = Path(os.path.realpath(path.parent), path.name)
        if match := _DESCRIPTOR.fullmatch(str(path)):
            return int(match[1] or os.getpid()), int(match[2])
        if not path.is_symlink():
            return os.getpid(), None
        path = path.parent / path.readlink()
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))


def _widen_pipe(stream: BinaryIO) -> None:
    """Linux lets a pipe hold more than its 64 kB, which spares both ends most of their waits."""
    with suppress(ImportError, AttributeError, OSError):
        import fcntl

        fcntl.fcntl(stream, fcntl.F_SETPIPE_SZ, 1 << 20)


@contextmanager
def _open_draft(path: Path) -> Iterator[BinaryIO]:
    """Write beside the file, and take its place only if all went well."""
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    with _name_draft(path).open("wb") as stream:
        yield stream
    refuse_if_read(path)
    if path.exists():
        shutil.copymode(path, _name_draft(path))
    _name_draft(path).replace(os.path.realpath(path))


def _clear_draft(path: Path) -> None:
    """Results from live data could not be computed again, so those are kept under another name."""
    draft = _name_draft(path)
    if has_live_input.is_set() and draft.stat().st_size:
        kept = draft.rename(draft.with_name(f"unfinished-{os.getpid()}-{path.name}"))
        note(f"the results so far are in {kept}")
    else:
        draft.unlink()


def _make_overwrite_error(path: Path) -> UsageError:
    return UsageError(f"the output would overwrite the input {path}; choose another name")


def _name_draft(path: Path) -> Path:
    target = Path(os.path.realpath(path))
    return target.parent / f".entcli-{os.getpid()}-{zlib.crc32(os.fsencode(target.name)):x}"
