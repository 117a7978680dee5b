"""Series in standard deviations from their means, which puts two of them on one scale."""

import numpy as np

from entcli import Array
from entcli_plugins.numerics.common.deviations import centre, compute_deviations


def standardise(values: Array) -> tuple[Array, float]:
    """The values, which are all 0 if they are constant, and their deviation. Gaps stay."""
    rows = values[np.newaxis]
    deviations = compute_deviations(rows, 0)
    return centre(rows, np.where(deviations > 0, deviations, 1), np.nan)[0], float(deviations[0])
