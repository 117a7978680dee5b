from collections.abc import Iterator
from typing import Annotated

from entcli import DataError, Guess, Input, Option, Series, source
from entcli_plugins.readers.recordings.channels import Channels
from entcli_plugins.readers.recordings.signatures import detect_mne_format


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    return Guess.CERTAIN if detect_mne_format(file) else Guess.NO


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

    if (format_name := detect_mne_format(file)) is None:
        raise DataError(
            "it is not BrainVision, FIF or EEGLAB; give the path of a .vhdr, .fif or .set file"
        )
    return read_recording(file, format_name, channel, keep_bad)
