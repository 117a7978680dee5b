"""Where the jackknife's interval holds, as the estimators' rules share it.

The limits are measured ones, from tests/benchmarks/error_bars.py.
"""

import numpy as np

from entcli import Array, Stretches

_SHARE_OF_A_STRETCH = 0.75
_LEAST_CHI_SQUARE = 0.04
_WANDERING = 0.75


def fits_in_stretch(spans: Array, stretches: Stretches) -> Array:
    """A gap takes a longer pair or window out at both its ends, which doubles the variance."""
    return spans <= _SHARE_OF_A_STRETCH * stretches.length


def stays_level(stretches: Stretches) -> Array:
    """One random walk shows little of how another may run."""
    return stretches.persistence < _WANDERING


def is_off_extreme(bits: Array, stretches: Stretches) -> Array:
    """For a value this far from the most or least it can be. Right there its error vanishes."""
    return compute_chi_square(bits, stretches) > _LEAST_CHI_SQUARE


def compute_chi_square(bits: Array, stretches: Stretches) -> Array:
    """By chance, a difference of entropies is on average its degrees of freedom in this unit."""
    return 2 * np.log(2) * stretches.total * bits
