from typing import Annotated

import numpy as np

from entcli import Guess, Input, Option, Symbols, source


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    is_text = all(map(str.isprintable, " ".join(file.lines).split()))
    return Guess.NO if is_text else Guess.POSSIBLE


@source(recognise=_recognise)
def raw_bytes(
    file: Input,
    bits: Annotated[
        bool, Option("Split each byte into eight bits, the most significant first.")
    ] = False,
) -> Symbols:
    """Read the bytes of any file as the symbols 0 to 255, or read its bits.

    As with every source, a compressed file is decompressed first. Archives are not unpacked, and
    images and audio are not decoded.

    Example: entcli bytes --bits examples/lambda_phage.fa then block --max-length 8
    """
    values = np.frombuffer(file.read(), np.uint8)
    if bits:
        return Symbols(np.unpackbits(values).view(np.int8), ("0", "1"))
    return Symbols(values, tuple(map(str, range(256))))
