"""Distances between many records."""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist

import entcli
from tests.benchmarks.inputs import folder, record, shell
from tests.benchmarks.race import Race


@cache
def write_bacteria():
    """Ten genomes of 3 Mb, and 10 Mb of fragments of 2,000 bases, each named after its genome.

    The genomes are E. coli and B. subtilis with the bases renamed, so that all ten differ and each
    has real genes and repeats. The fragments are from the next 1 Mb.
    """
    spellings = ["ACGT", "AGCT", "CATG", "ACTG", "GCAT"]
    kinds = [(name, spelling) for name in ("ecoli", "bsubtilis") for spelling in spellings]
    fragments = []
    for number, (name, spelling) in enumerate(kinds):
        codes = record("fasta", name).values[:4_000_000]
        bases = np.frombuffer(spelling.encode(), np.uint8)[codes]
        Path(folder().name, f"genome{number}.fa").write_bytes(b">x\n%b\n" % bases[:3_000_000].data)
        rows = bases[3_000_000:].reshape(-1, 2000)
        fragments += [b">genome%d\n%b\n" % (number, row.data) for row in rows]
    Path(folder().name, "fragments.fa").write_bytes(b"".join(fragments))
    return f"{folder().name}/fragments.fa", f"{folder().name}/genome?.fa"


def classify_fragments():
    return shell("entcli cross-entropy {} --against {} --nearest".format(*write_bacteria()))


def is_mostly_right(table):
    return np.mean([len(set(row.split("\t")[:2])) == 1 for row in table.splitlines()[1:]]) > 0.9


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
    yield Race(
        "`cross-entropy`, 10 Mb of fragments against 10 bacteria",
        "`hybrid` of those bacteria",
        0.25,
        classify_fragments,
        lambda: shell(f"entcli hybrid {write_bacteria()[1]}"),
        lambda ours, theirs: is_mostly_right(ours) and theirs.count("\tok") == 10,
    )
