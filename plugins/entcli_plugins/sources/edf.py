import re
from collections.abc import Iterator

from entcli import DataError, Guess, Input, Series, source
from entcli_plugins.readers.recordings.channels import Channels

_VERSIONS = (b"0       ", b"0\0\0\0\0\0\0\0", b"\xffBIOSEMI")
# After the version come 160 bytes about the patient and the recording. Then comes the date, which
# may have been blanked out, the time, and the size of the header.
_HEADER = rb"(?s).{8}[^\n]{160}([ \d]\d.[ \d]\d.|[^\n]{16} *\d{3,6}[ \0])"


def _has_header(file: Input) -> bool:
    return file.head.startswith(_VERSIONS) and bool(re.match(_HEADER, file.head))


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    is_named_so = file.path is not None and file.path.suffix.lower() in (".edf", ".bdf")
    return Guess.CERTAIN if is_named_so or _has_header(file) else Guess.NO


@source(recognise=_recognise)
def edf(file: Input, channel: Channels = None) -> Iterator[Series]:
    """The channels of an EDF, EDF+ or BDF recording. Needs the extra [edf].

    Values are in physical units, and each channel has its own sampling rate. The pauses of a
    discontinuous recording are gaps.

    Example: entcli edf examples/made_up.edf then window --size 2s then permutation
    """
    from entcli_plugins.readers.recordings.edf import read_edf

    if not file.head.startswith((b"0", b"\xff")):
        raise DataError(
            f"it starts with {file.lines[0][:40]!r}, so it is not EDF; check where it came from"
        )
    return read_edf(file, channel)
