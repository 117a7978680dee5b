"""Hidden frames: a hidden Markov model that finds the codons of genes by itself.

Its states are a few cycles of three, and one that stays put. At each step there is a small chance
of a jump to any state. Each state has its own counts of order 4, which shrink towards those of
order 2, and counts a base by the square of its posterior. From slightly unequal first counts the
cycles part ways, and settle on the genes of either strand and on what lies between.
"""

import numpy as np

from entcli import Array, kernel
from entcli_plugins.numerics.common.copying import copy_values
from entcli_plugins.numerics.compression.decisions import compute_logit
from entcli_plugins.numerics.compression.span import Span

U, F = np.uint64, np.float32
_CYCLES = 5
_STATES = 3 * _CYCLES + 1
_EARLIER = np.r_[np.roll(np.arange(3 * _CYCLES).reshape(-1, 3), 1, axis=1).ravel(), _STATES - 1]
_JUMP = 0.003
# The contexts of order 2 come first in the counts, and those of order 4 after them.
_SHALLOW, _DEEP = 4**2, 4**4
_TOTAL = 4
_PRIOR = 24
# While the states are finding their roles, what they have counted fades.
_YOUTH, _FADE_EVERY, _FADE, _MOST_SHALLOW = 400_000, 4096, 0.9, 300
# Beyond this, single precision would lose the smaller steps.
_MOST_COUNTED = 1 << 16


class HiddenFrames:
    """For four symbols. The situation is how sure it is of the state."""

    weights = (0.0,)
    situations = 4

    def __init__(self) -> None:
        self._counts = np.zeros((_SHALLOW + _DEEP, _TOTAL + 1, _STATES), F)
        self._first = shallow = np.zeros_like(self._counts[:_SHALLOW])
        # Any irregular numbers will do.
        shallow.flat[:] = 1 + np.arange(shallow.size) ** 2 * 5**0.5 % 1 / 2
        shallow[:, _TOTAL] = shallow[:, :_TOTAL].sum(axis=1)
        self._beliefs = np.zeros((_TOTAL + 2, _STATES), F)

    def predict(self, span: Span, inputs: Array, column: int, situations: Array) -> None:
        _predict(
            span.symbols, span.ages, span.runs, span.windows,
            self._first.ravel(), self._counts.ravel(), self._counts, self._beliefs,
            inputs, column, situations, span.learns,
        )  # fmt: skip


@kernel
def _predict(
    symbols: Array, ages: Array, runs: Array, windows: Array,
    first: Array, cells: Array, counts: Array, beliefs: Array,
    inputs: Array, column: int, situations: Array, learns: bool,
) -> None:  # fmt: skip
    """`cells` are the `counts` in one row. `beliefs` is room for three distributions."""
    joint, prior, posterior = beliefs[:_TOTAL], beliefs[_TOTAL], beliefs[_TOTAL + 1]
    # A loop over a length that the compiler does not know runs in vectors.
    states = len(prior)
    for index in range(len(symbols)):
        age, base = ages[index], U(symbols[index])
        if learns and age == 0:
            copy_values(first, cells)
            cells[len(first) :] = 0
        elif learns and age % _FADE_EVERY == 0:
            _fade(counts, age < _YOUTH)
        if runs[index] == 0:
            posterior[:] = 1 / _STATES
        for state in range(_STATES):
            prior[state] = posterior[_EARLIER[state]] * F(1 - _JUMP) + F(_JUMP / _STATES)
        shallow = counts[windows[index] & _SHALLOW - 1]
        deep = counts[_SHALLOW + (windows[index] & _DEEP - 1)]
        for state in range(states):
            own = prior[state] / (deep[_TOTAL, state] + F(_PRIOR))
            lent = own * F(_PRIOR) / shallow[_TOTAL, state]
            for other in range(4):
                joint[other, state] = own * deep[other, state] + lent * shallow[other, state]
        a = g = c = t = sureness = F(0)
        for state in range(_STATES):
            a, g = a + joint[0, state], g + joint[1, state]
            c, t = c + joint[2, state], t + joint[3, state]
            sureness += prior[state] * prior[state]
        left, right = (c, t) if base >> U(1) else (a, g)
        inputs[index, 0, column] = compute_logit((c + t) / (a + g + c + t))
        inputs[index, 1, column] = compute_logit(right / (left + right))
        situations[index, 0] = situations[index, 1] = min(int(5 * sureness), 3)
        scale = F(1) / (right if base & U(1) else left)
        for state in range(states):
            posterior[state] = joint[base, state] * scale
        if learns:
            _count(posterior, shallow[base], shallow[_TOTAL])
            _count(posterior, deep[base], deep[_TOTAL])


@kernel
def _count(posterior: Array, counts: Array, totals: Array) -> None:
    for state in range(len(posterior)):
        share = posterior[state] * posterior[state]
        counts[state] += share
        totals[state] += share


@kernel
def _fade(counts: Array, is_young: bool) -> None:
    for context in range(len(counts)):
        most = _MOST_SHALLOW if is_young and context < _SHALLOW else _MOST_COUNTED
        least_fading = _FADE if is_young and context >= _SHALLOW else 1
        for state in range(_STATES):
            kept = F(min(least_fading, most / (counts[context, _TOTAL, state] + 1)))
            for row in range(_TOTAL + 1):
                # Counts that are never renewed must not sink to where floats are slow.
                counts[context, row, state] = counts[context, row, state] * kept + F(1e-9)
