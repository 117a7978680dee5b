from collections.abc import Iterator
from typing import Annotated

from entcli import DataError, Guess, Input, Option, Series, source
from entcli_plugins.readers.recordings.channels import Channels
from entcli_plugins.readers.recordings.companions import find_file, strip_compression

# The kind, the type and the size of the tag that identifies a FIF file.
_FIF = bytes.fromhex("00000064 0000001f 00000014")
_BRAINVISION = ("BrainVisionDataExchange", "BrainVisionCoreData", "BrainVisionV-AmpData")


def _detect_format(file: Input) -> str | None:
    if file.head.startswith(_FIF):
        return "FIF"
    if file.lines[0][:40].replace(" ", "").startswith(_BRAINVISION):
        return "BrainVision"
    if file.path is None:
        return None
    # The samples are bare binary, and a .set is a MATLAB file like any other.
    path = strip_compression(file.path)
    if path.suffix == ".fdt" or (path.suffix.lower() == ".set" and file.head.startswith(b"MATLAB")):
        return "EEGLAB"
    if path.suffix in (".eeg", ".dat", ".vmrk") and find_file(path.with_suffix(".vhdr")):
        return "BrainVision"
    return "BrainVision" if path.suffix == ".eeg" and b"\0" in file.head else None


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    return Guess.CERTAIN if _detect_format(file) else Guess.NO


@source(recognise=_recognise)
def mne(
    file: Input,
    channel: Channels = None,
    keep_bad: Annotated[bool, Option("Keep the channels and stretches marked as bad.")] = False,
) -> Iterator[Series]:
    """The channels of a BrainVision, FIF or EEGLAB recording. Needs the extra [mne].

    Voltages are in microvolts. A break in the recording is a gap, and each epoch is a record.

    Example: entcli mne examples/made_up.vhdr then permutation
    """
    from entcli_plugins.readers.recordings.mne import read_recording

    if (format_name := _detect_format(file)) is None:
        raise DataError(
            "it is not BrainVision, FIF or EEGLAB; give the path of a .vhdr, .fif or .set file"
        )
    return read_recording(file, format_name, channel, keep_bad)
