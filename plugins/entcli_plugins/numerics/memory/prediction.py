"""The information in a linear prediction of the next symbol.

Its variance is a second-order term, which a weight turns back into information. For weak memory the
weight is taken at each lag's own correlation. But in a tandem repeat many weak lags add up to a
strong prediction, and the weight must be taken at their sum.
"""

from dataclasses import dataclass

import numpy as np

from entcli import Array
from entcli_plugins.numerics.memory.equation import Coordinates

BITS = 1 / (2 * np.log(2))
# Weighing lag by lag is the more exact for weak memory, so it is trusted to this many bits.
_SLACK = 0.012
# A prediction of any shape comes to count as strong between these shares of variance: over all
# directions, or over those that it acts in. Prose lies just below both.
_STRONG_OVERALL = 0.095, 0.125
_STRONG_IN_PART = 0.45, 0.6
# The memory copies symbols if some lag's trace is this share of the best lag's norm.
_COPYING = 0.9


@dataclass(frozen=True)
class Prediction:
    """By sample and order: that lag's correlation and bits alone, the error's covariance and kν."""

    coordinates: Coordinates
    correlations: Array
    bits_alone: Array
    errors: Array
    noise: Array

    def limit_information(self, bits: Array, samples: Array, orders: Array) -> Array:
        """The bits found lag by lag in each row, cut down to what the whole prediction can hold."""
        best = self._find_best_lags()[samples, orders - 1]
        least, lag = self.bits_alone[samples, best], self.correlations[samples, best]
        unit = np.eye(lag.shape[1])
        errors, noise = self.errors[samples, orders - 1], self.noise[samples, orders - 1]
        explained = unit - errors / (1 - noise[:, np.newaxis, np.newaxis])
        strength = _grade_strength(explained)
        traces = np.maximum.accumulate(np.einsum("srii->sr", self.correlations), axis=1)
        copies = traces[samples, orders - 1] >= _COPYING * np.linalg.norm(lag, axis=(1, 2))
        # What one lag tells is known exactly, and all of them together tell no less.
        rows = np.flatnonzero((bits > least + _SLACK) & (copies | (strength > 0)))
        whole = self._weigh_whole(explained[rows], samples[rows])
        alone = self._weigh_whole(lag[rows] @ lag[rows].swapaxes(1, 2), samples[rows])
        weak = np.where(copies[rows], least[rows] + whole - alone, bits[rows])
        limits = np.full(len(bits), np.inf)
        limits[rows] = np.maximum(weak + strength[rows] * (whole - weak), least[rows])
        return np.minimum(bits, limits + _SLACK)

    def _find_best_lags(self) -> Array:
        """For each order, the index of the lag up to it that tells most."""
        is_best = self.bits_alone == np.maximum.accumulate(self.bits_alone, axis=1)
        return np.maximum.accumulate(is_best * np.arange(is_best.shape[1]), axis=1)

    def _weigh_whole(self, explained: Array, samples: Array) -> Array:
        """The bits in predictions of this covariance.

        Each symbol's probability is taken to have two values, with the prediction's mean and
        variance. The higher is what one noisy copy of that strength would give. No probabilities
        that stay below it hold less information with that variance.
        """
        shares, axes = np.linalg.eigh(explained)
        shares = np.clip(shares, 1e-30, 1)[:, np.newaxis]
        loadings = (self.coordinates.basis[samples] @ axes) ** 2
        variance, copied = (loadings * shares).sum(axis=2), (loadings * shares**0.5).sum(axis=2)
        rise, fall = copied / self.coordinates.frequencies[samples], variance / copied
        weights = (rise * weigh(rise) + fall * weigh(-fall)) / (rise + fall)
        return BITS * (variance * weights).sum(axis=1)


def _grade_strength(explained: Array) -> Array:
    """From 0 for a weak prediction to 1 for a strong one."""
    total, squares = np.einsum("sii->s", explained), np.einsum("sij,sij->s", explained, explained)
    return np.maximum(
        np.interp(total / explained.shape[1], _STRONG_OVERALL, (0, 1)),
        np.interp(squares / np.maximum(total, 0.5), _STRONG_IN_PART, (0, 1)),
    )


def weigh(excess: Array) -> Array:
    """2 [(1 + x) ln(1 + x) − x] / x², which turns a second-order term back into information."""
    small = abs(excess) < 1e-4
    x = np.where(small, 1, np.maximum(excess, -1 + 1e-16))
    return np.where(small, 1 - excess / 3 + excess**2 / 6, 2 * ((1 + x) * np.log1p(x) - x) / x**2)
