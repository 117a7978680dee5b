"""Filtering reads, as whole processes."""

import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from tests.benchmarks.inputs import folder, shell
from tests.benchmarks.race import Race

READS, LENGTH = 10**6, 150


@cache
def reads_file():
    """Random reads, of which every tenth is a repeat of two bases."""
    rng = np.random.default_rng(1)
    bases = np.frombuffer(b"ACGT", np.uint8)[rng.integers(4, size=(READS, LENGTH), dtype=np.uint8)]
    bases[::10] = np.tile(bases[::10, :2], LENGTH // 2)
    path = Path(folder().name, "reads.fq")
    with path.open("wb") as file:
        for number, read in enumerate(bases):
            file.write(b"@read%d 1:N:0\n%b\n+\n%b\n" % (number, read.tobytes(), b"I" * LENGTH))
    return path


def run_filter(line):
    """The size of what it kept."""
    if not shutil.which("bbduk.sh"):
        pytest.skip("bbduk.sh is not installed")
    kept = reads_file().with_name("kept.fq")
    shell(line.format(reads_file(), kept))
    return kept.stat().st_size


def races():
    yield Race(
        "the read filter, 1e6 reads of 150 bases, as a whole process",
        "`bbduk.sh entropy=0.5`",
        2,
        lambda: run_filter("entcli block {} --lengths 3 --where 'block_entropy > 4' -o {}"),
        lambda: run_filter("bbduk.sh in={} out={} entropy=0.5 overwrite=true 2>&1"),
        lambda ours, theirs: ours == theirs,
    )
