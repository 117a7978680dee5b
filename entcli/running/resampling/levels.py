"""What long memory adds to an error bar.

The jackknife takes the stretches to be independent. Under long memory their levels are not: a whole
record may lie high or low, which no comparison of its own stretches shows. So the part of the error
that follows the level is scaled up, by as much as the level is seen to persist. A level is the mean
of a series, or the composition of symbols.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from entcli.compute.kernels import kernel
from entcli.plugin.stretches import STRETCHES
from entcli.records.batch import SymbolBatch
from entcli.records.record import Array
from entcli.running.resampling.stretches import cut_samples
from entcli.running.samples.base import Members

PARTS = 8 * STRETCHES
# Symbols beyond so many are counted with others, since 20 values can be fitted by only a few.
_MOST_SYMBOLS = 8
# From the persistence that short memory reaches by chance to that of 1/f^0.8 noise, the error of a
# mean grows from 1 to 5 times what the stretches show, and the variance of a square 3.5 times.
_OF_THE_LEVEL = (0.2, 0.42), (1, 5)
_OF_ITS_SQUARE = (0.25, 0.5), (1, 3.5)
# The share of variance that a fit to 20 values explains by chance.
_BY_CHANCE = 0.2
# A level that persists like this wanders without bound, and so does a value with this share in it.
_WANDERING, _TIED_SHARE = 0.75, 0.4
# With this persistence and `drift`, values are far from linear in the composition: no factor holds.
_LONG_MEMORY, _STRONG_DRIFT = 0.25, 0.02
# A composition that is fixed hides little, and a value with nearly all its variance in it has an
# error only by the jackknife's doing.
_MOST_IF_FIXED, _NEARLY_ALL = 2, 0.8


@dataclass(frozen=True)
class Levels:
    """`parts` is by sample, part and coordinate: the level, less its mean over the parts.

    Of symbols, `drift` is the share of their variance that lies between stretches, and `is_fixed`
    says that all are equally frequent, as ranks make them. Such a composition cannot vary.
    """

    parts: Array
    drift: Array
    is_fixed: Array

    @cached_property
    def stretches(self) -> Array:
        return self.parts.reshape(len(self.parts), STRETCHES, PARTS // STRETCHES, -1).mean(axis=2)

    @cached_property
    def persistence(self) -> Array:
        return _divide(self.stretches.var(axis=1).sum(axis=1), self.parts.var(axis=1).sum(axis=1))

    def find_widening(self, samples: Array, shifts: Array) -> Array:
        """For each row, from its shifts without each stretch: a factor for its error, or NaN."""
        factors = np.ones(len(samples))
        is_suspect = self.persistence[samples] > _OF_THE_LEVEL[0][0]
        rows = np.flatnonzero(is_suspect & np.isfinite(shifts).all(axis=1))
        if len(rows):
            used, owners = np.unique(samples[rows], return_inverse=True)
            factors[rows] = self._select(used)._widen(owners, shifts[rows])
        return factors

    def _select(self, samples: Array) -> "Levels":
        return Levels(self.parts[samples], self.drift[samples], self.is_fixed[samples])

    def _widen(self, samples: Array, shifts: Array) -> Array:
        levels, overall = self.stretches, self.persistence[samples]
        squares = (levels**2).sum(axis=2, keepdims=True)
        linear, slopes = _fit(levels, samples, shifts)
        curved, _ = _fit(np.concatenate([levels, squares], axis=2), samples, shifts)
        # Of a composition, what matters is the direction that the value follows.
        spreads = (
            np.einsum("ri,rij,rj->r", slopes, (x.swapaxes(1, 2) @ x)[samples], slopes) / x.shape[1]
            for x in (levels, self.parts)
        )
        persistence = (overall + _divide(*spreads)) / 2
        is_fixed = self.is_fixed[samples]
        of_level = np.interp(persistence, *_OF_THE_LEVEL)
        of_level = np.where(is_fixed, np.minimum(of_level, _MOST_IF_FIXED), of_level)
        added = _discount(linear) * (of_level**2 - 1)
        added += _discount(curved) * (np.interp(overall, *_OF_ITS_SQUARE) - 1)
        wanders = (overall > _WANDERING) & (curved > _TIED_SHARE)
        drifts = (overall > _LONG_MEMORY) & (self.drift[samples] > _STRONG_DRIFT)
        is_lost = wanders | np.where(is_fixed, linear > _NEARLY_ALL, drifts)
        return np.where(is_lost, np.nan, np.sqrt(1 + added))


def measure_levels(members: Iterable[Members], numbers: Array, totals: Array) -> Levels:
    """Those of the samples with these numbers. `totals` is as for `cut_samples`."""
    places, sums = np.zeros(len(totals), np.int64), None
    places[numbers] = range(len(numbers))
    for each, borders in cut_samples(members, totals, PARTS):
        batch = each.batch
        kinds = min(len(batch.alphabet), _MOST_SYMBOLS) if isinstance(batch, SymbolBatch) else 0
        sums = np.zeros((len(numbers), PARTS, 1 + max(kinds, 1))) if sums is None else sums
        add = _add_symbols if isinstance(batch, SymbolBatch) else _add_values
        add(batch.values, borders + batch.starts[:, np.newaxis], places[each.samples], sums)
    sizes, totals = np.split(np.asarray(sums), [1], axis=2)
    with np.errstate(all="ignore"):
        mean = totals.sum(axis=1, keepdims=True) / sizes.sum(axis=1, keepdims=True)
        parts = np.nan_to_num(totals / sizes - mean, posinf=0, neginf=0)
    drift, is_fixed = np.zeros(len(numbers)), np.zeros(len(numbers), bool)
    if kinds:
        between = parts.reshape(len(parts), STRETCHES, -1, kinds).mean(axis=2).var(axis=1)
        drift = _divide(between.sum(axis=1), np.nan_to_num(mean * (1 - mean)).sum(axis=(1, 2)))
        is_fixed = np.ptp(totals.sum(axis=1), axis=1) <= 1
    parts = _divide(parts, abs(parts).max(axis=(1, 2), keepdims=True))
    return Levels(parts - parts.mean(axis=1, keepdims=True), drift, is_fixed)


def _fit(predictors: Array, samples: Array, values: Array) -> tuple[Array, Array]:
    """By row: the adjusted share of variance that its sample's predictors explain; the slopes."""
    predictors = predictors - predictors.mean(axis=1, keepdims=True)
    values = values - values.mean(axis=1, keepdims=True)
    inverse = np.linalg.pinv(predictors, 1e-8)
    slopes = np.einsum("rij,rj->ri", inverse[samples], values)
    residuals = values - np.einsum("rji,ri->rj", predictors[samples], slopes)
    degrees = STRETCHES - 1 - np.einsum("sij,sji->s", inverse, predictors).round()[samples]
    left = _divide(residuals.var(axis=1), values.var(axis=1)) * (STRETCHES - 1) / degrees
    return 1 - left, slopes


def _discount(shares: Array) -> Array:
    """The share of explained variance beyond what a fit explains by chance."""
    return np.maximum(shares - _BY_CHANCE, 0) / (1 - _BY_CHANCE)


def _divide(numerators: Array, denominators: Array) -> Array:
    """The quotients, with 0 where the denominator is 0."""
    return numerators / np.where(denominators > 0, denominators, np.inf)


@kernel
def _add_values(values: Array, borders: Array, samples: Array, sums: Array) -> None:
    for record in range(len(borders)):
        for part in range(sums.shape[1]):
            count = total = 0.0
            for value in values[borders[record, part] : borders[record, part + 1]]:
                if not np.isnan(value):
                    count, total = count + 1, total + value
            sums[samples[record], part, 0] += count
            sums[samples[record], part, 1] += total


@kernel
def _add_symbols(codes: Array, borders: Array, samples: Array, sums: Array) -> None:
    for record in range(len(borders)):
        for part in range(sums.shape[1]):
            own = codes[borders[record, part] : borders[record, part + 1]]
            for kind in range(sums.shape[2] - 1 if len(own) else 0):
                # A pass a symbol runs in vectors.
                count = np.int32(0)
                for index in range(len(own)):
                    count = np.int32(
                        count + ((own[index] >= 0) & (own[index] % _MOST_SYMBOLS == kind))
                    )
                sums[samples[record], part, 0] += count
                sums[samples[record], part, 1 + kind] += count
