"""The `console` blocks of the manual: running them as a reader would, and comparing their output.

A block shows what a terminal shows. Only the spacing, the rule under a table's header and the last
digit of a decimal may differ, and `...` stands for words or, on a line of its own, for lines. Lines
that start with `entcli:` are messages, which come by standard error.
"""

import os
import pty
import re
import subprocess
import sys
import tempfile
import termios
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

ELLIPSIS = "..."
DECIMAL = re.compile(r"-?\d+(\.\d+(e[-+]?\d+)?|e[-+]\d+)")
COLOUR = re.compile(r"\x1b\[[\d;]*m")


def parse_transcript(block):
    """Each command of a block, with the lines that are shown under it."""
    found = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block)
    return [(command, shown.splitlines()) for command, shown in found]


def run_on_terminal(command, folder):
    """The exit status of a line of bash, the lines that it prints, and its messages."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryFile("w+") as errors, os.fdopen(screen, "rb", 0) as output:
        process = subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=folder,
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=terminal,
            stderr=errors,
        )
        os.close(terminal)
        printed = b""
        # Linux reports the end of a terminal's output as an error.
        with suppress(OSError):
            while piece := output.read(1 << 16):
                printed += piece
        status = process.wait()
        errors.seek(0)
        return status, COLOUR.sub("", printed.decode()).splitlines(), errors.read().splitlines()


def lines_agree(shown, printed):
    def agree(*line):
        return _match(*line, ELLIPSIS, _words_agree)

    return _match(_split_lines(shown), _split_lines(printed), [ELLIPSIS], agree)


def _split_lines(lines):
    """A table repeats its header if a late row widens a column, which depends on the timing."""
    rows = [line.split() for line in lines if line.strip()]
    rules = [index for index, row in enumerate(rows) if not row[0].strip("─")]
    header = rows[: rules[0]] if rules else []
    return header + [row for row in rows if row not in header and row[0].strip("─")]


def _match(shown, printed, wildcard, agree):
    """Whether two lists agree item by item, where the wildcard stands for one item or more."""
    ends = {0}
    for item in shown:
        if item == wildcard:
            ends = set(range(min(ends, default=len(printed)) + 1, len(printed) + 1))
        else:
            ends = {end + 1 for end in ends if end < len(printed) and agree(item, printed[end])}
    return len(printed) in ends


def _words_agree(shown, printed):
    if not (DECIMAL.fullmatch(shown) and DECIMAL.fullmatch(printed)):
        return shown == printed
    last_digit = Decimal(1).scaleb(Decimal(shown).as_tuple().exponent)
    # At full precision, another processor may change several of the last digits.
    tolerance = max(last_digit, abs(Decimal(shown)) * Decimal("1e-12"))
    return abs(Decimal(shown) - Decimal(printed)) <= tolerance
