import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from entcli import DataError, Guess, Input, Option, Series, open_input, source
from entcli_plugins.readers.extras import explain_library_errors, import_extra
from entcli_plugins.readers.recordings.channels import Channels, choose_channels, make_channel

_COMPRESSIONS = ("", ".gz", ".bz2", ".xz", ".zst")
_SIGNAL_FILES = (".hea", ".dat", ".mat")
_ANNOTATION_FILES = (".atr", ".qrs", ".ecg", ".ann", ".wqrs", ".gqrs")
# The annotations that mark a beat, rather than a change of rhythm, noise or a comment.
_BEATS = list("NLRBAaJSVrFejnE/fQ?")


def _strip_compression(path: Path) -> Path:
    return path.with_suffix("") if path.suffix in _COMPRESSIONS else path


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    """Signal and annotation files are bare binary, so here the name has to tell."""
    if file.path is None:
        lines = [line for line in file.lines if line.strip() and not line.startswith("#")]
        is_header = len(lines) > 1 and re.match(r"\S+\.dat \d", lines[1])
        return Guess.CERTAIN if is_header else Guess.NO
    path = _strip_compression(file.path)
    has_header = (
        path.suffix in _SIGNAL_FILES + _ANNOTATION_FILES and path.with_suffix(".hea").exists()
    )
    return Guess.CERTAIN if has_header or path.suffix == ".atr" else Guess.NO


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
    between its beats in seconds, each with the time and the label of the beat that ends it.

    Example: entcli wfdb examples/made_up.hea then sampen
    """
    if file.path is None:
        raise DataError("a WFDB record is several files, and cannot come by a pipe; give its path")
    reader = import_extra("wfdb", "wfdb", "wfdb")
    path = _strip_compression(file.path).absolute()
    if annotations or path.suffix not in _SIGNAL_FILES:
        yield _read_intervals(
            reader, path.with_suffix(f".{annotations}" if annotations else path.suffix)
        )
        return
    with tempfile.TemporaryDirectory() as folder, explain_library_errors("WFDB"):
        header = reader.rdheader(str(path.with_suffix("")))
        record = reader.rdrecord(
            _unpack(path, getattr(header, "file_name", None) or [], Path(folder)),
            smooth_frames=False,
        )
    names = [name or str(number) for number, name in enumerate(record.sig_name or [], 1)]
    for index in choose_channels(names, channel):
        rate = record.fs * record.samps_per_frame[index]
        yield make_channel(names[index], record.e_p_signal[index], rate)


def _read_intervals(reader: Any, path: Path) -> Series:
    with tempfile.TemporaryDirectory() as folder, explain_library_errors("WFDB"):
        record = _unpack(path, [path.name], Path(folder))
        if not (Path(folder) / path.name).read_bytes().endswith(b"\0\0"):
            raise DataError("its annotations are cut short; get a whole copy")
        marks = reader.rdann(record, path.suffix[1:])
    is_beat = np.isin(marks.symbol, _BEATS)
    samples, beats = marks.sample[is_beat], np.array(marks.symbol, object)[is_beat]
    return Series(
        np.diff(samples) / marks.fs, samples[1:] / marks.fs, {"record": path.stem}, beats[1:]
    )


def _unpack(path: Path, names: list[str], folder: Path) -> str:
    """The record's name for the library, which reads no compressed file: so they are copied out."""
    if not names:
        # A record in segments names its files in further headers.
        return str(path.with_suffix(""))
    for name in {path.with_suffix(".hea").name, *names}:
        found = [path.with_name(name + ending) for ending in _COMPRESSIONS]
        if not (found := list(filter(Path.exists, found))):
            raise DataError(f"its file {name} is missing; put it beside the others")
        with open_input(str(found[0])) as file:
            (folder / name).write_bytes(file.read())
    return str(folder / path.stem)
