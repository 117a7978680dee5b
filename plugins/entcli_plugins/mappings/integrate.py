from typing import Annotated

from entcli import Option, SeriesBatch, mapping
from entcli_plugins.numerics.fractional.calculus import TimeStep, differintegrate


@mapping()
def integrate(
    records: SeriesBatch,
    alpha: Annotated[
        float, Option("The order of the integral; 1 is the ordinary one.", min=0, max=1)
    ],
    dt: TimeStep = None,
) -> SeriesBatch:
    """Integrate a series, to an order that may be fractional.

    This is the Riemann–Liouville integral, starting at the first value. It is exact if the series
    runs straight from each value to the next, so its error is of order dt². Each result depends on
    all the earlier values, so everything after a gap becomes a gap.

    Example: seq 0 10 | entcli integrate --alpha 0.5 --dt 0.1
    """
    return differintegrate(records, alpha, dt, from_level=True)
