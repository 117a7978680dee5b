"""The errors a user can cause. Each is one line, and says what to do."""

from collections.abc import Iterator
from contextlib import contextmanager


class EntcliError(ValueError):
    """The base class of entcli's errors, which the shell shows as one line with no traceback."""

    exit_status = 1


class DataError(EntcliError):
    """The input is missing, malformed or of the wrong kind."""


class UsageError(EntcliError):
    """The command or its options are wrong, whatever the input."""

    exit_status = 2


@contextmanager
def report_os_errors() -> Iterator[None]:
    """Turn an OSError, as from a file that a plugin opened itself, into a one-line error."""
    try:
        yield
    except OSError as error:
        raise EntcliError(str(error)) from error
