"""Running a library's compiled parser where a damaged file cannot take the whole process down."""

import faulthandler
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, TypeVar

Content = TypeVar("Content")


def call_in_child(parse: Callable[[], Content]) -> Content:
    """Call `parse` in a child process, and raise a `ValueError` if that crashes.

    The child is forked, since importing the library anew takes longer than parsing most files.
    """
    if not hasattr(os, "fork"):
        return parse()
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as answers, os.fdopen(writing, "wb") as sender:
        if not (child := os.fork()):
            try:
                answers.close()
                _send_outcome(parse, sender)
            finally:
                os._exit(0)
        sender.close()
        try:
            content, error = pickle.load(answers)
        except (EOFError, pickle.UnpicklingError):
            raise ValueError("its structure is damaged") from None
        finally:
            answers.close()
            with suppress(ChildProcessError):
                os.waitpid(child, 0)
    if error:
        raise error
    return content


def _send_outcome(parse: Callable[[], object], sender: BinaryIO) -> None:
    import resource

    # A crash is an expected outcome here, and should leave neither a report nor a core file.
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    outcome: tuple[object, Exception | None]
    try:
        outcome = parse(), None
    except Exception as error:
        outcome = None, error
    pickle.dump(outcome, sender, pickle.HIGHEST_PROTOCOL)
    sender.flush()
