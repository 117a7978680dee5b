"""Shuffling that keeps the count of every word of k letters.

The sequence is a walk through the graph of its words of k − 1 letters, and every walk that takes
each edge once has the same counts. One is drawn uniformly: a random tree of last exits by Wilson's
algorithm, and all other exits in random order.
"""

import numpy as np

from entcli import Array, Batch, draw_bits, kernel
from entcli_plugins.numerics.common.copying import copy_values
from entcli_plugins.numerics.surrogates.copies import Draw

U = np.uint64


def prepare_word_shuffle(records: Batch, k: int) -> Draw:
    """Each stretch between gaps is shuffled on its own, as a graph apart from the others."""
    lengths = records.lengths
    codes = np.insert(records.concatenate_values(records.values), lengths.cumsum(), -1)
    codes = np.append(codes, np.full(k, -1, codes.dtype))
    starts = np.append(0, (lengths + 1).cumsum())
    # Edge i leads from the word at i to the word at i + 1, unless it touches a gap.
    gaps_before = np.append(0, (codes < 0).cumsum())
    edges = np.flatnonzero(gaps_before[k:] == gaps_before[:-k])
    nodes, kinds = _number_words(codes.clip(min=0), k - 1, gaps_before)
    firsts = np.append(0, np.bincount(nodes[edges], minlength=kinds).cumsum())
    exits = np.empty_like(edges)
    _list_exits(nodes, edges, firsts.copy(), exits)
    is_end = np.zeros(kinds, bool)
    is_end[nodes[edges[np.diff(edges, append=-1) != 1] + 1]] = True
    first_edges = edges.searchsorted(starts)

    def draw(streams: Array) -> Array:
        copies = np.empty(lengths.sum() * streams.shape[1], codes.dtype)
        chosen, unused = np.empty((2, kinds), np.int64)
        _shuffle_words(
            codes, starts, k, nodes, edges, first_edges, firsts, exits, is_end, streams,
            np.empty_like(exits), np.empty_like(is_end), chosen, unused, copies,
        )  # fmt: skip
        return copies

    return draw


def _number_words(codes: Array, length: int, stretches: Array) -> tuple[Array, int]:
    """A number for the word at each place, of its stretch alone, and a bound on the numbers."""
    nodes = stretches[: len(codes) - length + 1]
    kinds, size = int(nodes[-1]) + 1, int(codes.max()) + 1
    for place in range(length):
        nodes, kinds = nodes * size + codes[place:][: len(nodes)], kinds * size
        if kinds > len(nodes):
            distinct, nodes = np.unique(nodes, return_inverse=True)
            kinds = len(distinct)
    return nodes, kinds


@kernel
def _list_exits(nodes: Array, edges: Array, unused: Array, exits: Array) -> None:
    for edge in edges:
        exits[unused[nodes[edge]]] = edge
        unused[nodes[edge]] += 1


@kernel
def _shuffle_words(
    codes: Array, starts: Array, k: int, nodes: Array, edges: Array, first_edges: Array,
    firsts: Array, exits: Array, is_end: Array, streams: Array,
    order: Array, in_tree: Array, chosen: Array, unused: Array, copies: Array,
) -> None:  # fmt: skip
    """The nodes of a record have a range of numbers to themselves, and so have their exits."""
    for record in range(len(streams)):
        start, length = starts[record], starts[record + 1] - starts[record] - 1
        first, last = first_edges[record], first_edges[record + 1]
        own, low, high = edges[first:last], len(chosen), 0
        for edge in own:
            low = min(low, nodes[edge], nodes[edge + 1])
            high = max(high, nodes[edge] + 1, nodes[edge + 1] + 1)
        for stream in streams[record]:
            state = stream[:1]
            state[0] = draw_bits(stream)
            for node in range(low, high):
                in_tree[node], chosen[node], unused[node] = is_end[node], -1, firsts[node]
            copy_values(exits[first:last], order[first:last])
            copy_values(codes[start : start + length], copies)
            _draw_last_exits(nodes, firsts, exits, state, in_tree, chosen, own)
            _shuffle_exits(firsts[low:], chosen[low:high], state, order)
            _walk(codes[k - 1 :], nodes, own, order, unused, copies, k - 1 - start)
            copies = copies[length:]


@kernel
def _draw_last_exits(
    nodes: Array,
    firsts: Array,
    exits: Array,
    state: Array,
    in_tree: Array,
    chosen: Array,
    edges: Array,
) -> None:
    for edge in edges:
        node = nodes[edge]
        while not in_tree[node]:
            chosen[node] = firsts[node] + _draw_below(firsts[node + 1] - firsts[node], state)
            node = nodes[exits[chosen[node]] + 1]
        node = nodes[edge]
        while not in_tree[node]:
            in_tree[node], node = True, nodes[exits[chosen[node]] + 1]


@kernel
def _shuffle_exits(firsts: Array, chosen: Array, state: Array, exits: Array) -> None:
    """A node's chosen exit, if it has one, goes last."""
    for node in range(len(chosen)):
        free = exits[firsts[node] : firsts[node + 1]]
        for last in range(len(free) - 1, 0, -1):
            is_tree_exit = last == len(free) - 1 and chosen[node] >= 0
            other = chosen[node] - firsts[node] if is_tree_exit else _draw_below(last + 1, state)
            free[last], free[other] = free[other], free[last]


@kernel
def _walk(
    letters: Array, nodes: Array, edges: Array, exits: Array, unused: Array, copy: Array, shift: int
) -> None:
    node = 0
    for step in range(len(edges)):
        if step == 0 or edges[step] != edges[step - 1] + 1:
            node = nodes[edges[step]]
        taken = exits[unused[node]]
        unused[node] += 1
        copy[edges[step] + shift], node = letters[taken], nodes[taken + 1]


@kernel
def _draw_below(bound: int, state: Array) -> int:
    """A random number from SplitMix64. How many the tree needs is not known beforehand."""
    state[0] += U(0x9E3779B97F4A7C15)
    mixed = (state[0] ^ state[0] >> U(30)) * U(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> U(27)) * U(0x94D049BB133111EB)
    return int(((mixed ^ mixed >> U(31)) >> U(11)) * 2.0**-53 * bound)
