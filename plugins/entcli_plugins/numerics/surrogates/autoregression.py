"""An autoregressive model of a series with gaps, and values for the gaps that are drawn from it.

The model is fitted by Burg's method to the stretches between gaps. It turns the series into
independent unit errors, each a combination of neighbouring values. The likeliest values of the gaps
make those errors least, which is a banded least-squares problem. With its triangular factor R,
adding R⁻¹ times white noise gives a draw from their law given all the other values.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from entcli import Array, kernel, require_memory

# A coefficient needs this many errors to rest on.
_LEAST_ERRORS = 16
# Below this share of the variance, the errors are those of rounding.
_LEAST_VARIANCE = 1e-20
_STRETCHES, _STRETCH = 64, 1024


@dataclass(frozen=True)
class Autoregression:
    """Row k of `filters`, times a value and the k before it, is an error of unit variance."""

    filters: Array

    @classmethod
    def fit(cls, values: Array, highest_order: int, penalty: float) -> Self:
        """To values about 0, not all 0. Each order must add `penalty` to 2 ln likelihood."""
        reflections = np.zeros(highest_order)
        sample = _sample_stretches(values)
        order = _find_reflections(sample, sample.copy(), penalty, reflections)
        filters = np.zeros((order + 1, order + 1))
        _build_filters(values, reflections, filters)
        return cls(filters)

    @property
    def order(self) -> int:
        return len(self.filters) - 1

    @property
    def deviation(self) -> float:
        """The standard deviation of the values."""
        return 1 / self.filters[0, 0]

    @property
    def error(self) -> float:
        """The standard deviation of a value, given those before it."""
        return 1 / self.filters[-1, 0]

    def measure_memory(self, most: int) -> int:
        """About the lag, up to `most`, by which the correlations have fallen e² times."""
        return int(min(4 * _find_mean_delay(self.filters[-1], np.empty(min(most, 1 << 16))), most))

    def fill_gaps(self, values: Array, rng: "np.random.Generator") -> Array:
        """The values with a random draw in their gaps."""
        gaps = np.flatnonzero(np.isnan(values))
        filled, width = values.copy(), len(self.filters)
        if not len(gaps):
            return filled
        require_memory(8 * len(gaps) * width, len(gaps), "gaps", "cut the series with `window`")
        factor, targets = np.zeros((len(gaps), width)), np.zeros(len(gaps))
        _factorise(values, gaps, self.filters, np.empty(width), factor, targets)
        _substitute_back(factor, targets + rng.standard_normal(len(gaps)), gaps, filled)
        return filled


def _sample_stretches(values: Array) -> Array:
    """A copy of the values, or of enough stretches from all over them, with gaps between."""
    if len(values) <= _STRETCHES * _STRETCH:
        return values.copy()
    starts = np.linspace(0, len(values) - _STRETCH, _STRETCHES, dtype=int)
    stretches = values[starts[:, np.newaxis] + np.arange(_STRETCH)]
    stretches[:, -1] = np.nan
    return stretches.ravel()


@kernel
def _find_reflections(forward: Array, backward: Array, penalty: float, reflections: Array) -> int:
    """Burg's recursion, which returns the best order. An error that touches a gap is NaN."""
    best_order, best_score, score, variance = 0, 0.0, 0.0, 1.0
    for order in range(1, len(reflections) + 1):
        ahead, behind = forward[order:], backward[: max(len(backward) - order, 0)]
        count, products, squares = 0, 0.0, 0.0
        for index in range(len(ahead)):
            product = ahead[index] * behind[index]
            if product == product:
                count, products = count + 1, products + product
                squares += ahead[index] ** 2 + behind[index] ** 2
        if count < _LEAST_ERRORS + order or squares == 0 or variance < _LEAST_VARIANCE:
            break
        reflection = min(max(-2 * products / squares, -1 + 1e-15), 1 - 1e-15)
        for index in range(len(ahead)):
            first, second = ahead[index], behind[index]
            ahead[index], behind[index] = first + reflection * second, second + reflection * first
        reflections[order - 1] = reflection
        variance *= 1 - reflection**2
        score -= count * np.log(1 - reflection**2) + penalty
        if score > best_score:
            best_order, best_score = order, score
    return best_order


@kernel
def _build_filters(values: Array, reflections: Array, filters: Array) -> None:
    """Levinson's recursion."""
    count, squares = 0, 0.0
    for value in values:
        if value == value:
            count, squares = count + 1, squares + value**2
    filters[0, 0] = np.sqrt(count / squares)
    for order in range(1, len(filters)):
        lower, reflection = filters[order - 1], reflections[order - 1]
        gain = 1 / np.sqrt(1 - reflection**2)
        for lag in range(order + 1):
            filters[order, lag] = gain * (lower[lag] + reflection * lower[order - lag])


@kernel
def _find_mean_delay(weights: Array, response: Array) -> float:
    """That of the energy in the response to one error."""
    energy, moment = 0.0, 0.0
    for delay in range(len(response)):
        # The least input keeps the response from subnormal numbers, which are slow.
        total = 1e-100 if delay else 1.0
        for lag in range(1, min(delay + 1, len(weights))):
            total -= weights[lag] * response[delay - lag]
        response[delay] = total / weights[0]
        energy, moment = energy + total**2, moment + delay * total**2
    return moment / energy


@kernel
def _factorise(
    values: Array, gaps: Array, filters: Array, row: Array, factor: Array, targets: Array
) -> None:
    """Rotate each error that touches a gap into R, whose row i starts at its diagonal.

    Unlike the normal equations, rotations keep their digits in a long gap of a smooth signal.
    """
    first, stop = 0, 0
    for place in range(len(values)):
        order = min(place, len(filters) - 1)
        stop += stop < len(gaps) and gaps[stop] == place
        first += first < stop and gaps[first] < place - order
        if first == stop:
            continue
        weights, target = filters[order], 0.0
        for lag in range(order + 1):
            value = values[place - lag]
            target -= weights[lag] * value if value == value else 0.0
        for gap in range(first, stop):
            row[gap - first] = weights[place - gaps[gap]]
        for gap in range(first, stop):
            upper, lower = factor[gap], row[gap - first : stop - first]
            length = np.sqrt(upper[0] ** 2 + lower[0] ** 2)
            if length > 0:
                cosine, sine = upper[0] / length, lower[0] / length
                for index in range(len(lower)):
                    above, below = upper[index], lower[index]
                    upper[index] = cosine * above + sine * below
                    lower[index] = cosine * below - sine * above
                above = targets[gap]
                targets[gap], target = (
                    cosine * above + sine * target,
                    cosine * target - sine * above,
                )


@kernel
def _substitute_back(factor: Array, targets: Array, gaps: Array, filled: Array) -> None:
    for gap in range(len(gaps) - 1, -1, -1):
        for index in range(1, min(factor.shape[1], len(gaps) - gap)):
            targets[gap] -= factor[gap, index] * targets[gap + index]
        targets[gap] /= factor[gap, 0]
        filled[gaps[gap]] = targets[gap]
