"""The errors a user can cause. Each is one line, and says what to do."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


class EntcliError(ValueError):
    """Base of every error that is reported without a traceback."""

    exit_status = 1


class DataError(EntcliError):
    """The input is missing, malformed or of the wrong kind."""


class UsageError(EntcliError):
    """The command or its options are wrong, whatever the input."""

    exit_status = 2


@contextmanager
def report_os_errors() -> Iterator[None]:
    """A plugin may open files of its own, and the system's refusal is then all there is to say."""
    try:
        yield
    except OSError as error:
        raise EntcliError(str(error)) from error


def require_memory(size: float, asked: float, things: str, remedy: str) -> None:
    """Refuse work on `asked` of some `things`, if this process cannot have its `size` in bytes."""
    limit = _find_memory_limit()
    if size > limit:
        raise UsageError(
            f"{asked:,.0f} {things} would need {size / 1e9:,.1f} GB of memory, and about "
            f"{float(f'{asked * limit / size:.2g}'):,.0f} would fit; {remedy}"
        )


@cache
def _find_memory_limit() -> float:
    if os.name != "posix":
        return float("inf")
    import resource

    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return installed if cap == resource.RLIM_INFINITY else min(cap, installed)
