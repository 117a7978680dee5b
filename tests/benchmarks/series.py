"""Races on series."""

from functools import partial

import antropy
import numpy as np

import entcli
from tests.benchmarks.inputs import noise, record, walk
from tests.benchmarks.race import Race


def close(ours, theirs):
    return np.allclose(ours, theirs, rtol=0, atol=1e-10)


def apen_race(name, series, target):
    return Race(
        f"`apen`, {name}",
        "`antropy.app_entropy`",
        target,
        lambda: entcli.run("apen", series())["apen"],
        lambda: antropy.app_entropy(series()),
        close,
    )


def races():
    yield apen_race("1e5 points of noise", partial(noise, 10**5), 100)
    yield apen_race("1e5 points of a random walk", partial(walk, 10**5), 100)
    yield apen_race("rr_nsr001", lambda: record("numbers", "rr_nsr001.txt").values, 100)
    yield apen_race("1e3 points of noise", partial(noise, 10**3), 10)
    yield Race(
        "`apen`, 1e6 points of noise",
        "`antropy.app_entropy` of 1e5",
        2,
        lambda: entcli.run("apen", noise(10**6))["apen"],
        lambda: antropy.app_entropy(noise(10**5)),
        # Two lengths of the same noise agree only up to the estimator's bias.
        lambda ours, theirs: abs(ours - theirs) < 0.02,
    )
