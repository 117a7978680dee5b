from typing import Annotated

from entcli import Option, SeriesBatch, mapping
from entcli_plugins.numerics.fractional.calculus import TimeStep, differintegrate


@mapping()
def integrate(
    records: SeriesBatch,
    alpha: Annotated[float, Option("The order; 1 is the ordinary integral.", min=0, max=1)],
    dt: TimeStep = None,
) -> SeriesBatch:
    """The Riemann–Liouville fractional integral, from the first value on.

    It is exact for the broken line through the values, so its error is of order dt². Whatever
    follows a gap is a gap.

    Example: seq 0 10 | entcli integrate --alpha 0.5 --dt 0.1
    """
    return differintegrate(records, alpha, dt, from_level=True)
