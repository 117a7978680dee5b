from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np

from entcli import GAP, Chance, DataError, Option, Series, Symbols, mapping
from entcli_plugins.numerics.surrogates.block_shuffle import prepare_block_shuffle
from entcli_plugins.numerics.surrogates.word_shuffle import prepare_word_shuffle


@mapping()
def shuffle(
    record: Symbols | Series,
    chance: Chance,
    block: Annotated[int, Option("Move blocks of this length whole.", min=1)] = 1,
    words: Annotated[
        int, Option("Keep the count of every word this long.", min=1, max=100, excludes=("block",))
    ] = 1,
) -> Iterator[Symbols | Series]:
    """Put the symbols or values, or blocks of them, in random order.

    Shuffling blocks of length L0 leaves the correlation K(r)(1 − r/L0), and none beyond L0. Gaps
    stay where they are, unless they lie inside a block and move with it.

    Example: entcli shuffle examples/lambda_phage.fa --block 100 --seed 1 then correlator
    """
    if isinstance(record, Series):
        if words > 1:
            raise DataError("--words is for symbols; `quantize` the series first, or use `iaaft`")
        if record.beats is not None:
            record = replace(record, beats=None)
    values = record.values
    gaps = values == GAP if isinstance(record, Symbols) else np.isnan(values)
    draw = (
        prepare_word_shuffle(values, words)
        if words > 1
        else prepare_block_shuffle(values, gaps, block)
    )
    for rng in chance:
        yield replace(record, values=draw(rng))
