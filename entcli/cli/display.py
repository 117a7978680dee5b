"""Progress bars: on a terminal only, and only for work that has lasted a moment."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from entcli.cli.messages import get_console
from entcli.compute.progress import Task, under_way
from entcli.formats.cells import escape_controls

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_MOMENT = 0.5
_REFRESH = 0.1


class _Bars:
    """Mirrors the tasks under way in a rich display, which is built when first needed."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._display: Progress | None = None
        self._rows: dict[Task, TaskID] = {}
        self._quiet_until = 0.0

    def refresh(self) -> None:
        with self.lock:
            if time.monotonic() < self._quiet_until:
                return
            display = self._display = self._display or _start_display()
            tasks = list(under_way)
            for task in self._rows.keys() - tasks:
                display.remove_task(self._rows.pop(task))
            for task in tasks:
                if task not in self._rows:
                    self._rows[task] = display.add_task(
                        escape_controls(task.description), total=task.total
                    )
                display.update(self._rows[task], completed=task.done)
            display.refresh()

    def hide(self) -> None:
        """Clear the bars for a moment. The caller holds the lock."""
        if self._display:
            self._display.stop()
        self._display, self._rows = None, {}
        self._quiet_until = time.monotonic() + _MOMENT


_bars = _Bars()


@contextmanager
def show_progress() -> Iterator[None]:
    """Show the progress of the enclosed work."""
    if not sys.stderr.isatty():
        yield
        return
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(_REFRESH):
            _bars.refresh()

    _bars.hide()
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
        _bars.hide()


@contextmanager
def hide_progress(needed: bool) -> Iterator[None]:
    """Keep the bars out of the way of something written to the same terminal."""
    if not needed:
        yield
        return
    with _bars.lock:
        _bars.hide()
        yield


def _start_display() -> "Progress":
    from rich import progress

    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=get_console(),
        auto_refresh=False,
        transient=True,
        # Otherwise rich would send our data to the terminal instead of down the pipe.
        redirect_stdout=False,
        redirect_stderr=False,
    )
    display.start()
    return display
