"""Sources whose entropy rate is known. Each takes a generator and a length, and gives both."""

from functools import partial

import numpy as np

import entcli
from tests.samples import alphabet

DNA = tuple("ACGT")


def as_symbols(codes, size):
    return entcli.Symbols(codes, DNA if size == 4 else alphabet(size))


def mutate(rng, codes, size, redrawn):
    is_redrawn = rng.random(codes.shape) < redrawn
    return np.where(is_redrawn, rng.integers(size, size=codes.shape), codes)


def entropy_of_mutation(size, redrawn):
    kept, other = 1 - redrawn + redrawn / size, redrawn / size
    return -kept * np.log2(kept) - (size - 1) * other * np.log2(other)


def independent(rng, length, size):
    return as_symbols(rng.integers(size, size=length), size), np.log2(size)


def markov(rng, length, size, order):
    table = rng.dirichlet(np.full(size, 0.5), size**order)
    rows, codes, context, bits = table.cumsum(axis=1).tolist(), [], 0, 0.0
    for draw in rng.random(length).tolist():
        codes.append(sum(edge < draw for edge in rows[context][:-1]))
        bits -= np.log2(table[context, codes[-1]])
        context = (context * size + codes[-1]) % len(table)
    return as_symbols(np.array(codes), size), bits / length


def copying(rng, length, size, lag, redrawn):
    """Each symbol is a noisy copy of that `lag` back: an additive chain with one term."""
    rows = [rng.integers(size, size=lag)]
    while len(rows) * lag < length:
        rows.append(mutate(rng, rows[-1], size, redrawn))
    rate = np.interp(lag / length, [0, 1], [entropy_of_mutation(size, redrawn), np.log2(size)])
    return as_symbols(np.concatenate(rows)[:length], size), rate


def tandem(rng, length, size, period, redrawn):
    codes = mutate(rng, np.resize(rng.integers(size, size=period), length), size, redrawn)
    return as_symbols(codes, size), entropy_of_mutation(size, redrawn)


def duplicate(rng, length, inverted):
    half = rng.integers(4, size=length // 2)
    return as_symbols(np.r_[half, 3 - half[::-1] if inverted else half], 4), 1.0


def interspersed(rng, length):
    """Each 600 bases hold a mutated copy of one element of 300, anywhere and on either strand."""
    rows, element = rng.integers(4, size=(length // 600, 600)), rng.integers(4, size=300)
    for row in rows:
        copy = mutate(rng, element, 4, 0.1)
        row[rng.integers(300) :][:300] = copy if rng.random() < 0.5 else 3 - copy[::-1]
    return as_symbols(rows.ravel(), 4), 1 + entropy_of_mutation(4, 0.1) / 2 + np.log2(600) / 600


def genes(rng, length):
    """Runs of 100 uneven codons, on either strand, with up to two bases between them."""
    usage = rng.dirichlet(np.full(64, 0.5))
    codons = rng.choice(64, (length // 301, 100), p=usage)
    bases = (codons[..., np.newaxis] >> [4, 2, 0] & 3).reshape(-1, 300)
    parts = [
        np.r_[gene if rng.random() < 0.5 else 3 - gene[::-1], rng.integers(4, size=rng.integers(3))]
        for gene in bases
    ]
    codes = np.concatenate(parts)
    bits = -np.log2(usage[codons]).sum() + len(bases) * np.log2(6) + 2 * (len(codes) - bases.size)
    return as_symbols(codes, 4), bits / len(codes)


SOURCES = {
    "independent bases": partial(independent, size=4),
    "Markov, order 5": partial(markov, size=4, order=5),
    "Markov, 20 symbols": partial(markov, size=20, order=1),
    "a copy from 171 back": partial(copying, size=4, lag=171, redrawn=0.1),
    "a copy from 5,000 back": partial(copying, size=4, lag=5000, redrawn=0.2),
    "tandem repeat": partial(tandem, size=4, period=171, redrawn=0.3),
    "tandem repeat of bits": partial(tandem, size=2, period=20, redrawn=0.1),
    "tandem repeat, 20 symbols": partial(tandem, size=20, period=11, redrawn=0.2),
    "interspersed repeats": interspersed,
    "duplicate": partial(duplicate, inverted=False),
    "inverted duplicate": partial(duplicate, inverted=True),
    "genes": genes,
}
