"""A series as the Fourier transform needs it: without gaps, and with ends that meet.

A constant in the gaps, or a jump from the last value to the first, would add noise to the spectrum
that the series does not have. So the gaps, and a bridge from the end to the start, are drawn from a
linear model of the series. The circle is then one that the null itself could have given.
"""

import math

import numpy as np

from entcli import Array
from entcli_plugins.numerics.common.fourier import find_fast_length
from entcli_plugins.numerics.surrogates.autoregression import Autoregression

_HIGHEST_ORDER = 16
_SHORTEST_BRIDGE = 32


def fit_model(values: Array) -> Autoregression:
    """Its order is chosen by Schwarz's criterion, and so is nearly always 0 for white noise."""
    return Autoregression.fit(values, _HIGHEST_ORDER, penalty=math.log(len(values)))


def close_circle(values: Array, model: Autoregression, rng: "np.random.Generator") -> Array:
    """The values, which lie about 0, with their gaps filled, and then the bridge."""
    filled = model.fill_gaps(values, rng)
    if not (order := model.order):
        # Any value may follow any other, so the ends meet as they are.
        return filled
    # A bridge shorter than the memory would have to be steeper than the series ever is.
    least = max(_SHORTEST_BRIDGE, model.measure_memory(len(values)))
    bridge = np.full(find_fast_length(len(values) + least) - len(values), np.nan)
    ends = model.fill_gaps(np.concatenate([filled[-order:], bridge, filled[:order]]), rng)
    return np.concatenate([filled, ends[order:-order]])
