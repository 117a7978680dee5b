"""What is under way, and how far along. The command line draws it; Python callers pay nothing."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

log = logging.getLogger("entcli")


@dataclass(eq=False)
class Task:
    """A stretch of work. Whoever does it raises `done` towards `total`."""

    description: str
    total: float | None
    done: float = 0


under_way: list[Task] = []


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Task]:
    """Announce work that may take long enough to deserve a progress bar."""
    task = Task(description, total)
    under_way.append(task)
    try:
        yield task
    finally:
        under_way.remove(task)


def note(message: str) -> None:
    """Tell the user something that is neither data nor an error."""
    log.warning(message)
