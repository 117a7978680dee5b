"""Which files have been read, and which of them a worker elsewhere could read too."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from entcli.errors import UsageError

STANDARD_INPUT = "-"

# Every file that has been read, by device and number, so that none is overwritten.
opened: dict[tuple[int, int], Path] = {}
_shared_only = ContextVar("shared_only", default=False)


def remember(path: Path, status: os.stat_result) -> None:
    opened[status.st_dev, status.st_ino] = path.absolute()


def require_shared(path: str) -> None:
    """Refuse what only this process can read."""
    is_stream = os.path.exists(path) and not (Path(path).is_file() or Path(path).is_dir())  # noqa: PTH110
    if path == STANDARD_INPUT or is_stream or re.match("/dev/(stdin|fd/)|/proc/self/", path):
        raise UsageError(
            "with --scheduler the workers read the input, so it cannot be standard input or a "
            "pipe; save it where they can reach it, and give that path"
        )


def check_access(path: str) -> None:
    if _shared_only.get():
        require_shared(path)


@contextmanager
def allow_shared_files_only() -> Iterator[None]:
    token = _shared_only.set(True)
    try:
        yield
    finally:
        _shared_only.reset(token)
