"""Races on fractionally integrated processes."""

import subprocess
import sys
from functools import cache, partial

import antropy
import numpy as np
from scipy import signal, special

import entcli
from tests.benchmarks.race import Race
from tests.oracles import fibm_covariance

ALPHA, DT = 0.3, 0.01
EXPERIMENT = "fiou --alpha 0.1:0.9:0.1 -n 300 --replicates 1000 --seed 1"


def path(source, steps):
    return entcli.run(source, alpha=ALPHA, n=steps, seed=1)[0].values


def by_cholesky(steps):
    factor = np.linalg.cholesky(fibm_covariance(ALPHA, DT * np.arange(1, steps + 1)))
    return factor @ np.random.default_rng(1).normal(size=steps)


@cache
def midpoint_kernel(mu, steps):
    lags = DT * (np.arange(steps) + 0.5)
    return lags**ALPHA * special.hyp1f1(1, ALPHA + 1, -mu * lags) / special.gamma(ALPHA + 1)


def by_one_convolution(mu, steps):
    noise = np.random.default_rng(1).normal(0, DT**0.5, steps)
    return signal.fftconvolve(noise, midpoint_kernel(mu, steps))[:steps]


def equally_rough(ours, theirs):
    """Paths of different noise share only their law: here, the size of second differences."""
    first, second = (np.diff(each[::4], 2).std() for each in (ours, theirs))
    return abs(first / second - 1) < 0.1


def experiment():
    line = f"{EXPERIMENT} then apen -r 0.1 --ddof 1 --mean"
    text = subprocess.check_output([sys.executable, "-m", "entcli", *line.split()], text=True)
    header, *rows = (row.split("\t") for row in text.splitlines())
    return np.array([float(row[header.index("apen")]) for row in rows])


@cache
def ready_paths():
    paths = entcli.run("fiou", alpha="0.1:0.9:0.1", n=300, replicates=1000, seed=1)
    return [each.values for each in paths]


def races():
    yield Race(
        "`fibm`, 3,000 points",
        "closed-form covariance, then Cholesky",
        100,
        partial(path, "fibm", 3000),
        partial(by_cholesky, 3000),
        equally_rough,
    )
    for source, mu in (("fibm", 0), ("fiou", 1)):
        yield Race(
            f"`{source}`, 2²⁰ points",
            "noise and one `fftconvolve` with a ready kernel",
            0.5,
            partial(path, source, 2**20),
            partial(by_one_convolution, mu, 2**20),
            equally_rough,
        )
    yield Race(
        "`fiou then apen --mean`, 9,000 paths, as a whole process",
        "a loop of `antropy.app_entropy` on ready paths",
        5,
        experiment,
        lambda: [antropy.app_entropy(x, tolerance=0.1 * x.std(ddof=1)) for x in ready_paths()],
        lambda ours, theirs: abs(ours - np.reshape(theirs, (9, -1)).mean(axis=1)).max() < 1e-10,
    )
