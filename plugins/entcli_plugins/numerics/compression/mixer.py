"""The mixer: a logistic regression of each decision on what the predictors say, learnt online.

It has a layer for each predictor. A layer hears that predictor, all those before it, and their
layers, so the code lengths from one layer to the next show what each predictor has gained.
"""

from collections.abc import Sequence

import numpy as np

from entcli import Array, kernel
from entcli_plugins.numerics.compression.decisions import Tree, find_decision, is_forced
from entcli_plugins.numerics.compression.span import Span

U, F = np.uint64, np.float32
# As the situation of a symbol's first decision: the predictor has nothing to say of that symbol.
SILENT = -1
# The learning rate of a set of weights falls from the first to the last as it is used.
_FIRST_RATE, _LAST_RATE, _HALF_LIFE = 0.02, 0.0004, 1000.0
_LARGEST_LOGIT = 12.0
# A layer's form is its running advantage over the one before. It tells a repeat from its flanks.
_FORM_RATE, _GOOD_FORM, _FORMS = 0.1, 0.06, 3
_LEAST_SWITCH = 1e-5
_FIXED_POINT = 1 << 16


class Layer:
    """It reads the columns of the inputs up to `width`, and writes its own logit in the next.

    The predictor's columns start at `column`, with these `weights`. It has a set of weights for
    each situation that the predictor names. What it gives is a Bayesian mixture of its own code
    and that of the layer before, so that where it does not help it costs only a few bits.
    """

    def __init__(self, tree: Tree, column: int, weights: Sequence[float], situations: int) -> None:
        self.column, self.width = column, column + len(weights)
        self._size = tree.size
        self._first = np.r_[np.arange(column) == column - 1, weights].astype(F)
        # A large alphabet has too many sets of weights as it is.
        self._forms = _FORMS if tree.levels <= 2 else 1
        self._weights = np.empty((situations * tree.levels * self._forms, self.width), F)
        self._visits = np.zeros(len(self._weights), F)
        self._standing = np.zeros(3)

    def mix(
        self, span: Span, inputs: Array, situations: Array, before: Array, after: Array
    ) -> None:
        """`before` and `after` are the probabilities of the symbols without it and with it."""
        _mix(span.symbols, span.ages, self._size, self._forms, inputs, self.column, situations,
             self._first, self._weights, self._visits, self._standing, before, after)  # fmt: skip


@kernel
def _mix(
    symbols: Array, ages: Array, size: int, forms: int, inputs: Array, column: int,
    situations: Array, first: Array, weights: Array, visits: Array, standing: Array, before: Array,
    after: Array,
) -> None:  # fmt: skip
    levels, width = inputs.shape[1], len(first)
    share, form, older_form = standing[0], standing[1], standing[2]
    for index in range(len(symbols)):
        if ages[index] == 0:
            visits[:] = 0
            share, form, older_form = 0.5, 0.0, 0.0
        if situations[index, 0] == SILENT:
            for level in range(levels):
                for own in range(column, width):
                    inputs[index, level, U(own)] = 0
                inputs[index, level, width] = inputs[index, level, column - 1]
            after[index] = before[index]
            continue
        # The form is a symbol old, so that the processor can work on two symbols at once.
        grade = min((older_form > 0) + (older_form > _GOOD_FORM), forms - 1)
        probability = 1.0
        for level in range(levels):
            node, bit = find_decision(symbols[index], level, levels)
            if is_forced(node, level, levels, size):
                continue
            chosen = U((situations[index, level] * levels + level) * forms + grade)
            if visits[chosen] == 0:
                for own in range(width):
                    weights[chosen, own] = first[own]
            probability *= _decide(inputs[index, level], weights[chosen], visits[chosen], bit)
            visits[chosen] += F(1)
        after[index] = before[index] + share * (probability - before[index])
        switch = 1 / (ages[index] + 4) + _LEAST_SWITCH
        share = share * probability / after[index] * (1 - 2 * switch) + switch
        advantage = (probability - before[index]) / (probability + before[index])
        older_form, form = form, form + (advantage - form) * _FORM_RATE
    standing[0], standing[1], standing[2] = share, form, older_form


@kernel
def _decide(inputs: Array, weights: Array, visits: float, bit: int) -> float:
    """The probability of the bit, after which the weights take a step down the gradient."""
    # Integers may be added in any order, so this runs in vectors.
    total = np.int32(0)
    for column in range(len(weights)):
        total = np.int32(total + np.int32(weights[column] * inputs[column] * F(_FIXED_POINT)))
    logit = min(max(F(total) * F(1 / _FIXED_POINT), F(-_LARGEST_LOGIT)), F(_LARGEST_LOGIT))
    one = F(1) / (F(1) + np.exp(-logit))
    rate = F(_LAST_RATE) + F(_FIRST_RATE * _HALF_LIFE) / (F(_HALF_LIFE) + visits)
    step = (F(bit) - one) * rate
    for column in range(len(weights)):
        weights[column] += step * inputs[column]
    inputs[len(weights)] = logit
    return (1 - bit) + (2 * bit - 1) * np.float64(one)
