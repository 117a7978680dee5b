"""What the far lags explain in each part of a sample, without solving the part's own equation.

A part is the sample without one stretch. The best predictor of the whole sample is at an optimum,
so to first order it is also the best for each part. It is found at a few orders, the anchors, and
the gain is interpolated between those.

Gains are variances beyond chance, by whole, part and order. They are NaN where the method does not
hold. The parts of one whole follow each other, and all wholes have the same symbols.
"""

import numpy as np

from entcli import Array
from entcli_plugins.numerics.common.fourier import convolve
from entcli_plugins.numerics.memory import toeplitz
from entcli_plugins.numerics.memory.correlator_entropy import SPARSE, count_sparse_excess
from entcli_plugins.numerics.memory.equation import MemoryEquation
from entcli_plugins.numerics.memory.prediction import weigh
from entcli_plugins.numerics.pairs.counts import PairCounts

_RATIO_OF_ORDERS = 4
# An error bar needs few digits of a predictor.
_TOLERANCE = 1e-3
# Information is in proportion to variance only while no far lag has a correlation above this.
_STRONG = 0.3
# The lags of a scarce symbol add up while it predicts no more than this share of its own variance.
_CLUMPED = 0.3


def explain_far_lags(parts: PairCounts, wholes: PairCounts, near: int, orders: Array) -> Array:
    """The gains from the lags past `near`."""
    last, stretches = int(orders[-1]), len(parts) // len(wholes)
    coordinates = MemoryEquation(wholes).coordinates
    is_sparse = wholes.totals[:, :1, np.newaxis] * coordinates.scales[:, 0] ** 2 < SPARSE
    tables = _scale(wholes, near, is_sparse)[:, :last]
    correlations = coordinates.reduce(tables)
    is_strong = ~(abs(correlations[:, near:]).max(axis=(1, 2, 3)) < _STRONG)
    if is_strong.all():
        return np.full((len(wholes), stretches, len(orders)), np.nan)
    correlations[is_strong] = np.nan
    anchors = _choose_anchors(near, orders)
    weights = [_find_weights(correlations[:, :order], coordinates.basis) for order in anchors]
    errors, strays = np.empty((2, len(wholes), stretches, len(anchors)))
    for part in range(stretches):
        own = _scale(parts.select(slice(part, None, stretches)), near, is_sparse)[:, :last]
        for index, (constant, weight) in enumerate(weights):
            cells = own[:, : anchors[index]].reshape(len(own), -1)
            # Not BLAS, whose threads would cost more than the sum, and change its rounding.
            errors[:, part, index] = constant + np.einsum("sc,sc->s", weight, cells)
        own -= tables
        strays[:, part] = np.einsum("srab,srab->sr", own, own).cumsum(axis=1)[:, anchors - 1]
    # A part's own predictor would gain a little by chance, the more the further the part strays.
    noise = np.minimum(MemoryEquation(parts).noise[:, anchors - 1], 0.5).reshape(errors.shape)
    chance = _average(noise - noise[..., :1]) * _average(errors) / stretches
    strays = strays[..., 1:] - strays[..., :1]
    errors[..., 1:] -= chance[..., 1:] * strays / _average(strays)
    errors /= 1 - noise
    errors[_has_outlier(errors[..., 1:], strays)] = np.nan
    squares = np.einsum("srij,srij->sr", correlations, correlations).cumsum(axis=1)
    return _interpolate(errors[..., :1] - errors, squares[:, np.newaxis], anchors, orders)


def explain_scarce_symbols(
    parts: PairCounts, wholes: PairCounts, scarce: Array, near: int, orders: Array
) -> Array:
    """The gains from the pairs past `near` that have a scarce symbol.

    Such pairs are few and nearly independent, so each lag adds what it would tell alone.
    """
    stretches, cells = len(parts) // len(wholes), scarce | scarce[:, np.newaxis]
    gains = np.empty((len(wholes), stretches, len(orders)))
    for part in range(stretches):
        own = parts.select(slice(part, None, stretches))
        tables, scales = _standardise(own)
        far = tables[:, near : orders[-1], cells]
        explained = (far**2 * weigh(far / scales[..., cells])).sum(axis=2).cumsum(axis=1)
        k, others = (own.singles > 0).sum(axis=1, keepdims=True) - 1, (~scarce).sum() - 1
        freedom = k**2 - others**2 + count_sparse_excess(own)
        equation = MemoryEquation(own)
        chance = (equation.noise[:, orders - 1] - equation.noise[:, near - 1 : near]) / equation.k
        gains[:, part] = (explained[:, orders - near - 1] - freedom * chance) / (1 - k * chance)
    among = _standardise(wholes)[0][:, : orders[-1], scarce][..., scarce]
    gains[~((among**2).sum(axis=(1, 3)).max(axis=1) < _CLUMPED)] = np.nan
    return gains


def _has_outlier(errors: Array, strays: Array) -> Array:
    """For each whole, whether a part is so unlike it that they cannot share a predictor.

    That happens if one stretch holds a tandem repeat. What the first order misses is about the
    part's squared distance from the whole beyond the usual, and must be within the standard error.
    """
    missed = strays.max(axis=1, keepdims=True) - _average(strays)
    variances = errors.shape[1] * _average((errors - _average(errors)) ** 2)
    return (missed**2 > variances).any(axis=(1, 2))


def _choose_anchors(near: int, orders: Array) -> Array:
    """The orders that are solved: `near`, and those on either side of each that is wanted."""
    count = int(np.ceil(np.log(orders[-1] / near) / np.log(_RATIO_OF_ORDERS)))
    steps = np.geomspace(near, orders[-1], count + 1).round().astype(int)
    return np.unique(
        [near, *steps[steps.searchsorted(orders)], *steps[steps.searchsorted(orders, "right") - 1]]
    )


def _standardise(counts: PairCounts) -> tuple[Array, Array]:
    """C_ab(r) / √(p_a p_b), tapered; and those roots, infinite for a symbol that does not occur."""
    equation = MemoryEquation(counts)
    scales = np.where(equation.coordinates.scales > 0, equation.coordinates.scales, np.inf)
    tables = counts.correlations()
    tables *= equation.taper[..., np.newaxis, np.newaxis]
    tables /= scales
    return tables, scales


def _scale(counts: PairCounts, near: int, is_sparse: Array) -> Array:
    """The standardised tables, in which far and sparse pairs are weighed for their information."""
    tables, scales = _standardise(counts)
    samples, a, b = np.nonzero(is_sparse)
    sparse = tables[samples, near:, a, b]
    tables[samples, near:, a, b] = sparse * np.sqrt(weigh(sparse / scales[samples, :, a, b]))
    return tables


def _find_weights(correlations: Array, basis: Array) -> tuple[Array, Array]:
    """By sample, the variance of the prediction's error: a constant, and the tables' weights."""
    samples, order, k, _ = correlations.shape
    predictor = toeplitz.solve(correlations, correlations, _TOLERANCE).swapaxes(0, 1)
    error = np.concatenate([np.broadcast_to(np.eye(k), (1, samples, k, k)), -predictor])
    weights = convolve(error[::-1].swapaxes(2, 3), error)[order:].swapaxes(0, 1)
    # Each side is taken back to symbols in one product for all the lags.
    back = basis.swapaxes(1, 2)
    half = (weights[:, 1:].reshape(samples, -1, k) @ back).reshape(samples, order, k, -1)
    by_symbols = 2 * half.swapaxes(2, 3).reshape(samples, -1, k) @ back
    return np.einsum("sii->s", weights[:, 0]), by_symbols.reshape(samples, -1)


def _interpolate(gains: Array, squares: Array, anchors: Array, orders: Array) -> Array:
    """By the sum of squared correlations, with which both a gain and its variance grow."""
    after = anchors.searchsorted(orders)
    low, high = squares[..., anchors[after - 1] - 1], squares[..., anchors[after] - 1]
    share = (squares[..., orders - 1] - low) / (high - low)
    steps = gains[..., after] - gains[..., after - 1]
    mean = _average(steps)
    return gains[..., after - 1] + share * mean + np.sqrt(share) * (steps - mean)


def _average(by_part: Array) -> Array:
    """Over each whole's parts, added in one order however many wholes there are."""
    return by_part.cumsum(axis=1)[:, -1:] / by_part.shape[1]
