from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Annotated

import numpy as np

from entcli import Array, Chance, Option, Series, Symbols, label_kept, mapping


@mapping()
def decimate(
    record: Symbols | Series,
    chance: Chance,
    fraction: Annotated[float, Option("The fraction that is kept.", min=1e-9, max=1)] = 0.5,
    random: Annotated[bool, Option("Keep each place by chance, not at even steps.")] = False,
) -> Iterator[Symbols | Series]:
    """Keep a fraction of the places, evenly spaced or at random.

    No filter is applied first. A memory that follows a power law keeps its exponent. Windows and
    regions that are cut afterwards are placed along the original record.

    Example: entcli decimate examples/lambda_phage.fa --fraction 0.25 then correlator
    """
    for replicate in range(len(chance)):
        if random:
            kept = np.flatnonzero(chance[replicate].random(len(record)) < fraction)
        else:
            kept = _choose_evenly(len(record), fraction)
        labels = label_kept(record.labels, len(record), kept)
        if isinstance(record, Series):
            yield replace(record.take(kept), labels=labels)
        else:
            yield replace(record, values=record.values[kept], labels=labels)


def _choose_evenly(length: int, fraction: float) -> Array:
    # In whole numbers, so that 0.1 is exactly every tenth.
    kept, among = Fraction(fraction).limit_denominator(10**9).as_integer_ratio()
    return np.arange(-(-length * kept // among)) * among // kept
