from typing import Annotated

import numpy as np

from entcli import Guess, Input, Option, Symbols, source


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    is_text = all(map(str.isprintable, " ".join(file.lines).split()))
    return Guess.NO if is_text else Guess.POSSIBLE


@source(recognise=_recognise)
def raw_bytes(
    file: Input,
    bits: Annotated[bool, Option("Take each byte as eight bits, the highest first.")] = False,
) -> Symbols:
    """The bytes of any file as the symbols 0 to 255, or its bits.

    Like every source, it reads what a compressed file holds and not the compressed bytes. It
    does not unpack an archive, nor decode a picture or a sound.

    Example: entcli bytes --bits examples/lambda_phage.fa then block --max-length 8
    """
    values = np.frombuffer(file.read(), np.uint8)
    if bits:
        return Symbols(np.unpackbits(values).view(np.int8), ("0", "1"))
    return Symbols(values, tuple(map(str, range(256))))
