"""Whether the surrogates of a series make a test that rejects a true null as seldom as it says."""

import numpy as np

from entcli import Series
from entcli_plugins.numerics.surrogates.circle import fit_model
from entcli_plugins.numerics.surrogates.grid import find_grid
from entcli_plugins.numerics.surrogates.normal_scores import compute_normal_scores
from entcli_plugins.numerics.surrogates.values import (
    count_known,
    is_constant,
    lacks_neighbours,
    rescale,
)

# From simulations: at this limit, `sampen` and `dfa` reject a true null in 7% to 10% of records.
_POWER_OF_TIME = 2.5


def check_random_phases(series: Series) -> str:
    if is_constant(series.values):
        return "ok"
    if lacks_neighbours(series.values):
        return "too many gaps"
    scaled, mean, _ = rescale(series.values)
    grid = find_grid(scaled)
    is_coarse = grid and grid.is_coarse(fit_model(scaled - mean).error)
    return "coarse values" if is_coarse else "ok"


def check_rearrangements(series: Series) -> str:
    """Giving a surrogate the record's values roughens it, the more the smoother the record is.

    That stays within a measure's scatter if there are τ^2.5 values. The correlation time τ is
    that of the AR(1) which is as predictable as the record.
    """
    if is_constant(series.values):
        return "ok"
    if lacks_neighbours(series.values):
        return "too many gaps"
    scores = compute_normal_scores(series.values)
    model = fit_model(scores - np.nanmean(scores))
    time = 2 * (model.deviation / model.error) ** 2
    is_short = model.order and count_known(scores) < time**_POWER_OF_TIME
    return "too few correlation times" if is_short else "ok"
