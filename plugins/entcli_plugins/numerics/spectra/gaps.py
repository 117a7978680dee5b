"""The spectral entropy that a series with gaps would have had whole.

Zeros in the gaps spread the power, and the likeliest values lack some of it. So the gaps are drawn
from a linear model of the series, several times, and the entropies are averaged. Whether the model
serves is tried on the series itself, by moving the gaps elsewhere and filling them again.
"""

import zlib
from collections.abc import Callable

import numpy as np

from entcli import Array
from entcli_plugins.numerics.spectra.entropy import compute_spectral_entropies, cut_segments
from entcli_plugins.numerics.surrogates.autoregression import Autoregression
from entcli_plugins.numerics.surrogates.values import (
    find_exponent,
    is_constant,
    lacks_neighbours,
    rescale,
)

_HIGHEST_ORDER = 64
# Akaike's. An order too many does less harm here than one too few.
_PENALTY = 2.0
# The draws of a long series differ little.
_MOST_DRAWS, _LEAST_DRAWS, _VALUES_DRAWN = 8, 3, 1 << 17
# In bits.
_MOST_BIAS, _MOST_ERROR = 0.02, 0.15
# With more, a trial would mostly test the model against its own draws.
_MOST_GAPS = 0.25
# The entropy of the mean of k periodograms is about this over k too low.
_BIAS_OF_ONE_SEGMENT = 0.5 / np.log(2)


def estimate_entropy(values: Array, segment: int | None) -> tuple[float, bool]:
    """The entropy of a series with gaps, and whether it can be trusted."""
    if is_constant(values):
        return 0.0, True
    values, gaps = np.ldexp(values, -find_exponent(values)), np.isnan(values)

    def measure(series: Array) -> float:
        return compute_spectral_entropies(series[np.newaxis], segment)[0]

    if segment and _keeps_enough_segments(gaps, segment):
        return measure(values), True
    fill = _prepare_filling(values)
    # Seeded by the series, whatever its unit, so that no two series share the error of the draws.
    rng = np.random.default_rng(zlib.crc32(np.packbits(values[1:] > values[:-1]).tobytes()))
    draws = min(max(_VALUES_DRAWN // len(values), _LEAST_DRAWS), _MOST_DRAWS)
    found, changes = np.empty((2, draws))
    for draw in range(draws):
        filled = fill(values, rng)
        moved = np.roll(gaps, int((draw + rng.random()) / draws * len(values)))
        found[draw] = measure(filled)
        changes[draw] = measure(fill(np.where(moved, np.nan, filled), rng)) - found[draw]
    is_biased = abs(changes.mean()) > _MOST_BIAS + 2 * changes.std(ddof=1) / np.sqrt(draws)
    is_vague = np.sqrt(np.mean(changes**2)) > _MOST_ERROR
    is_sparse = gaps.mean() > _MOST_GAPS or lacks_neighbours(values)
    return found.mean(), not (is_biased or is_vague or is_sparse)


def _keeps_enough_segments(gaps: Array, segment: int) -> bool:
    """Whether Welch's mean can do without the segments that touch a gap inside the series."""
    first, last = np.flatnonzero(~gaps)[[0, -1]]
    places = cut_segments(np.arange(len(gaps)), segment)
    inside = np.count_nonzero((first <= places[:, 0]) & (places[:, -1] <= last))
    kept = np.count_nonzero(~cut_segments(gaps, segment).any(axis=1))
    return bool(kept and _BIAS_OF_ONE_SEGMENT * (1 / kept - 1 / inside) < _MOST_BIAS / 2)


def _prepare_filling(values: Array) -> Callable[[Array, "np.random.Generator"], Array]:
    """The model is that of the series with its outliers clipped: a gap seldom hides another."""
    ordered = np.sort(values[~np.isnan(values)])
    tail = min(len(ordered) // 100 + 1, len(ordered) // 4)
    low, high = ordered[tail], ordered[~tail]
    if low == high:
        return lambda series, _: np.where(np.isnan(series), low, series)
    fences = low - (high - low), high + (high - low)
    scaled, mean, exponent = rescale(values.clip(*fences))
    model = Autoregression.fit(scaled - mean, _HIGHEST_ORDER, _PENALTY)

    def fill(series: Array, rng: "np.random.Generator") -> Array:
        drawn = model.fill_gaps(np.ldexp(series.clip(*fences), -exponent) - mean, rng)
        return np.where(np.isnan(series), np.ldexp(drawn + mean, exponent), series)

    return fill
