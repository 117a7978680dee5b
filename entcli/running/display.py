"""Progress bars: on a terminal or in a notebook, and only for work that has lasted a moment."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol

from entcli.compute.progress import Task, under_way
from entcli.formats.cells import escape_controls

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress, TaskID

_MOMENT = 0.5
_REFRESH = 0.1


class Screen(Protocol):
    """A place where `bars` are shown, from the first `draw` until `clear`."""

    bars: "Progress"

    def draw(self) -> None: ...

    def clear(self) -> None: ...


class Terminal:
    def __init__(self, console: "Console") -> None:
        self.bars = _make_bars(console)
        self.bars.start()

    def draw(self) -> None:
        self.bars.refresh()

    def clear(self) -> None:
        self.bars.stop()


class Notebook:
    """One output of the running cell, which is replaced. rich's own way would need ipywidgets."""

    def __init__(self) -> None:
        self.bars = _make_bars(None)
        self._output: Any = None

    def draw(self) -> None:
        picture = self.bars.make_tasks_table(self.bars.tasks)
        if self._output:
            self._output.update(picture)
        else:
            self._output = sys.modules["IPython.display"].display(picture, display_id=True)

    def clear(self) -> None:
        if self._output:
            self._output.update({"text/plain": ""}, raw=True)


class _Watcher:
    """Mirrors the tasks under way on a screen, which is opened when first needed.

    Its thread outlives a run by a moment, so that a loop of short runs does not start one each.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._runs: list[Callable[[], Screen]] = []
        self._thread: threading.Thread | None = None
        self._screen: Screen | None = None
        self._rows: dict[Task, TaskID] = {}
        self._quiet_until = 0.0

    def begin(self, open_screen: Callable[[], Screen]) -> None:
        with self.lock:
            if not self._runs:
                self.hide()
            self._runs.append(open_screen)
            if self._thread is None:
                self._thread = threading.Thread(target=self._watch, daemon=True)
                self._thread.start()

    def end(self) -> None:
        with self.lock:
            self._runs.pop()
            if not self._runs:
                self.hide()

    def hide(self) -> None:
        """Clear the bars for a moment. The caller holds the lock."""
        if self._screen:
            self._screen.clear()
            self._screen, self._rows = None, {}
        self._quiet_until = time.monotonic() + _MOMENT

    def _watch(self) -> None:
        while True:
            time.sleep(_REFRESH)
            with self.lock:
                if not self._runs:
                    self._thread = None
                    return
                if time.monotonic() >= self._quiet_until:
                    self._refresh()

    def _refresh(self) -> None:
        screen = self._screen = self._screen or self._runs[-1]()
        tasks = list(under_way)
        for task in self._rows.keys() - tasks:
            screen.bars.remove_task(self._rows.pop(task))
        for task in tasks:
            if task not in self._rows:
                description = escape_controls(task.description)
                self._rows[task] = screen.bars.add_task(description, total=task.total)
            screen.bars.update(self._rows[task], completed=task.done)
        screen.draw()


_watcher = _Watcher()
if hasattr(os, "register_at_fork"):
    # A forked child inherits the lock, perhaps held, but not the thread.
    os.register_at_fork(after_in_child=_watcher.__init__)  # type: ignore[misc]


@contextmanager
def draw_progress(open_screen: Callable[[], Screen]) -> Iterator[None]:
    """Show the progress of the enclosed work."""
    _watcher.begin(open_screen)
    try:
        yield
    finally:
        _watcher.end()


@contextmanager
def hide_progress(needed: bool) -> Iterator[None]:
    """Keep the bars out of the way of something written to the same terminal."""
    if not needed:
        yield
        return
    with _watcher.lock:
        _watcher.hide()
        yield


def _make_bars(console: "Console | None") -> "Progress":
    from rich import progress

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        auto_refresh=False,
        transient=True,
        # Otherwise rich would send our data to the terminal instead of down the pipe.
        redirect_stdout=False,
        redirect_stderr=False,
    )
