"""The options that the template measures share, and the tolerance that follows from them."""

from typing import Annotated

import numpy as np

from entcli import Array, Option, SeriesBatch
from entcli_plugins.numerics.common.deviations import compute_deviations

Relative = Annotated[float, Option("Tolerance, in standard deviations.", min=0)]
Absolute = Annotated[
    float | None, Option("Tolerance, in the units of the series.", min=0, excludes=("r",))
]
Ddof = Annotated[int, Option("0: population deviation; 1: sample one.", min=0, max=1)]
Delay = Annotated[int, Option("Distance between a template's values.", min=1, max=10**9)]
Circular = Annotated[bool, Option("Let templates wrap round, as NIST's test does.")]


def compute_tolerances(
    records: SeriesBatch, indices: Array, rows: Array, r: float, absolute: float | None, ddof: int
) -> Array:
    """For some records, given also as rows. A window may carry its whole record's deviation."""
    if absolute is not None:
        return np.full(len(rows), absolute)
    if "record_sd" in records.labels:
        return r * records.labels["record_sd"][indices].astype(float)
    return r * compute_deviations(rows, ddof)
