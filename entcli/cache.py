"""What is kept between runs to save time. Losing it costs only that time."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

_DIGEST_SIZE = hashlib.sha256().digest_size


def load_or_make(name: str, key: object, make: Callable[[], bytes]) -> bytes:
    """What `make` gave before for this name and key, unless that is damaged; else what it gives."""
    folder = Path(os.environ.get("ENTCLI_CACHE") or user_cache_path("entcli"))
    path = folder / f"{name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}"
    with suppress(OSError):
        saved = path.read_bytes()
        if hashlib.sha256(content := saved[_DIGEST_SIZE:]).digest() == saved[:_DIGEST_SIZE]:
            return content
    content = make()
    # Renaming is atomic, so processes that write at the same time need no lock.
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(hashlib.sha256(content).digest() + content)
        draft.replace(path)
    return content
