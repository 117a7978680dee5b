"""Writing to standard output, or to a file that is replaced only by a whole result."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import BinaryIO

from entcli.cli.display import hide_progress
from entcli.errors import EntcliError, UsageError, report_os_errors
from entcli.formats.access import STANDARD_INPUT, opened


def write(path: Path | None, texts: Iterable[bytes]) -> None:
    try:
        with _open_draft(path) if path else _open_standard_output() as stream:
            for text in _produce(texts):
                with hide_progress(stream.isatty()):
                    stream.write(text)
                    stream.flush()
    except BrokenPipeError:
        pass
    except OSError as error:
        where = path or "standard output"
        raise EntcliError(f"cannot write {where}: {error.strerror or error}") from error


def _produce(texts: Iterable[bytes]) -> Iterator[bytes]:
    """A failure while they are made must not pass for one in writing them."""
    with report_os_errors():
        yield from texts


@contextmanager
def guard_outputs(paths: Sequence[Path], inputs: Sequence[str]) -> Iterator[None]:
    """Refuse to overwrite one of the inputs, and remove what a run that did not finish wrote."""
    for path, name in product(filter(Path.is_file, paths), inputs):
        source = Path("/dev/stdin" if name == STANDARD_INPUT else name)
        if os.path.exists(source) and path.samefile(source):  # noqa: PTH110
            raise _make_overwrite_error(path)
    try:
        yield
    finally:
        for path in paths:
            with suppress(OSError):
                _name_draft(path).unlink()


@contextmanager
def _open_standard_output() -> Iterator[BinaryIO]:
    # Our own buffer: Python would try to flush what is left in its own again at exit, noisily.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        # Linux lets a pipe hold more than its 64 kB, which spares both ends most of their waits.
        with suppress(ImportError, AttributeError, OSError):
            import fcntl

            fcntl.fcntl(stream, fcntl.F_SETPIPE_SZ, 1 << 20)
        yield stream


@contextmanager
def _open_draft(path: Path) -> Iterator[BinaryIO]:
    """Write beside the file, and take its place only if all went well."""
    if path.exists() and not path.is_file():
        with path.open("wb") as stream:
            yield stream
        return
    from xopen import xopen

    with xopen(_name_draft(path), "wb", threads=0) as stream:
        yield stream
    if path.exists():
        # A source may have read more than the files that were named.
        if (path.stat().st_dev, path.stat().st_ino) in opened:
            raise _make_overwrite_error(path)
        shutil.copymode(path, _name_draft(path))
    _name_draft(path).replace(path.resolve())


def _make_overwrite_error(path: Path) -> UsageError:
    return UsageError(f"the output would overwrite the input {path}; choose another name")


def _name_draft(path: Path) -> Path:
    return path.resolve().with_name(f".entcli-{os.getpid()}{path.suffix}")
