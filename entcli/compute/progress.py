"""What is under way, and how far along. The command line draws it; Python callers pay nothing."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")

log = logging.getLogger("entcli")

COMPILING = "compiling kernels (first run only)"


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


def tracked(items: Sequence[Item], description: str) -> Iterator[Item]:
    """The items in turn, shown as progress if there are several."""
    if len(items) == 1:
        yield items[0]
        return
    with progress(description, len(items)) as task:
        for item in items:
            yield item
            task.done += 1


def note(message: str) -> None:
    """Tell the user something that is neither data nor an error."""
    log.warning(message)
