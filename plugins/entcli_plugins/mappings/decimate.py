from collections.abc import Iterator
from typing import Annotated

import numpy as np

from entcli import Batch, Chance, Option, mapping, spans
from entcli_plugins.numerics.signals.thinning import choose_at_random, choose_evenly, keep_values

_VALUES_AT_ONCE = 1 << 16


@mapping()
def decimate(
    records: Batch,
    chance: Chance,
    fraction: Annotated[
        float, Option("The fraction of the values to keep.", min=1e-9, max=1)
    ] = 0.5,
    random: Annotated[
        bool, Option("Choose the values at random, instead of at even steps.")
    ] = False,
) -> Iterator[Batch]:
    """Downsample: keep a fraction of the symbols or values, evenly spaced or at random.

    No anti-aliasing filter is applied first. Correlations that follow a power law keep their
    exponent. Windows and regions that are cut afterwards have the coordinates of the original
    record.

    Example: entcli decimate examples/lambda_phage.fa --fraction 0.25 then correlator
    """
    indices = np.arange(len(records))
    # All the replicates of a record must come before the next record.
    at_once = len(chance) if len(records) > 1 else _VALUES_AT_ONCE // max(records.lengths[0], 1)
    for replicates in spans(len(chance), at_once):
        copies = records.select(indices.repeat(replicates.stop - replicates.start)).separate()
        if random:
            is_kept = choose_at_random(copies, fraction, chance.streams(indices, replicates))
        else:
            is_kept = choose_evenly(copies, fraction)
        yield keep_values(copies, is_kept)
