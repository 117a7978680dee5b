import re
from collections.abc import Iterator

from entcli import DataError, Guess, Input, Series, source
from entcli_plugins.readers.extras import explain_library_errors, import_extra
from entcli_plugins.readers.recordings.channels import Channels, choose_channels, make_channel

_BDF = b"\xffBIOSEMI"
# The version, then 160 bytes about the patient and the recording, then the date.
_HEADER = re.compile(rb"(?s)(0 {7}|" + _BDF + rb")[^\n]{160}[ \d]\d.[ \d]\d.")


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    return Guess.CERTAIN if _HEADER.match(file.head) else Guess.NO


@source(recognise=_recognise)
def edf(file: Input, channel: Channels = None) -> Iterator[Series]:
    """The channels of an EDF, EDF+ or BDF recording. Needs the extra [edf].

    Values are in physical units, and each channel has its own sampling rate.

    Example: entcli edf examples/made_up.edf then window --size 2s then permutation
    """
    edfio = import_extra("edfio", "edfio", "edf")
    with explain_library_errors("EDF", ".*(truncated|data records|Incomplete)"):
        recording = (edfio.read_bdf if file.head.startswith(_BDF) else edfio.read_edf)(file.read())
        if not recording.is_continuous:
            raise DataError("it is discontinuous EDF+; export each stretch as a file of its own")
    for index in choose_channels(list(recording.labels), channel):
        with explain_library_errors("EDF", ".*"):
            signal = recording.signals[index]
            series = make_channel(signal.label, signal.data, signal.sampling_frequency)
        yield series
