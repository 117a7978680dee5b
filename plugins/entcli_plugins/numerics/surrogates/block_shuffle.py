"""Shuffling whole blocks, or single values, while the runs of gaps stay.

A run that was cut up and scattered would leave a measure fewer patterns to count in a surrogate
than in the record. So a block changes places only with those that have gaps at the same edges. What
is left over at the end stays too: moving it would shift the blocks against a measure's boxes.
"""

from collections.abc import Callable

import numpy as np

from entcli import Array


def prepare_block_shuffle(
    values: Array, gaps: Array, block: int
) -> Callable[["np.random.Generator"], Array]:
    covered = len(values) // block * block
    if not covered:
        return lambda _: values
    # Single values are shuffled far faster than rows of one.
    shape = (-1, block) if block > 1 else (-1,)
    groups = _group_blocks(gaps[:covered].reshape(-1, block)) if gaps.any() else [slice(None)]

    def draw(rng: "np.random.Generator") -> Array:
        shuffled = values.copy()
        blocks = shuffled[:covered].reshape(shape)
        for group in groups:
            blocks[group] = rng.permutation(blocks[group])
        return shuffled

    return draw


def _group_blocks(gaps: Array) -> list[Array]:
    """Masks of the blocks that may change places. Those that are all gaps are in none."""
    if gaps.shape[1] == 1:
        return [~gaps[:, 0]]
    has_values, starts, ends = ~gaps.all(axis=1), gaps[:, 0], gaps[:, -1]
    return [has_values & start & end for start in (~starts, starts) for end in (~ends, ends)]
