"""The benchmark's inputs, made or read once."""

import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import entcli
from tests.data import ROOT, real


@cache
def noise(length):
    return np.random.default_rng(1).normal(size=length)


@cache
def walk(length):
    return noise(length).cumsum()


@cache
def random_symbols(size, length):
    return np.random.default_rng(1).integers(size, size=length)


@cache
def record(source, name):
    return entcli.run(source, real(name))[0]


@cache
def folder():
    return tempfile.TemporaryDirectory()


@cache
def fasta_file(length, records=1):
    """Random bases in lines of 80, with a tenth of each record a run of N."""
    path = Path(folder().name, f"{length}x{records}.fa")
    lines = np.full((length // 80, 81), ord("\n"), np.uint8)
    codes = np.random.default_rng(1).integers(4, size=(len(lines), 80), dtype=np.uint8)
    lines[:, :80] = np.frombuffer(b"ACGT", np.uint8)[codes]
    lines[: len(lines) // 10, :80] = ord("N")
    with path.open("wb") as file:
        for number in range(records):
            file.writelines([b">chr%d\n" % number, lines.data])
    return path


@cache
def numbers_file(length):
    path = Path(folder().name, f"{length}.csv")
    pl.DataFrame({"x": noise(length)}).write_csv(path)
    return path


@cache
def npy_file(length):
    path = Path(folder().name, f"{length}.npy")
    np.save(path, noise(length))
    return path


def shell(line, **variables):
    """The output of a line of bash, with this environment's commands first on the path."""
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", line],
        env=os.environ | variables,
        cwd=ROOT,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return done.stdout
