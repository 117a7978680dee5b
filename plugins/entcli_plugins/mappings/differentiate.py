from typing import Annotated

from entcli import Option, SeriesBatch, mapping
from entcli_plugins.numerics.fractional.calculus import TimeStep, differintegrate


@mapping()
def differentiate(
    records: SeriesBatch,
    alpha: Annotated[float, Option("The order; 1 is the backward difference.", min=0, max=1)],
    dt: TimeStep = None,
) -> SeriesBatch:
    """Caputo's fractional derivative, from the first value on.

    It is exact for the broken line through the values, so its error is of order dt^(2 − alpha).
    It is 0 at the first value, and whatever follows a gap is a gap.

    Example: seq 0 10 | entcli differentiate --alpha 0.5 --dt 0.1
    """
    return differintegrate(records, -alpha, dt, from_level=False)
