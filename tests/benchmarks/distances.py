"""Distances between many records."""

import numpy as np
from scipy.spatial.distance import pdist

import entcli
from tests.benchmarks.race import Race


def races():
    rng = np.random.default_rng(0)
    shares = rng.dirichlet([50] * 4, 1000)
    codes = np.array([rng.choice(4, 10_000, p=p) for p in shares], np.int8)
    records = entcli.SymbolBatch.from_lengths(
        codes.ravel(), [10_000] * 1000, alphabet=tuple("ACGT")
    )
    strands = np.stack([codes, 3 - codes[:, ::-1]], axis=1).astype(int)
    words = sum(4**place * strands[..., place : 9997 + place] for place in range(4))
    counts = np.array([np.bincount(each.ravel(), minlength=256) for each in words], float)
    named = records.with_labels(record=np.arange(1000).astype(str))
    yield Race(
        "`divergence`, 1,000 records of 10 kb",
        "`scipy.spatial.distance.pdist` on ready counts",
        5,
        lambda: entcli.run("divergence", named)["distance"],
        lambda: pdist(counts, "jensenshannon"),
        lambda ours, theirs: np.allclose(ours, theirs / np.sqrt(np.log(2))),
    )
