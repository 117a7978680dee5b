"""The row of a table of block entropies that stands best for the entropy rate.

Longer words see more memory, but their plain entropy is biased low. So a row is taken only while
its bias is negligible, or if the table shows that the source's memory ends just there.
"""

import numpy as np

from entcli import Array

# In bits, the bias that is negligible, and the one past which a row is not to be trusted. In a
# small sample either may be as large as the sampling error, taken as this many bits over its root.
_NEGLIGIBLE, _TOLERATED, _SAMPLING_ERROR = 0.005, 0.01, 2
# Rare words make a fall by chance up to this much larger than their number says.
_SPARSE = 1.6


def choose_rows(
    gains: Array, parameters: Array, totals: Array, last_sound: Array
) -> tuple[Array, Array]:
    """The row of each sample, and whether it is too biased all the same.

    The others are by sample and row: the plain H(L + 1) − H(L), the different words that it gains,
    and the words counted. Rows past `last_sound` are undersampled.
    """
    samples, rows = np.arange(len(gains)), np.arange(gains.shape[1])
    a_parameter = 1 / (2 * np.log(2) * np.maximum(totals, 1))
    bias, error = parameters * a_parameter, _SAMPLING_ERROR / np.sqrt(np.maximum(totals, 1))
    is_sound = rows <= last_sound[:, np.newaxis]
    is_accurate = np.logical_and.accumulate(bias <= np.maximum(_NEGLIGIBLE, error), axis=1)
    last_accurate = np.maximum((is_sound & is_accurate).sum(axis=1) - 1, 0)
    # Without further memory, the fall from one row to the next is a χ² of the parameters added.
    added = np.maximum(np.diff(parameters, axis=1, prepend=0), 0)
    fall = -np.diff(gains, axis=1, prepend=np.inf)
    is_memory = fall > (_SPARSE * added + 3 * np.sqrt(2 * added)) * a_parameter + _NEGLIGIBLE
    order = (rows * (is_memory & (rows <= last_sound[:, np.newaxis] + 1))).max(axis=1)
    chosen = np.where(order <= last_sound, np.maximum(order, last_accurate), last_accurate)
    return chosen, (bias > np.maximum(_TOLERATED, error))[samples, chosen]
