"""The errors a user can cause. Each is one line, and says what to do."""

from collections.abc import Iterator
from contextlib import contextmanager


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
