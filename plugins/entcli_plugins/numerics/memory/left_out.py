"""The correlator entropy of a sample without each of its stretches, for the price of about one.

Low orders are solved for each of these parts. At high ones that would cost 20 plain runs, and is
not needed: a predictor is at an optimum, so that of the whole sample serves each part to first
order. It is found at a few orders, and what the far lags explain is interpolated between those.
"""

import numpy as np

from entcli import Array
from entcli_plugins.numerics.common import axes
from entcli_plugins.numerics.common.fourier import convolve
from entcli_plugins.numerics.memory import toeplitz
from entcli_plugins.numerics.memory.correlator_entropy import (
    SPARSE,
    compute_entropy_curves,
    find_rare,
)
from entcli_plugins.numerics.memory.equation import MemoryEquation
from entcli_plugins.numerics.memory.prediction import BITS, weigh
from entcli_plugins.numerics.pairs.counts import PairCounts

# The whole sample has settled which orders can be estimated, and a part has a few pairs less.
_SLACK = 1.5
# Solved exactly are the orders up to this many over k, or up to this share of the highest.
_EXACT_COORDINATES, _EXACT_SHARE, _LEAST_EXACT = 96, 1 / 64, 12
_RATIO_OF_ORDERS = 4
# An error bar needs few digits of a predictor.
_TOLERANCE = 1e-3
# Information is in proportion to variance only while no far lag has a correlation above this.
_STRONG = 0.3
_SCARCE = 200


def compute_left_out(counts: PairCounts, stretches: int, orders: Array, weak_only: bool) -> Array:
    """`h` and `h_weak` by sample and order, where each run of `stretches` samples is one whole."""
    if weak_only or counts.lags <= 2 * _LEAST_EXACT:
        return _solve(counts, orders, weak_only)
    parts = [counts.select(slice(i, i + stretches)) for i in range(0, len(counts), stretches)]
    return np.concatenate([_solve_one_whole(each, orders) for each in parts], axis=1)


def _solve(counts: PairCounts, orders: Array, weak_only: bool) -> Array:
    found = []
    for group in counts.split():
        curves = compute_entropy_curves(group, weak_only, _SLACK)
        rows = axes.repeat_rows(len(group), orders)
        found.append([curves.look_up_h(*rows), axes.look_up(curves.h_weak, *rows)])
    return np.concatenate(found, axis=1).reshape(2, len(counts), len(orders))


def _solve_one_whole(parts: PairCounts, orders: Array) -> Array:
    whole = parts.add_up(len(parts) - 1)
    merged = parts
    if (rare := find_rare(whole.singles)).sum() > 1:
        whole, merged = whole.merge(rare), parts.merge(rare.repeat(len(parts), axis=0))
    occurring = np.flatnonzero(whole.singles[0])
    if len(occurring) > 1:
        equation = MemoryEquation(whole.keep(occurring), _SLACK)
        last = min(orders[-1], equation.estimable_order[0])
        exact = max(_EXACT_COORDINATES // equation.k, int(_EXACT_SHARE * last), _LEAST_EXACT)
        if last > 2 * exact and _is_smooth(equation, exact, last):
            far = (exact < orders) & (orders <= last)
            gains = _explain_far_lags(merged.keep(occurring), equation, exact, orders[far])
            if np.isfinite(gains).all():
                h = _solve(parts.truncate(exact), np.minimum(orders, exact), False)[0]
                h[:, far] -= BITS * gains
                return np.array(
                    [np.where(orders <= last, h, np.nan), _solve(parts, orders, True)[1]]
                )
    return _solve(parts, orders, False)


def _is_smooth(whole: MemoryEquation, near: int, last: int) -> bool:
    """Whether `h` follows the variance: no symbol is scarce, and no limit is near."""
    if whole.counts.singles.min() < _SCARCE:
        return False
    curves = compute_entropy_curves(whole.counts.truncate(near), False, _SLACK)
    by_chance = BITS * whole.noise[:, last - 1] * np.sqrt(2 / last)
    bits = curves.h[:, 0] - curves.h[:, near] + 3 * by_chance
    limited = curves.predictions[0][1].limit_information(bits, np.zeros(1, int), np.array([near]))
    return bool(limited[0] == bits[0])


def _explain_far_lags(parts: PairCounts, whole: MemoryEquation, near: int, orders: Array) -> Array:
    """By part and order, the variance that the lags past `near` explain beyond chance; or NaN."""
    if not len(orders):
        return np.empty((len(parts), 0))
    last, counts = int(orders[-1]), whole.counts
    is_sparse = counts.totals[0, 0] * whole.coordinates.scales[0, 0] ** 2 < SPARSE
    tables = _scale(counts, near, is_sparse)[:, :last]
    correlations = whole.coordinates.reduce(tables)[0]
    if abs(correlations[near:]).max() >= _STRONG:
        return np.full((len(parts), len(orders)), np.nan)
    count = int(np.ceil(np.log(last / near) / np.log(_RATIO_OF_ORDERS)))
    anchors = np.geomspace(near, last, count + 1).round().astype(int)
    constants, weights = _find_weights(correlations, anchors, whole.coordinates.basis[0])
    errors, strays = np.empty((2, len(parts), len(anchors)))
    for index in range(len(parts)):
        own = _scale(parts.select(slice(index, index + 1)), near, is_sparse)[:, :last]
        errors[index] = constants + weights @ own.ravel()
        own -= tables
        strays[index] = np.einsum("srab,srab->r", own, own).cumsum()[anchors - 1]
    # A part's own predictor would gain a little by chance, the more the further the part strays.
    noise = np.minimum(MemoryEquation(parts).noise[:, anchors - 1], 0.5)
    chance = (noise.mean(axis=0) - noise[:, 0].mean()) * errors.mean(axis=0) / len(parts)
    strays = strays[:, 1:] - strays[:, :1]
    errors[:, 1:] -= chance[1:] * strays / strays.mean(axis=0)
    errors /= 1 - noise
    squares = np.einsum("rij,rij->r", correlations, correlations).cumsum()
    return _interpolate(errors[:, :1] - errors, squares[anchors - 1], squares[orders - 1])


def _scale(counts: PairCounts, near: int, is_sparse: Array) -> Array:
    """C_ab(r) / √(p_a p_b), tapered. Far and sparse pairs are weighed for their information."""
    equation = MemoryEquation(counts)
    scales = np.where(equation.coordinates.scales > 0, equation.coordinates.scales, np.inf)
    tables = counts.correlations()
    tables *= equation.taper[..., np.newaxis, np.newaxis]
    tables /= scales
    sparse = tables[0, near:, is_sparse]
    tables[0, near:, is_sparse] = sparse * np.sqrt(weigh(sparse / scales[0, 0, is_sparse, None]))
    return tables


def _find_weights(correlations: Array, orders: Array, basis: Array) -> tuple[Array, Array]:
    """By order, the variance of the prediction's error: a constant, and the tables' weights."""
    k = correlations.shape[1]
    weights = np.zeros((len(orders), len(correlations) + 1, k, k))
    for found, order in zip(weights, orders, strict=True):
        own = correlations[np.newaxis, :order]
        error = np.concatenate([np.eye(k)[np.newaxis], -toeplitz.solve(own, own, _TOLERANCE)[0]])
        found[: order + 1] = convolve(error[::-1].swapaxes(1, 2), error)[order:]
    by_symbols = 2 * basis @ weights[:, 1:].swapaxes(2, 3) @ basis.T
    return np.einsum("sii->s", weights[:, 0]), by_symbols.reshape(len(orders), -1)


def _interpolate(gains: Array, known: Array, wanted: Array) -> Array:
    """By the sum of squared correlations, with which both a gain and its variance grow."""
    after = np.maximum(known.searchsorted(wanted), 1)
    share = (wanted - known[after - 1]) / (known[after] - known[after - 1])
    steps = gains[:, after] - gains[:, after - 1]
    mean = steps.mean(axis=0)
    return gains[:, after - 1] + share * mean + np.sqrt(share) * (steps - mean)
