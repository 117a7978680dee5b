"""Progress bars on standard error, if that is a terminal."""

import sys
from contextlib import AbstractContextManager, nullcontext

from entcli.cli.messages import get_console
from entcli.running.display import Terminal, draw_progress


def show_progress() -> AbstractContextManager[None]:
    """Show the progress of the enclosed work."""
    return draw_progress(lambda: Terminal(get_console())) if sys.stderr.isatty() else nullcontext()
