"""BrainVision, FIF and EEGLAB recordings, through MNE."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from entcli import Array, DataError, Input, Scope, Series, note, open_input
from entcli_plugins.readers.extras import explain_library_errors, import_extra
from entcli_plugins.readers.recordings.channels import choose_channels, insert_gaps, make_channel
from entcli_plugins.readers.recordings.companions import (
    find_file,
    report_missing,
    strip_compression,
    unpack_file,
)
from entcli_plugins.readers.regions.intervals import Event
from entcli_plugins.readers.tables.binary.variables import check_matlab

# The suffix of each format's main file, and those of the files that go with it.
_SUFFIXES = {
    "BrainVision": (".vhdr", ".vmrk", ".eeg", ".dat"),
    "EEGLAB": (".set", ".fdt"),
    "FIF": (".fif",),
}
_NOT_SIGNALS = ("stim", "syst", "ias", "exci", "chpi")
# How each format marks the place where a recording was paused, or a stretch was cut out.
_BREAKS = ("new segment", "boundary", "edge", "bad boundary")
_NOT_RECORDED = "bad_acq_skip"


def read_recording(
    file: Input, format_name: str, wanted: list[str] | None, keep_bad: bool
) -> Iterator[Series]:
    mne = import_extra("mne", "mne", "mne")
    with _open_recording(mne, file, format_name) as recording:
        values = recording.get_data(picks=np.arange(len(recording.ch_names)))
        kinds = recording.get_channel_types()
    names, rate = recording.ch_names, recording.info["sfreq"]
    unfit = {i: f"{kind} codes" for i, kind in enumerate(kinds) if kind in _NOT_SIGNALS}
    if not keep_bad:
        unfit |= {names.index(name): "marked bad" for name in recording.info["bads"]}
    chosen = choose_channels(names, wanted, unfit)
    for index in chosen:
        is_volts = recording.info["chs"][index]["unit"] == mne.io.constants.FIFF.FIFF_UNIT_V
        if is_volts and kinds[index] not in _NOT_SIGNALS:
            values[..., index, :] *= 1e6
    if values.ndim == 3:
        for index in chosen:
            yield from _split_epochs(names[index], values[:, index], recording.times)
        return
    breaks = _apply_annotations(file.name, recording, values, keep_bad)
    for index in chosen:
        series = make_channel(names[index], values[index], rate)
        yield insert_gaps(series, breaks, np.ones_like(breaks), np.zeros(len(breaks)))


def read_mne_events(file: Input, format_name: str) -> list[Event]:
    """The annotations, less the breaks. A marker of one sample has no duration."""
    mne = import_extra("mne", "mne", "mne")
    with _open_recording(mne, file, format_name) as recording:
        if not isinstance(recording, mne.io.BaseRaw):
            raise DataError("it is cut into epochs already; give the continuous recording")
        marks, rate = recording.annotations, recording.info["sfreq"]
    onsets = marks.onset - recording.first_time
    ends = onsets + np.where(marks.duration * rate > 1.5, marks.duration, 0)
    events = map(Event, onsets.tolist(), ends.tolist(), map(str, marks.description))
    return [event for event in events if not event.feature.lower().startswith(_BREAKS)]


@contextmanager
def _open_recording(mne: Any, file: Input, format_name: str) -> Iterator[Any]:
    with (
        tempfile.TemporaryDirectory() as folder,
        explain_library_errors(format_name, "Invalid tag"),
        mne.use_log_level("warning"),
    ):
        yield _load(mne, _locate(file, format_name, Path(folder)), format_name)


def _locate(file: Input, format_name: str, folder: Path) -> Path:
    """The main file. MNE goes by names and cannot decompress, so it may have to be a copy."""
    suffix, *others = _SUFFIXES[format_name]
    path = strip_compression(file.path) if file.path else None
    if path is None and format_name == "BrainVision":
        raise DataError("a BrainVision recording is several files; give its path, not a pipe")
    companions = [path.with_suffix(other) for other in others] if path else []
    present = list(filter(find_file, companions))
    if path is None or path.suffix not in (suffix, *others):
        main = folder / f"recording{suffix}"
        main.write_bytes(file.read())
    elif all(map(Path.is_file, [main := path.with_suffix(suffix), *present])):
        for part in (main, *present):
            # Once opened, a file is guarded from being overwritten by the output.
            with suppress(DataError), open_input(str(part)):
                pass
        return main
    else:
        main = unpack_file(main, folder)
    for companion in present:
        unpack_file(companion, folder)
    return main


def _load(mne: Any, path: Path, format_name: str) -> Any:
    """A continuous recording, or else its epochs."""
    try:
        if format_name == "BrainVision":
            return _load_brainvision(mne, path)
        if format_name == "EEGLAB":
            check_matlab(path)
            try:
                return mne.io.read_raw_eeglab(path, preload=True)
            except TypeError:
                return mne.read_epochs_eeglab(path)
        content = mne.what(path)
        if content == "epochs":
            return mne.read_epochs(path, proj=False)
        if content not in ("raw", "unknown"):
            raise DataError(f"it holds {content} data; give the raw recording, or its epochs")
        return mne.io.read_raw_fif(path, preload=True, allow_maxshield="yes")
    except FileNotFoundError as error:
        if error.filename:
            raise report_missing(Path(error.filename)) from error
        raise DataError(f"a file of it is missing ({error}); put it beside the others") from error


def _load_brainvision(mne: Any, path: Path) -> Any:
    try:
        return mne.io.read_raw_brainvision(path, preload=True)
    except FileNotFoundError:
        # People rename the three files, and the header goes on naming the old ones.
        if not (samples := path.with_suffix(".eeg")).is_file():
            raise
    note(f"{path.stem}: the data file that its header names is missing, so {samples.name} is read")
    return mne.io.read_raw_brainvision(path, preload=True, overrides={"data_fname": samples.name})


def _split_epochs(name: str, epochs: Array, time: Array) -> Iterator[Series]:
    for number, values in enumerate(epochs, 1):
        labels: dict[str, str | int | float] = {"record": name, "epoch": number}
        yield Series(values, time, labels, scopes={"epoch": Scope.WINDOW})


def _apply_annotations(name: str, recording: Any, values: Array, keep_bad: bool) -> Array:
    """Turn the bad stretches into gaps, and return the places of the breaks."""
    marks, rate = recording.annotations, recording.info["sfreq"]
    onsets = (marks.onset - recording.first_time) * rate
    breaks, hidden = [], 0
    for onset, duration, text in zip(onsets, marks.duration * rate, marks.description, strict=True):
        kind = text.lower()
        if kind.startswith(_BREAKS):
            # EEGLAB puts it halfway between two samples, and the others on the later one.
            breaks.append(int(np.ceil(onset - 0.25)))
        elif kind == _NOT_RECORDED or (kind.startswith("bad") and not keep_bad):
            values[:, max(round(onset), 0) : max(round(onset + duration), 0)] = np.nan
            hidden += kind != _NOT_RECORDED
    if hidden:
        note(f"{name}: the stretches marked bad are gaps, {hidden:,} in all; --keep-bad keeps them")
    return np.unique(np.array([x for x in breaks if 0 < x < values.shape[1]], np.int64))
