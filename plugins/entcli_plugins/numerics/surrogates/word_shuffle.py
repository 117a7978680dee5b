"""Shuffling that keeps the count of every word of k letters.

The sequence is a walk through the graph of its words of k − 1 letters, and every walk that takes
each edge once has the same counts. One is drawn uniformly: a random tree of last exits by Wilson's
algorithm, and all other exits in random order.
"""

import numpy as np

from entcli import Array, kernel

U = np.uint64


def shuffle_words(codes: Array, k: int, rng: np.random.Generator) -> Array:
    """Each stretch between gaps is shuffled on its own."""
    result = codes.copy()
    edges = np.flatnonzero(np.diff(codes >= 0, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2).tolist():
        if stop - start > k:
            own = codes[start:stop]
            result[start + k - 1 : stop] = own[k - 1 :][_walk(own, k, rng)]
    return result


def _walk(codes: Array, k: int, rng: np.random.Generator) -> Array:
    """The edges in a new order. Edge i leads from the word at i to the word at i + 1."""
    nodes, kinds, size = np.zeros(len(codes) - k + 2, np.int64), 1, int(codes.max()) + 1
    for place in range(k - 1):
        nodes, kinds = nodes * size + codes[place:][: len(nodes)], kinds * size
        if kinds > len(nodes):
            distinct, nodes = np.unique(nodes, return_inverse=True)
            kinds = len(distinct)
    exits = nodes[:-1].astype(np.min_scalar_type(kinds)).argsort(kind="stable")
    firsts = np.r_[0, np.bincount(nodes[:-1], minlength=kinds).cumsum()]
    walk = np.empty(len(exits), np.int64)
    state = rng.integers(2**64, size=1, dtype=U)
    _draw_walk(nodes, firsts, exits, state, np.zeros(kinds, bool), np.empty(kinds, np.int64), walk)
    return walk


@kernel
def _draw_walk(
    nodes: Array,
    firsts: Array,
    exits: Array,
    state: Array,
    in_tree: Array,
    chosen: Array,
    walk: Array,
) -> None:
    in_tree[nodes[-1]] = True
    for start in nodes:
        node = start
        while not in_tree[node]:
            chosen[node] = firsts[node] + _draw_below(firsts[node + 1] - firsts[node], state)
            node = nodes[exits[chosen[node]] + 1]
        node = start
        while not in_tree[node]:
            in_tree[node], node = True, nodes[exits[chosen[node]] + 1]
    for node in range(len(chosen)):
        free = exits[firsts[node] : firsts[node + 1]]
        for last in range(len(free) - 1, 0, -1):
            is_tree_exit = last == len(free) - 1 and node != nodes[-1]
            other = chosen[node] - firsts[node] if is_tree_exit else _draw_below(last + 1, state)
            free[last], free[other] = free[other], free[last]
    node = nodes[0]
    for step in range(len(walk)):
        walk[step] = exits[firsts[node]]
        firsts[node] += 1
        node = nodes[walk[step] + 1]


@kernel
def _draw_below(bound: int, state: Array) -> int:
    """A random number from SplitMix64. How many the tree needs is not known beforehand."""
    state[0] += U(0x9E3779B97F4A7C15)
    mixed = (state[0] ^ state[0] >> U(30)) * U(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> U(27)) * U(0x94D049BB133111EB)
    return int(((mixed ^ mixed >> U(31)) >> U(11)) * 2.0**-53 * bound)
