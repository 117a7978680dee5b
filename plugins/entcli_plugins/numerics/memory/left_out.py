"""The correlator entropy of a sample without each of its stretches, for the price of about one.

Low orders are solved for each. At high ones that would cost 20 times a plain run, and is not
needed: a predictor is at an optimum, so that of the whole sample serves each of the 20 to first
order. It is found at a few orders, and what the far lags explain is interpolated between those.
"""

import numpy as np

from entcli import Array
from entcli_plugins.numerics.common import axes
from entcli_plugins.numerics.common.fourier import convolve
from entcli_plugins.numerics.memory import toeplitz
from entcli_plugins.numerics.memory.correlator_entropy import compute_entropy_curves, find_rare
from entcli_plugins.numerics.memory.equation import MemoryEquation
from entcli_plugins.numerics.memory.prediction import BITS
from entcli_plugins.numerics.pairs.counts import PairCounts

# The whole sample has settled which orders can be estimated, and a part has a few pairs less.
_SLACK = 1.5
# Solved exactly are the orders up to this many over k, or up to this share of the highest.
_EXACT_COORDINATES, _EXACT_SHARE, _LEAST_EXACT = 96, 1 / 64, 12
_RATIO_OF_ORDERS = 4
# Information is in proportion to variance only while no far lag has a correlation above this.
_STRONG = 0.3


def compute_left_out(counts: PairCounts, stretches: int, orders: Array, weak_only: bool) -> Array:
    """`h` and `h_weak` by sample and order, where each run of `stretches` samples is one whole."""
    if weak_only or counts.lags <= 2 * _LEAST_EXACT:
        return _solve_each(counts, orders, weak_only)
    parts = [counts.select(slice(i, i + stretches)) for i in range(0, len(counts), stretches)]
    return np.concatenate([_solve_one_whole(part, orders) for part in parts], axis=1)


def _solve_each(counts: PairCounts, orders: Array, weak_only: bool) -> Array:
    curves = compute_entropy_curves(counts, weak_only, _SLACK)
    rows = axes.repeat_rows(len(counts), orders)
    found = curves.look_up_h(*rows), axes.look_up(curves.h_weak, *rows)
    return np.reshape(found, (2, len(counts), len(orders)))


def _solve_one_whole(parts: PairCounts, orders: Array) -> Array:
    found = np.concatenate([_solve_each(x, orders, True) for x in parts.split()], axis=1)
    whole = parts.add_up(len(parts) - 1)
    if (rare := find_rare(whole.singles)).sum() > 1:
        whole = whole.merge(rare)
    occurs = whole.singles[0] > 0
    equation = MemoryEquation(next(whole.split_by_alphabet_size())[1], _SLACK)
    if equation.k < 1 or not (last := min(orders[-1], equation.estimable_order[0])):
        return found
    exact = max(_EXACT_COORDINATES // equation.k, int(_EXACT_SHARE * last), _LEAST_EXACT)
    far = (exact < orders) & (orders <= last)
    correlations = equation.correlations()[0, :last]
    if last > 2 * exact and abs(correlations[exact:]).max() < _STRONG:
        steps = np.r_[exact, _choose_anchors(exact, last)]
        filters = _find_filters(equation, correlations, steps)
        if np.isfinite(filters).all():
            near = _solve_each(parts.truncate(exact), np.minimum(orders, exact), False)[0]
            merged = (x.merge(rare) if rare.sum() > 1 else x for x in parts.split())
            gains = np.array([_explain(x, occurs, filters, steps, equation) for x in merged])
            near[:, far] -= BITS * _interpolate(gains, steps, orders[far], correlations)
            found[0] = np.where(orders <= last, near, np.nan)
            return found
    return np.concatenate([_solve_each(x, orders, False) for x in parts.split()], axis=1)


def _choose_anchors(first: int, last: int) -> Array:
    count = int(np.ceil(np.log(last / first) / np.log(_RATIO_OF_ORDERS)))
    return np.geomspace(first, last, count + 1)[1:].round().astype(int)


def _find_filters(equation: MemoryEquation, correlations: Array, orders: Array) -> Array:
    """By order, the weight of C_ab(r), from r = 0, in the variance of the prediction's error."""
    coordinates, k = equation.coordinates, equation.k
    filters = np.zeros((len(orders), len(correlations) + 1, k, k))
    for weights, order in zip(filters, orders, strict=True):
        own = correlations[np.newaxis, :order]
        error = np.concatenate([np.eye(k)[np.newaxis], -toeplitz.solve(own, own)[0]])
        weights[: order + 1] = 2 * convolve(error[::-1].swapaxes(1, 2), error)[order:]
        weights[0] /= 2
    basis = coordinates.basis[0]
    return basis @ filters.swapaxes(2, 3) @ basis.T / coordinates.scales[0]


def _explain(
    part: PairCounts, occurs: Array, filters: Array, orders: Array, whole: MemoryEquation
) -> Array:
    """The variance that the lags from the first order up to each explain, beyond chance."""
    p, lags = part.frequencies[0], filters.shape[1] - 1
    own = MemoryEquation(part)
    tapered = (part.correlations() * own.taper[..., np.newaxis, np.newaxis])[0, :lags]
    tables = np.concatenate([[np.diag(p) - np.outer(p, p)], tapered])
    errors = filters.reshape(len(filters), -1) @ tables[:, occurs][:, :, occurs].ravel()
    # What a refit would gain by chance grows with the symbols that the stretch took with it.
    shares = part.singles[0, occurs] / whole.counts.singles[0]
    leverage = shares.mean() / (part.singles.sum() / whole.counts.singles.sum())
    noise = own.noise[0, orders - 1] * whole.k / max(own.k, 1)
    noise = noise * (1 + 2 * (leverage - 1))
    unbiased = errors / (1 - noise)
    return unbiased[0] - unbiased


def _interpolate(gains: Array, anchors: Array, orders: Array, correlations: Array) -> Array:
    """The gains by part at other orders. Their variance grows with the squares of correlations."""
    squares = np.einsum("rij,rij->r", correlations, correlations).cumsum()
    after = anchors.searchsorted(orders)
    low, high = squares[anchors[after - 1] - 1], squares[anchors[after] - 1]
    share = (squares[orders - 1] - low) / (high - low)
    steps = gains[:, after] - gains[:, after - 1]
    mean = steps.mean(axis=0)
    return gains[:, after - 1] + share * mean + np.sqrt(share) * (steps - mean)
