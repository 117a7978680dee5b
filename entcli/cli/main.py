"""The entry point, and the one place where errors become a line and an exit status."""

import atexit
import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn

from entcli.cli.messages import report
from entcli.errors import EntcliError, UsageError

INTERRUPTED = 130


def main() -> NoReturn:
    # Our own threads do the parallel work; those of BLAS would only slow the start and ignore
    # --threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Looking for garbage among freshly imported modules would take a tenth of a short run.
    gc.set_threshold(300_000)
    status = execute(sys.argv[1:])
    # A normal exit would wait for kernels that Ctrl-C left running, and take every module apart.
    if status != INTERRUPTED:
        atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()
    os._exit(status)


def execute(arguments: list[str]) -> int:
    """Run a command line and return its exit status."""
    import typer

    from entcli.cli.app import build_application

    try:
        return (
            build_application().main(arguments or ["--help"], "entcli", standalone_mode=False) or 0
        )
    except KeyboardInterrupt:
        return INTERRUPTED
    except typer.TyperException as error:
        report(f"{error.format_message().rstrip('.')}; see --help")
        return UsageError.exit_status
    except EntcliError as error:
        report(str(error))
        return error.exit_status
    except MemoryError:
        report("out of memory; ask for less, or measure the input in parts")
        return EntcliError.exit_status
