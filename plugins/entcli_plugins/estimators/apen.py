from typing import Annotated

import numpy as np

from entcli import Columns, Option, SeriesBatch, estimator, statuses
from entcli_plugins.numerics.neighbours import MAX_M, count_matches, deviations, mean_log_shares


@estimator(units={"apen": "nats"})
def apen(
    records: SeriesBatch,
    m: Annotated[int, Option("Template length.", min=1, max=MAX_M)] = 2,
    r: Annotated[float, Option("Tolerance, in standard deviations.", min=0)] = 0.2,
    tolerance: Annotated[
        float | None, Option("Tolerance, in the units of the series.", min=0, excludes=("r",))
    ] = None,
    ddof: Annotated[int, Option("0: population deviation; 1: sample one.", min=0, max=1)] = 0,
    delay: Annotated[int, Option("Distance between a template's values.", min=1)] = 1,
    circular: Annotated[bool, Option("Let templates wrap round, as NIST's test does.")] = False,
) -> Columns:
    """Approximate entropy: how often a match of m values fails at the next.

    ApEn = Φ(m) − Φ(m + 1), where Φ is the mean logarithm of the share of templates that lie
    within the tolerance of a template, itself included. It is exact, and can be negative.
    From "Approximate entropy as a measure of system complexity".

    Example: seq 1000 | awk '{print sin($1 / 5)}' | entcli apen -m 2 -r 0.2
    """
    values, tolerances = np.empty((2, len(records)))
    for indices, rows in records.matrices():
        used = r * deviations(rows, ddof) if tolerance is None else np.full(len(rows), tolerance)
        matches = count_matches(rows, used, m, delay, circular)
        phi = mean_log_shares(matches)
        values[indices], tolerances[indices] = phi[:, 0] - phi[:, 1], used
    return {
        "apen": values,
        "tolerance": tolerances,
        "status": statuses((np.isnan(values), "too short")),
    }
