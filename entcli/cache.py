"""What is kept between runs to save time. Losing it costs only that time."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_dir

_DIGEST_SIZE = hashlib.sha256().digest_size


def load_or_make(name: str, key: object, make: Callable[[], bytes]) -> bytes:
    """What `make` gave before for this name and key, unless that is damaged; else what it gives."""
    if (content := load(name, key)) is None:
        save(name, key, content := make())
    return content


def load(name: str, key: object) -> bytes | None:
    """What was saved under this name and key, or None if it is missing or damaged."""
    with suppress(OSError):
        saved = _locate(name, key).read_bytes()
        if hashlib.sha256(content := saved[_DIGEST_SIZE:]).digest() == saved[:_DIGEST_SIZE]:
            return content
    return None


def save(name: str, key: object, content: bytes) -> None:
    """Keep the content, if the cache can be written."""
    path = _locate(name, key)
    # Renaming is atomic, so processes that write at the same time need no lock.
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(hashlib.sha256(content).digest() + content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _locate(name: str, key: object) -> Path:
    folder = os.environ.get("ENTCLI_CACHE") or user_cache_dir("entcli")
    return Path(folder, f"{name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}")
