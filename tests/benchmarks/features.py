"""Races of multifractal DFA and of segmentation."""

import time

import numpy as np
from MFDFA import MFDFA

import entcli
from tests.benchmarks.inputs import noise, record
from tests.benchmarks.race import Race

LENGTH = 10**6
# MFDFA lays boxes from both ends, which are the same boxes where their size divides the length.
SIZES = np.array([size for size in range(10, LENGTH // 4 + 1) if LENGTH % size == 0])
# It leaves out q = 0.
ORDERS = np.array([q for q in range(-5, 6) if q])
SEGMENT_SECONDS = 0.2


def races():
    yield Race(
        "`dfa -q`, 1e6 points, 10 orders",
        "`MFDFA.MFDFA`",
        5,
        lambda: entcli.run("dfa", noise(LENGTH), sizes=SIZES, q=ORDERS)["F"],
        lambda: MFDFA(noise(LENGTH), SIZES, q=ORDERS)[1],
        lambda ours, theirs: np.allclose(ours, theirs.T.ravel(), rtol=1e-6),
    )
    yield Race(
        "`segment`, E. coli",
        f"a limit of {SEGMENT_SECONDS} s",
        1,
        lambda: entcli.run("segment", record("fasta", "ecoli")),
        lambda: time.sleep(SEGMENT_SECONDS),
        lambda ours, _: len(ours) > 1 and sum(map(len, ours)) == len(record("fasta", "ecoli")),
    )
