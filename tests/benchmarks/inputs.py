"""The benchmark's inputs, made or read once."""

from functools import cache

import numpy as np

import entcli
from tests.data import real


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
