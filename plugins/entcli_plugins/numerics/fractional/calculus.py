"""Fractional integrals and derivatives of the broken line through a series.

Each piece of the line contributes its rise times a weight that depends only on how long ago it
was, so both are one convolution.
"""

import math
import operator
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np

from entcli import Array, DataError, Option, Series, kernel, parallel
from entcli_plugins.numerics.common.fourier import find_fast_length
from entcli_plugins.numerics.common.scaling import find_exponents

_LONG = 1 << 16
# A transform spreads its rounding over all places, so rises this much smaller get their own.
_DWARFED = 2.0**-10

TimeStep = Annotated[
    float | None, Option("The time step; by default that of the time axis, or else 1.", min=1e-300)
]


def differintegrate(series: Series, order: float, dt: float | None, from_level: bool) -> Series:
    """The integral of this order, from the first value on, of the series less that value.

    With `from_level`, the first value is integrated too. A negative order is Caputo's derivative.
    """
    known = ~np.isnan(series.values)
    first = int(known.argmax()) if known.any() else len(known)
    # What follows a gap depends on what was in it.
    values = series.values[first:][np.logical_and.accumulate(known[first:])]
    result = np.full(len(known), np.nan)
    if len(values):
        step = dt or _find_time_step(series)
        with np.errstate(over="ignore", invalid="ignore"):
            own = _differintegrate_values(values, order, from_level)
            own *= np.float64(step) ** order
        if not np.isfinite(own).all():
            raise DataError("a result is too large for a float; rescale the series")
        result[first : first + len(values)] = own
    return replace(series, values=result)


def _differintegrate_values(values: Array, order: float, from_level: bool) -> Array:
    """With a step of 1."""
    if order == 0:
        return values.copy() if from_level else values - values[0]
    rises = np.diff(values)
    result = np.append(0, rises if order == -1 else _convolve_causally(rises, order))
    if from_level:
        result += values[0] * np.arange(len(values)) ** float(order) / math.gamma(order + 1)
    return result


def _convolve_causally(rises: Array, order: float) -> Array:
    """What comes before a far larger rise is worked out again without it."""
    largest = max(rises.max(initial=0), -rises.min(initial=0))
    if not 0 < largest < np.inf:
        return rises
    result = _convolve(rises, order, 2.0 ** int(find_exponents(np.array([largest]))))
    if earlier := _count_below(rises, _DWARFED * largest):
        result[:earlier] = _convolve_causally(rises[:earlier], order)
    return result


@kernel
def _count_below(rises: Array, bound: float) -> int:
    count = 0
    while abs(rises[count]) < bound:
        count += 1
    return count


def _convolve(rises: Array, order: float, unit: float) -> Array:
    size = find_fast_length(2 * len(rises))
    jobs = [partial(np.fft.rfft, rises / unit, size), partial(_transform_weights, order, size)]
    spectrum, weights = (
        parallel(operator.call, jobs, "transforming") if size > _LONG else map(operator.call, jobs)
    )
    spectrum *= weights
    return np.fft.irfft(spectrum, size)[: len(rises)] * unit


def _transform_weights(order: float, size: int) -> Array:
    # (j + 1)^p − j^p, in a form that does not cancel.
    ages = np.arange(1.0, size // 2)
    weights = np.append(1, ages ** (order + 1) * np.expm1((order + 1) * np.log1p(1 / ages)))
    return np.fft.rfft(weights / math.gamma(order + 2), size)


def _find_time_step(series: Series) -> float:
    if series.time is None or np.count_nonzero(places := ~np.isnan(series.time)) < 2:
        return 1.0
    indices, time = np.flatnonzero(places), series.time[places]
    step = (time[-1] - time[0]) / (indices[-1] - indices[0])
    # Times are often written with few digits.
    if not abs(time - time[0] - step * (indices - indices[0])).max() < step / 4:
        raise DataError("its times are not evenly spaced; give --dt to take them as if they were")
    return float(step)
