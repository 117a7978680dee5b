import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from entcli import DataError, Guess, Input, Option, Series, source
from entcli_plugins.readers.recordings.channels import Channels
from entcli_plugins.readers.recordings.companions import find_file, read_file, strip_compression

_SIGNAL_FILES = (".hea", ".dat", ".mat")
_ANNOTATION_FILES = (".atr", ".qrs", ".ecg", ".ann", ".wqrs", ".gqrs", ".sqrs", ".xqrs")


def _states_rate(file: Input) -> bool:
    """Whether it starts with the note in which an annotation file gives its sampling rate."""
    return file.head.startswith(b"\0X") and file.head.startswith(b"\xfc## time resolution", 3)


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    """Signal and annotation files are bare binary, so here the name has to tell."""
    if _states_rate(file):
        return Guess.CERTAIN
    if file.path is None:
        lines = [line for line in file.lines if line.strip() and not line.startswith("#")]
        is_header = len(lines) > 1 and re.match(r"\S+\.dat \d", lines[1])
        return Guess.CERTAIN if is_header else Guess.NO
    path, is_binary = strip_compression(file.path), b"\0" in file.head
    is_known = path.suffix in _SIGNAL_FILES + _ANNOTATION_FILES
    if path.suffix == ".atr" or (is_known and find_file(path.with_suffix(".hea"))):
        return Guess.CERTAIN
    if not is_binary or not path.suffix:
        return Guess.NO
    # An annotator may have any name. Text in UTF-16 has zero bytes too.
    if path.suffix.endswith("qrs") or find_file(path.with_suffix(".hea")):
        return Guess.NO if file.head.startswith((b"\xff\xfe", b"\xfe\xff")) else Guess.LIKELY
    return Guess.POSSIBLE if is_known else Guess.NO


@source(recognise=_recognise)
def wfdb(
    file: Input,
    channel: Channels = None,
    annotations: Annotated[
        str | None,
        Option("Give the RR intervals of this annotator, as atr.", excludes=("channel",)),
    ] = None,
) -> Iterator[Series]:
    """The channels or the RR intervals of a WFDB record. Needs the extra [wfdb].

    The .hea or .dat file gives the channels. An annotation file, such as .atr, gives the intervals
    between its beats in seconds, each with the time and the label of the beat that ends it. An
    interval across an unreadable stretch is a gap.

    Example: entcli wfdb examples/made_up.hea then sampen
    """
    from entcli_plugins.readers.recordings.wfdb import read_intervals, read_signals

    if file.path is None:
        if _states_rate(file):
            return iter(read_intervals(file.read(), None, channel))
        raise DataError("a WFDB record is several files, and cannot come by a pipe; give its path")
    path = strip_compression(file.path).absolute()
    if annotations:
        path = path.parent / f"{path.stem}.{annotations.lstrip('.')}"
        return iter(read_intervals(read_file(path), path, None))
    if _is_signal_file(path):
        return read_signals(path.with_suffix(".hea"), channel)
    return iter(read_intervals(file.read(), path, channel))


def _is_signal_file(path: Path) -> bool:
    """It may have any name that the header gives it."""
    if path.suffix in _SIGNAL_FILES:
        return True
    header = path.with_suffix(".hea")
    lines = read_file(header).splitlines() if find_file(header) else []
    return any(line.split()[:1] == [os.fsencode(path.name)] for line in lines[1:])
