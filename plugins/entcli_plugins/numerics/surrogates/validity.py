"""Whether a surrogate test of a series would keep to its nominal false-positive rate."""

import numpy as np

from entcli import Series
from entcli_plugins.numerics.surrogates.circle import fit_models
from entcli_plugins.numerics.surrogates.grid import find_grids
from entcli_plugins.numerics.surrogates.normal_scores import compute_normal_scores
from entcli_plugins.numerics.surrogates.values import (
    centre_records,
    count_known,
    is_constant,
    lacks_neighbours,
    make_batch_of_one,
)

# From simulations: at this limit, `sampen` and `dfa` reject a true null in 7% to 10% of records.
_POWER_OF_TIME = 2.5


def check_random_phases(series: Series) -> str:
    if is_constant(series.values):
        return "ok"
    if lacks_neighbours(series.values):
        return "too many gaps"
    deviations = centre_records(make_batch_of_one(series.values)).deviations
    grids = find_grids(deviations)
    is_coarse = grids.steps[0] and grids.are_coarse(fit_models(deviations).errors)[0]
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
    models = fit_models(make_batch_of_one(scores - np.nanmean(scores)))
    time = 2 * (models.deviations[0] / models.errors[0]) ** 2
    is_short = models.orders[0] and count_known(scores) < time**_POWER_OF_TIME
    return "too few correlation times" if is_short else "ok"
