from collections.abc import Iterator

from entcli import DataError, Guess, Input, Series, source
from entcli_plugins.readers.recordings.channels import Channels
from entcli_plugins.readers.recordings.signatures import is_edf


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    return Guess.CERTAIN if is_edf(file) else Guess.NO


@source(recognise=_recognise)
def edf(file: Input, channel: Channels = None) -> Iterator[Series]:
    """Read the channels of an EDF, EDF+ or BDF recording. Needs the extra [edf].

    Values are in physical units, and each channel has its own sampling rate. The pauses in a
    discontinuous recording become gaps.

    Example: entcli edf examples/made_up.edf then window --size 2s then permutation
    """
    from entcli_plugins.readers.recordings.edf import read_edf

    if not file.head.startswith((b"0", b"\xff")):
        raise DataError(
            f"it starts with {file.lines[0][:40]!r}, so it is not EDF; check where it came from"
        )
    return read_edf(file, channel)
