"""The length of a code that uses a short context and an additive long memory together.

Every symbol is scored by a prediction made from earlier symbols only, so a decoder could follow,
and the mean log loss is an upper bound of the entropy rate.
"""

import operator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from entcli import Array, kernel, parallel, progress
from entcli_plugins.numerics.compression.context_model import ContextModel
from entcli_plugins.numerics.compression.residual_memory import ResidualMemory

_FIRST_FIT = 1 << 12
_CELLS_A_SPAN = 1 << 20
# The long memory may take a probability down to this share of the context's, and no further.
_FLOOR = 0.05
_CONFIDENCES = 16


@dataclass(frozen=True)
class CodeLengths:
    """In bits, with no context, with the context, and with both; and what was in use at the end."""

    plain: float
    context: float
    hybrid: float
    depth: int
    order: int


def measure_code_lengths(codes: Array, size: int, depths: range, longest: int) -> CodeLengths:
    """Each span is coded at whichever of the `depths` has done best so far."""
    contexts = ContextModel(size, depths[-1], len(codes))
    memory = ResidualMemory(size, longest)
    trust = np.full((_CONFIDENCES, 3), 1.0)
    losses = np.zeros(2)
    pieces = _cut_spans(len(codes), max(_CELLS_A_SPAN // size, longest))

    def best_depth() -> int:
        # A deeper context must have saved a few bits before it is preferred.
        return depths[int(np.argmin(contexts.losses[depths] + 4 * np.array(depths)))]

    def predict(span: slice) -> Array:
        return contexts.predict(codes, span, best_depth())

    def score(span: slice, probabilities: Array) -> None:
        if longest and span.start >= _FIRST_FIT and span.start.bit_count() == 1:
            memory.refit(codes[: span.start])
        effects = memory.listen(codes, span, probabilities) if longest else 0 * probabilities
        inverses = 1 / np.maximum(memory.frequencies, 1e-6)
        _score(codes[span], probabilities, effects, inverses, trust, losses)

    with progress("coding", len(codes)) as task:
        probabilities = predict(pieces[0])
        for span, following in pairwise(pieces):
            # The contexts do not wait for the memory, so they run a span ahead of it.
            jobs: list[Any] = [partial(predict, following), partial(score, span, probabilities)]
            probabilities, _ = parallel(operator.call, jobs, "coding")
            task.done = span.stop
        score(pieces[-1], probabilities)
    return CodeLengths(contexts.losses[0], losses[0], losses[1], best_depth(), memory.order)


def _cut_spans(length: int, widest: int) -> list[slice]:
    """Narrow at first, while the best depth still changes, and with an edge at every power of 2."""
    edges = [0]
    while (start := edges[-1]) < length:
        width = min(max(start // 4, 64), widest)
        edges.append(min(start + width, max(1 << start.bit_length(), 64), length))
    return [slice(*pair) for pair in pairwise(edges)]


@kernel
def _score(
    codes: Array, probabilities: Array, effects: Array, inverses: Array, trust: Array, losses: Array
) -> None:
    """Mix three predictions: the context's, that plus the effect, and that times 1 + effect / p.

    The sum is right for an additive source; the product is safer where the context is nearly sure.
    Each is trusted as far as it has explained earlier symbols that the context was as sure of.
    """
    alone = together = 1.0
    for index in range(len(codes)):
        symbol, given, effect = codes[index], probabilities[index], effects[index]
        if symbol < 0:
            continue
        sum_total = product_total = surest = 0.0
        for other in range(len(given)):
            sum_total += max(given[other] + effect[other], _FLOOR * given[other])
            product_total += given[other] * max(1 + effect[other] * inverses[other], _FLOOR)
            surest = max(surest, given[other])
        own = trust[min(int(surest * _CONFIDENCES), _CONFIDENCES - 1)]
        plain = given[symbol]
        added = max(plain + effect[symbol], _FLOOR * plain) / sum_total
        scaled = plain * max(1 + effect[symbol] * inverses[symbol], _FLOOR) / product_total
        mixed = own[0] * plain + own[1] * added + own[2] * scaled
        alone, together = alone * plain, together * mixed / (own[0] + own[1] + own[2])
        _update_trust(own, plain, added, scaled, mixed)
        if min(alone, together) < 1e-200:
            losses[0], losses[1] = losses[0] - np.log2(alone), losses[1] - np.log2(together)
            alone = together = 1.0
    losses[0], losses[1] = losses[0] - np.log2(alone), losses[1] - np.log2(together)


@kernel
def _update_trust(trust: Array, plain: float, added: float, scaled: float, mixed: float) -> None:
    """A step towards the posterior, with a little left over so that none is ruled out for good."""
    rate, least = 0.02, 1e-6
    total = trust[0] + trust[1] + trust[2]
    trust[0] = trust[0] * ((1 - rate) / total + rate * plain / mixed) + least
    trust[1] = trust[1] * ((1 - rate) / total + rate * added / mixed) + least
    trust[2] = trust[2] * ((1 - rate) / total + rate * scaled / mixed) + least
