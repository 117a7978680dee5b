"""The correlator entropy of samples with each stretch left out in turn, for the jackknife.

Such a sample is a part, and the sample that it comes from is its whole. Low orders are solved for
each part. At high ones that would cost 20 plain runs, so `far_lags` estimates what those add. That
needs the information to be in proportion to the explained variance; where it is not, as in strong
repeats, every part is solved in full.
"""

from collections.abc import Iterator

import numpy as np

from entcli import Array
from entcli_plugins.numerics.common import axes
from entcli_plugins.numerics.memory.correlator_entropy import compute_entropy_curves, find_rare
from entcli_plugins.numerics.memory.equation import MemoryEquation
from entcli_plugins.numerics.memory.far_lags import explain_far_lags, explain_scarce_symbols
from entcli_plugins.numerics.memory.prediction import BITS
from entcli_plugins.numerics.pairs.counts import PairCounts

# The whole sample has settled which orders can be estimated, and a part has a few pairs less.
_SLACK = 1.5
# Solved exactly are the orders up to this many over k, or up to this share of the highest.
_EXACT_COORDINATES, _EXACT_SHARE, _LEAST_EXACT = 96, 1 / 64, 12
# A symbol that occurs less often than this differs too much between parts to share a predictor.
_SCARCE = 200
# Far lags that add fewer bits than this leave the prediction much as it was.
_NOTABLE_BITS = 0.01


def compute_weak_left_out(counts: PairCounts, orders: Array) -> Array:
    """`h_weak` by sample and order."""
    return _solve(counts, orders, weak=True)


def compute_left_out(counts: PairCounts, stretches: int, orders: Array) -> Array:
    """`h` by sample and order, where each run of `stretches` samples is one whole."""
    if counts.lags <= 2 * _LEAST_EXACT:
        return _solve(counts, orders)
    h = np.empty((len(counts) // stretches, stretches, len(orders)))
    is_unsolved = np.ones(len(h), bool)
    wholes, merged = counts.add_up(stretches), counts
    rare = find_rare(wholes.singles)
    if rare.sum(axis=1).max() > 1:
        wholes, merged = wholes.merge(rare), counts.merge(rare.repeat(stretches, axis=0))
    for alike, last in _group_alike(wholes, int(orders[-1])):
        occurring = np.flatnonzero(wholes.singles[alike[0]])
        near = max(
            _EXACT_COORDINATES // (len(occurring) - 1), int(_EXACT_SHARE * last), _LEAST_EXACT
        )
        if last <= 2 * near:
            continue
        far = (near < orders) & (orders <= last)
        parts = _select_parts(merged, alike, stretches).keep(occurring)
        gains, is_found = _find_gains(
            parts, wholes.select(alike).keep(occurring), near, last, orders[far]
        )
        if len(done := alike[is_found]):
            low = _select_parts(counts, done, stretches).truncate(near)
            own = _solve(low, np.minimum(orders, near)).reshape(len(done), stretches, -1)
            own[..., far] -= gains[is_found]
            h[done], is_unsolved[done] = np.where(orders <= last, own, np.nan), False
    if len(rest := np.flatnonzero(is_unsolved)):
        own = _solve(_select_parts(counts, rest, stretches), orders)
        h[rest] = own.reshape(len(rest), stretches, -1)
    return h.reshape(len(counts), -1)


def _solve(counts: PairCounts, orders: Array, weak: bool = False) -> Array:
    found = []
    for group in counts.split():
        curves = compute_entropy_curves(group, weak, _SLACK)
        rows = axes.repeat_rows(len(group), orders)
        found.append(axes.look_up(curves.h_weak, *rows) if weak else curves.look_up_h(*rows))
    return np.concatenate(found).reshape(len(counts), len(orders))


def _select_parts(counts: PairCounts, wholes: Array, stretches: int) -> PairCounts:
    return counts.select((stretches * wholes[:, np.newaxis] + np.arange(stretches)).ravel())


def _group_alike(wholes: PairCounts, highest: int) -> Iterator[tuple[Array, int]]:
    """The wholes in which the same symbols occur and are scarce, and their common last order."""
    plenty = np.digitize(wholes.singles, [1, _SCARCE])
    for kind in np.unique(plenty, axis=0):
        alike = np.flatnonzero((plenty == kind).all(axis=1))
        if (kind == 2).sum() > 1:
            equation = MemoryEquation(wholes.select(alike).keep(np.flatnonzero(kind)), _SLACK)
            lasts = np.minimum(equation.estimable_order, highest)
            for last in set(lasts.tolist()):
                yield alike[lasts == last], last


def _find_gains(
    parts: PairCounts, wholes: PairCounts, near: int, last: int, orders: Array
) -> tuple[Array, Array]:
    """By whole, part and order, the bits from lags past `near`; and the wholes where they hold."""
    by_chance = BITS * MemoryEquation(wholes).noise[:, last - 1] * np.sqrt(2 / last)
    holds = _is_below_limit(wholes, np.array([near]), 3 * by_chance)
    if not (len(orders) and holds.any()):
        return np.zeros((len(wholes), len(parts) // len(wholes), len(orders))), holds
    gains = BITS * _explain(parts, wholes, near, orders)
    holds &= np.isfinite(gains).all(axis=(1, 2))
    # Repeats at far lags may bring the limit into play, which only a solution there can show.
    doubtful = np.flatnonzero(holds & (gains.max(axis=(1, 2)) > _NOTABLE_BITS + 3 * by_chance))
    if len(doubtful):
        holds[doubtful] = _is_below_limit(wholes.select(doubtful), orders, by_chance[doubtful])
    return gains, holds


def _explain(parts: PairCounts, wholes: PairCounts, near: int, orders: Array) -> Array:
    """By whole, part and order, the variance that the lags past `near` explain."""
    scarce = wholes.singles[0] < _SCARCE
    if not scarce.any():
        return explain_far_lags(parts, wholes, near, orders)
    gains = explain_scarce_symbols(parts, wholes, scarce, near, orders)
    # They are then merged into the first of the common symbols, which that hardly changes.
    chosen = scarce | (np.arange(len(scarce)) == scarce.argmin())
    kept = np.flatnonzero(~chosen | (np.arange(len(scarce)) == chosen.argmax()))
    parts, wholes = (x.merge(np.tile(chosen, (len(x), 1))).keep(kept) for x in (parts, wholes))
    return gains + explain_far_lags(parts, wholes, near, orders)


def _is_below_limit(wholes: PairCounts, orders: Array, margins: Array) -> Array:
    """For each, whether `limit_information` would leave `h` alone, even if lower by its margin."""
    curves = compute_entropy_curves(wholes.truncate(orders[-1]), False, _SLACK)
    samples, lags = axes.repeat_rows(len(wholes), orders)
    bits = curves.h[samples, 0] - curves.h[samples, lags] + margins[samples]
    limited = curves.predictions[0][1].limit_information(bits, samples, lags)
    return (limited == bits).reshape(len(wholes), -1).all(axis=1)
