"""Running a command line that has been understood."""

import logging
import sys
from collections.abc import Iterator
from typing import Any

from entcli.cli.display import progress_shown
from entcli.cli.messages import report
from entcli.cli.parsing import Line
from entcli.compute.progress import log
from entcli.compute.threads import use_threads
from entcli.errors import DataError, UsageError
from entcli.formats.input import STANDARD_INPUT


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        report(record.getMessage(), "dim")


class _FailedFiles(Exception):
    """Raised after the last result, so that -o does not take a partial result for a whole one."""


def run_line(line: Line) -> int:
    """Write the results, and return the exit status."""
    pipeline = line.pipeline
    if pipeline.reads_files and not line.files and sys.stdin.isatty():
        raise UsageError(f"{pipeline.first.name} needs a file, or data on standard input")
    files = line.files or [STANDARD_INPUT]
    line.output.protect([*files, *pipeline.first.texts()])
    results = _of_files(line, files) if pipeline.reads_files else pipeline.generated()
    write = line.output.write_tables if pipeline.measurement else line.output.write_records
    log.handlers = [_Notes()]
    try:
        with use_threads(line.settings.threads), progress_shown():
            write(results)
    except _FailedFiles:
        return DataError.exit_status
    return 0


def _of_files(line: Line, files: list[str]) -> Iterator[Any]:
    """A bad file is reported at once, and the others are still measured."""
    failed = False

    def carry_on(error: DataError) -> None:
        nonlocal failed
        failed = True
        report(str(error))

    yield from line.pipeline.on_files(files, carry_on)
    if failed:
        raise _FailedFiles
