from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np

from entcli import GAP, Array, Chance, DataError, Option, Series, Symbols, mapping
from entcli_plugins.numerics.surrogates.word_shuffle import shuffle_words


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
    stay where they are, unless they move with their block.

    Example: entcli shuffle examples/lambda_phage.fa --block 100 --seed 1 then correlator
    """
    if isinstance(record, Series):
        if words > 1:
            raise DataError("--words is for symbols; `quantize` the series first, or use `iaaft`")
        record = replace(record, beats=None)
    values = record.values
    known = values != GAP if isinstance(record, Symbols) else ~np.isnan(values)
    for rng in chance:
        if words > 1:
            shuffled = shuffle_words(values, words, rng)
        elif block > 1:
            shuffled = _shuffle_blocks(values, block, rng)
        else:
            shuffled = values.copy()
            shuffled[known] = rng.permutation(values[known])
        yield replace(record, values=shuffled)


def _shuffle_blocks(values: Array, block: int, rng: np.random.Generator) -> Array:
    """What is left over at the end is a shorter block, and moves like the rest."""
    whole = len(values) // block
    if not whole:
        return values
    blocks = values[: whole * block].reshape(whole, block)[rng.permutation(whole)].ravel()
    cut = block * rng.integers(whole + 1)
    return np.concatenate([blocks[:cut], values[whole * block :], blocks[cut:]])
