"""Short contexts: exact counts of what has followed the last few symbols, at every depth."""

import numpy as np

from entcli import Array, kernel
from entcli_plugins.numerics.compression.decisions import Tree, find_decision
from entcli_plugins.numerics.compression.span import Span
from entcli_plugins.numerics.compression.tables import (
    AHEAD,
    choose_capacity,
    count_cells,
    grow,
    is_time_to_grow,
)

U = np.uint64
# The deepest table fits in the cache. Deeper ones cost much time and add little to the copies.
_ADDRESS_BITS, _DEEPEST = 18, 16
_CELLS_A_SYMBOL = 16
# A cell is a count of zeros and a count of ones, which are halved when their sum reaches this.
_FULL = (1 << 16) - 1
_LOG_HALVES = np.log(np.arange(2 * _FULL + 3).clip(1) / 2).astype(np.float32)


class Contexts:
    """The input of a depth is ln((ones + ½) / (zeros + ½)).

    The situation is the node, and how many depths a gap cuts off. `losses` are what each depth
    alone would have cost, by record and depth.
    """

    def __init__(self, tree: Tree, length: int, records: int, deepest: int | None) -> None:
        fitting = min(_ADDRESS_BITS // tree.levels - 1, _DEEPEST)
        self.depths = np.arange((fitting if deepest is None else min(deepest, fitting)) + 1)
        self.weights = [0.3 / len(self.depths)] * len(self.depths)
        self.situations = len(self.depths) << tree.levels
        self.losses = np.zeros((records, len(self.depths)))
        capacities = [
            choose_capacity(length, _CELLS_A_SYMBOL, 1 << tree.levels * (depth + 1))
            for depth in range(len(self.depths))
        ]
        self._edges = np.cumsum([0, *capacities])
        self._masks = np.zeros(len(self.depths), np.int64)
        self._cells = np.zeros(self._edges[-1], np.uint32)

    def predict(self, span: Span, inputs: Array, column: int, situations: Array) -> None:
        _predict(
            span.symbols, span.ages, span.runs, span.windows, span.records,
            self._cells, self._cells.view(np.uint16), self._edges, self._masks, self.losses,
            inputs, column, situations, span.learns,
        )  # fmt: skip


@kernel
def compute_cost(count: int, total: int) -> np.float32:
    """In nats, of a bit seen `count` times in `total`, by Krichevsky and Trofimov's estimate."""
    return _LOG_HALVES[U(2 * total + 2)] - _LOG_HALVES[U(2 * count + 1)]


@kernel
def _predict(
    symbols: Array, ages: Array, runs: Array, windows: Array, records: Array,
    cells: Array, counts: Array, edges: Array, masks: Array, losses: Array,
    inputs: Array, column: int, situations: Array, learns: bool,
) -> int:  # fmt: skip
    """`counts` are the halves of the `cells`."""
    levels, depths, touched = inputs.shape[1], len(masks), 0
    for index in range(len(symbols)):
        if learns and is_time_to_grow(ages[index]):
            for depth in range(depths):
                table = cells[edges[depth] : edges[depth + 1]]
                grow(table, ages[index], _CELLS_A_SYMBOL)
                masks[depth] = count_cells(ages[index], _CELLS_A_SYMBOL, len(table)) - 1
        if index % AHEAD == 0:
            for window in windows[index : index + AHEAD]:
                for depth in range(max(depths - 2, 0), depths):
                    touched += cells[U(edges[depth] + (window << levels & masks[depth]))]
        cut_off = max(depths - 1 - runs[index], 0)
        known, loss = U(depths - cut_off), losses[records[index]]
        for level in range(levels):
            node, bit = find_decision(symbols[index], level, levels)
            key, logits = windows[index] << levels | node, inputs[index, level, column:]
            situations[index, level], sign = cut_off << levels | node, np.float32(2 * bit - 1)
            for depth in range(known):
                place = U(2 * (edges[depth] + (key & masks[depth])) + bit)
                same, other = int(np.int64(counts[place])), int(np.int64(counts[place ^ U(1)]))
                odds = _LOG_HALVES[U(2 * same + 1)] - _LOG_HALVES[U(2 * other + 1)]
                logits[depth] = sign * odds
                if not learns:
                    continue
                loss[depth] += compute_cost(same, same + other)
                if same + other == _FULL:
                    same, counts[place ^ U(1)] = same // 2, other // 2
                counts[place] = same + 1
            # These contexts would reach across a gap.
            for depth in range(known, U(depths)):
                logits[depth] = 0
                loss[depth] += np.log(2)
    return touched
