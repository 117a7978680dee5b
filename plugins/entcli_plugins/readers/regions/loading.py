"""The regions that `regions` was asked for, read once however many batches and files it cuts."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from entcli import Batch, DataError, Input, note, open_input
from entcli_plugins.readers.recordings.edf_header import read_start
from entcli_plugins.readers.recordings.signatures import is_edf
from entcli_plugins.readers.regions.bed import read_bed
from entcli_plugins.readers.regions.cutting import Cutter
from entcli_plugins.readers.regions.events import choose_events, read_annotations, read_events
from entcli_plugins.readers.regions.features import choose_features
from entcli_plugins.readers.regions.flat_files import read_feature_tables
from entcli_plugins.readers.regions.gff import read_gff
from entcli_plugins.readers.regions.intervals import Event, Interval, list_given_labels
from entcli_plugins.readers.sequences.signatures import FLAT_FILES, detect_format

Regions = Cutter | list[Event]
Content = TypeVar("Content")
_VERSION = rb"\nVERSION +(\w\S*)"
NAME_THE_FILE = "name the file that has them with --gff, --bed or --events"


def load_regions(option: str | None, path: str, wanted: tuple[str, ...]) -> Regions:
    """From the file of this option, or with none, from the file of the records themselves."""
    if option is None:
        return _read_once(_read_own, path, wanted)
    try:
        return _read_once(_READERS[option], path, wanted)
    except DataError as error:
        raise DataError(f"--{option} {path}: {error}") from error


def align_events(events: list[Event], path: str, recording: Path | None) -> list[Event]:
    """EDF+ counts from the start of its own file, which may not be that of the recording.

    Starts that lie a day or more apart have been made anonymous, and tell nothing.
    """
    if recording is None or not Path(path).is_file():
        return events
    own, other = (_read_once(_read_start, str(each)) for each in (path, recording))
    if own is None or other is None or not 0 < abs(delay := (own - other).total_seconds()) < 86400:
        return events
    note(f"{path} starts {delay:g} s after {recording}, so its onsets are moved by as much")
    return [x._replace(start=x.start + delay, end=x.end + delay) for x in events]


def check_names(cutter: Cutter, batch: Batch, path: Path | None) -> None:
    """A record may have no regions, but if none of its file has any, the names do not match."""
    names = batch.labels["record"].tolist()
    if not cutter.records.isdisjoint(names):
        return
    headers = _read_once(_list_headers, str(path)) if path else frozenset()
    if not cutter.records.isdisjoint(headers):
        return
    mismatch = f"the regions lie on records such as {next(iter(cutter.records))}, not on {names[0]}"
    if headers:
        raise DataError(f"{mismatch}; name the sequences alike in both files")
    note(mismatch)


def _read_once(read: Callable[..., Content], path: str, *arguments: Any) -> Content:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return _read_version(read, path, None, *arguments)
    # A pipe cannot be read again, and a file may have changed since.
    changes = (status.st_mtime_ns, status.st_size) if Path(path).is_file() else ()
    return _read_version(read, path, (status.st_dev, status.st_ino, *changes), *arguments)


@lru_cache(maxsize=8)
def _read_version(read: Callable[..., Any], path: str, _version: object, *arguments: Any) -> Any:
    with open_input(path) as file:
        return read(file, *arguments)


def _read_start(file: Input) -> datetime | None:
    return read_start(file.head) if is_edf(file) else None


def _list_headers(file: Input) -> frozenset[str]:
    """The names of the records, in the formats where a search finds them all."""
    if (found := detect_format(file)) == "GenBank":
        pattern = _VERSION if re.search(_VERSION, file.head) else rb"LOCUS +(\S+)"
    elif found == "GFF" or file.head.lstrip().startswith(b">"):
        pattern = rb">[ \t]*(\S+).*"
    else:
        return frozenset()
    names = (name for block in file.blocks() for name in re.findall(pattern, b"\n" + block))
    return frozenset(name.decode(errors="replace") for name in names)


def _make_cutter(intervals: list[Interval], has_strands: bool) -> Cutter:
    return Cutter(dict.fromkeys(intervals), ["feature", "name", *["strand"] * has_strands])


def _read_bed(file: Input, _wanted: tuple[str, ...]) -> Regions:
    if detect_format(file) == "GFF":
        raise DataError("it is GFF; give it with --gff")
    intervals = read_bed(file)
    return _make_cutter(intervals, "strand" in list_given_labels(intervals))


def _read_features(file: Input, wanted: tuple[str, ...]) -> Regions:
    found = detect_format(file)
    features = read_feature_tables(file, found) if found in FLAT_FILES else read_gff(file)
    return _make_cutter(choose_features(features, wanted), has_strands=True)


def _read_events(file: Input, wanted: tuple[str, ...]) -> Regions:
    return choose_events(read_events(file), wanted)


def _read_own(file: Input, wanted: tuple[str, ...]) -> Regions:
    if detect_format(file) in (*FLAT_FILES, "GFF"):
        return _read_features(file, wanted)
    if (events := read_annotations(file)) is None:
        raise DataError(f"it has no regions of its own; {NAME_THE_FILE}")
    return choose_events(events, wanted)


_READERS = {"bed": _read_bed, "gff": _read_features, "events": _read_events}
