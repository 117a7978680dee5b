"""Shuffling that keeps the count of every word of k letters.

The sequence is a walk through the graph of its words of k − 1 letters, and every walk that takes
each edge once has the same counts. One is drawn uniformly: a random tree of last exits by Wilson's
algorithm, and all other exits in random order.
"""

from collections.abc import Callable

import numpy as np

from entcli import Array, kernel

U = np.uint64


def prepare_word_shuffle(codes: Array, k: int) -> Callable[["np.random.Generator"], Array]:
    """Each stretch between gaps is shuffled on its own, as a graph apart from the others."""
    # Edge i leads from the word at i to the word at i + 1, unless it touches a gap.
    gaps_before = np.append(0, (codes < 0).cumsum())
    edges = np.flatnonzero(gaps_before[k:] == gaps_before[:-k])
    if not len(edges):
        return lambda _: codes
    nodes, kinds = _number_words(codes.clip(min=0), k - 1, gaps_before)
    exits = edges[nodes[edges].astype(np.min_scalar_type(kinds)).argsort(kind="stable")]
    firsts = np.append(0, np.bincount(nodes[edges], minlength=kinds).cumsum())
    is_end = np.zeros(kinds, bool)
    is_end[nodes[edges[np.diff(edges, append=-1) != 1] + 1]] = True

    def draw(rng: "np.random.Generator") -> Array:
        state, order, shuffled = rng.integers(2**64, size=1, dtype=U), exits.copy(), codes.copy()
        chosen = np.full(kinds, -1)
        _draw_last_exits(nodes, firsts, exits, state, is_end.copy(), chosen, edges)
        _shuffle_exits(firsts, chosen, state, order)
        _walk(codes[k - 1 :], nodes, edges, order, firsts.copy(), shuffled[k - 1 :])
        return shuffled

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
    letters: Array, nodes: Array, edges: Array, exits: Array, unused: Array, shuffled: Array
) -> None:
    node = 0
    for step in range(len(edges)):
        if step == 0 or edges[step] != edges[step - 1] + 1:
            node = nodes[edges[step]]
        taken = exits[unused[node]]
        unused[node] += 1
        shuffled[edges[step]], node = letters[taken], nodes[taken + 1]


@kernel
def _draw_below(bound: int, state: Array) -> int:
    """A random number from SplitMix64. How many the tree needs is not known beforehand."""
    state[0] += U(0x9E3779B97F4A7C15)
    mixed = (state[0] ^ state[0] >> U(30)) * U(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> U(27)) * U(0x94D049BB133111EB)
    return int(((mixed ^ mixed >> U(31)) >> U(11)) * 2.0**-53 * bound)
