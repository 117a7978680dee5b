"""Races on the standard measures."""

from functools import cache, partial

import antropy
import neurokit2
import numpy as np
import pydivsufsort

import entcli
from tests.benchmarks.inputs import noise, random_symbols, record, walk
from tests.benchmarks.race import Race
from tests.benchmarks.series import close

WINDOWS = 10_000
BOXES = np.unique(np.floor(4 * 1.2 ** np.arange(56)).astype(int))


def race(job, peer, target, command, data, theirs, **options):
    def ours():
        table = entcli.run(command, data(), **options)
        return table[table.main[0]]

    return Race(f"`{command}`, {job}", peer, target, ours, lambda: theirs(data()), close)


def windows_race(command, peer, target):
    def ours():
        return entcli.run(command, entcli.run("window", noise(300 * WINDOWS), size=300))[command]

    return Race(
        f"`window then {command}`, 10,000 windows of 300 points",
        f"a loop of `antropy.{peer.__name__}`",
        target,
        ours,
        lambda: list(map(peer, noise(300 * WINDOWS).reshape(WINDOWS, 300))),
        close,
    )


def multiscale_by_antropy(values):
    coarse = (values[: len(values) // s * s].reshape(-1, s).mean(axis=1) for s in range(1, 21))
    return [antropy.sample_entropy(each, tolerance=0.2 * values.std()) for each in coarse]


def fuzzy_by_neurokit(values):
    return neurokit2.entropy_fuzzy(values, dimension=2)[0]


@cache
def ready_words():
    """The words of four letters, with 256 for one that touches a gap."""
    codes = record("fasta", "drosophila").values.astype(int)
    codes[codes < 0] = 256
    return np.minimum(
        sum(codes[place : len(codes) - 3 + place] << 2 * place for place in range(4)), 256
    )


def entropies_by_bincount():
    words, found = ready_words(), []
    for start in range(0, len(words) - 996, 100):
        counts = np.bincount(words[start : start + 997])[:256]
        shares = counts[counts > 0] / counts.sum()
        found.append(-shares @ np.log2(shares))
    return found


def races():
    sampen, long = antropy.sample_entropy, partial(noise, 10**5)
    yield race("1e5 points of noise", "`antropy.sample_entropy`", 150, "sampen", long, sampen)
    wander = partial(walk, 10**5)
    yield race(
        "1e5 points of a random walk", "`antropy.sample_entropy`", 150, "sampen", wander, sampen
    )
    yield windows_race("apen", antropy.app_entropy, 30)
    yield windows_race("sampen", sampen, 6)
    yield race(
        "20 scales, 1e5 points",
        "a loop of `antropy.sample_entropy`",
        100,
        "multiscale",
        long,
        multiscale_by_antropy,
    )
    yield race(
        "1e4 points",
        "`neurokit2.entropy_fuzzy`",
        300,
        "fuzzy",
        partial(noise, 10**4),
        fuzzy_by_neurokit,
        ddof=1,
    )
    yield Race(
        "`fuzzy`, 1e6 points",
        "`neurokit2.entropy_fuzzy` of 1e4",
        1,
        lambda: entcli.run("fuzzy", noise(10**6), ddof=1)["fuzzy"],
        lambda: fuzzy_by_neurokit(noise(10**4)),
        # Two lengths of the same noise agree only up to chance.
        lambda ours, theirs: abs(ours - theirs) < 0.02,
    )
    for m, target in (3, 4), (6, 3):
        yield race(
            f"order {m}, 1e6 points",
            "`antropy.perm_entropy`",
            target,
            "permutation",
            partial(noise, 10**6),
            partial(antropy.perm_entropy, order=m),
            m=m,
        )
    yield race(
        "1e6 points, the same boxes",
        "`antropy.detrended_fluctuation`",
        5,
        "dfa",
        partial(noise, 10**6),
        antropy.detrended_fluctuation,
        sizes=BOXES,
        summary=True,
    )
    bits = cache(lambda: random_symbols(2, 10**6).astype(np.uint8))
    yield race(
        "1e6 bits", "`pydivsufsort`", 2, "lempel-ziv", bits, pydivsufsort.lempel_ziv_complexity
    )
    yield Race(
        "`window then block --lengths 4`, 1 kb every 100 bases of fly 2R",
        "a loop of `np.bincount` on ready words",
        10,
        lambda: entcli.run(
            "block",
            entcli.run("window", record("fasta", "drosophila"), size=1000, step=100),
            lengths=4,
        )["block_entropy"],
        entropies_by_bincount,
        close,
    )
