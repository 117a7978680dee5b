"""The row of a table of block entropies that stands best for the entropy rate.

Longer words see more memory, but their plain entropy is biased low. So a row is taken only while
its bias is negligible, or if it shows more memory than the bias could account for.
"""

import numpy as np

from entcli import Array

# In bits, the bias that is negligible, and the one past which a row is not to be trusted. In a
# small sample either may be as large as the sampling error, taken as this many bits over its root.
_NEGLIGIBLE, _TOLERATED, _SAMPLING_ERROR = 0.0025, 0.01, 2
_LEAST_FALL = 0.004
# The fall by chance is up to so many times what the number of words says, if nearly all the
# possible ones occur and if not.
_DENSE, _SPARSE = 1.6, 4


def choose_rows(
    gains: Array, shorter: Array, longer: Array, totals: Array, last_sound: Array
) -> tuple[Array, Array]:
    """The row of each sample, and whether it is too biased all the same.

    The others are by sample and row: the plain H(L + 1) − H(L), the different words of L and of
    L + 1 symbols, and the words counted. Rows past `last_sound` are undersampled.
    """
    samples, rows = np.arange(len(gains)), np.arange(gains.shape[1])
    parameters, branching = longer - shorter, longer / np.maximum(shorter, 1)
    a_parameter = 1 / (2 * np.log(2) * np.maximum(totals, 1))
    bias, error = parameters * a_parameter, _SAMPLING_ERROR / np.sqrt(np.maximum(totals, 1))
    is_sound = rows <= last_sound[:, np.newaxis]
    is_dense = is_sound & (branching >= 0.9 * branching[:, :1])
    likely_parameters = parameters * np.where(is_dense, 1, _SPARSE / _DENSE)
    likely_bias = likely_parameters * a_parameter
    is_accurate = np.logical_and.accumulate(likely_bias <= np.maximum(_NEGLIGIBLE, error), axis=1)
    last_accurate = np.maximum((is_sound & is_accurate).sum(axis=1) - 1, 0)
    # Without further memory, the fall from one row to the next is a χ² of the parameters added.
    added = np.maximum(np.diff(parameters, axis=1, prepend=0), 0)
    fall = -np.diff(gains, axis=1, prepend=np.inf)
    by_chance = np.where(is_dense, _DENSE * added, np.maximum(_SPARSE * added, likely_parameters))
    is_memory = fall > (by_chance + 3 * np.sqrt(2 * added)) * a_parameter + _LEAST_FALL
    order = (rows * (is_memory & is_sound)).max(axis=1)
    chosen = np.maximum(order, last_accurate)
    # Where the memory goes on, a row lies further above the rate than its bias takes it down.
    is_next = rows == chosen[:, np.newaxis] + 1
    goes_on = (is_next & is_memory & (fall > _SPARSE * bias[samples, chosen, None])).any(axis=1)
    return chosen, (bias > np.maximum(_TOLERATED, error))[samples, chosen] & ~goes_on
