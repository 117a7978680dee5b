"""Progress bars on standard error, if that is a terminal."""

import sys

from entcli.cli.messages import get_console
from entcli.running.display import Terminal, Watch


def show_progress(elsewhere: bool = False) -> Watch:
    """Show the progress of the enclosed work, which may be `elsewhere`, as on a cluster."""
    return Watch((lambda: Terminal(get_console())) if sys.stderr.isatty() else None, elsewhere)
