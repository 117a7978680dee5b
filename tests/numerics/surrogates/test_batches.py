"""Random mappings of many records at once."""

import numpy as np
import pytest
from scipy.stats import kstest

import entcli
from entcli.plugin import mapping as core
from entcli_plugins.mappings.phase import phase
from entcli_plugins.mappings.shift import shift
from entcli_plugins.mappings.shuffle import shuffle
from entcli_plugins.numerics.common.random import draw_normals
from entcli_plugins.numerics.common.stacks import Stacks
from entcli_plugins.numerics.surrogates.grid import find_grids
from tests.samples import random_series, random_symbols


def make_series(rng):
    lengths = [0, 1, 2, 3, 100, 100, 100, *rng.integers(300, size=40)]
    rows = [random_series(rng, n, ties=n % 3 == 0, gaps=rng.choice([0, 0.1])) for n in lengths]
    rows += [np.full(40, 0.1), np.full(5, np.nan), *rng.normal(size=(5, 90)).cumsum(axis=1)]
    values = np.concatenate(rows)
    return entcli.SeriesBatch.from_lengths(
        values, [*map(len, rows)], time=np.arange(len(values)) / 2
    )


def make_reads(rng):
    lengths = [0, 1, 2, 3, *rng.integers(200, size=40)]
    codes = random_symbols(rng, sum(lengths), 4, gaps=0.02).values
    return entcli.SymbolBatch.from_lengths(codes, lengths, alphabet=tuple("ACGT"))


def list_copies(mapping, batch, chance, position=0, **options):
    batches = mapping.entcli_map(batch, options | {"chance": chance}, position)
    return [record for each in batches for record in each]


@pytest.mark.parametrize(
    ("mapping", "make", "options"),
    [
        (phase, make_series, {}),
        (shift, make_series, {}),
        (shuffle, make_series, {}),
        (shuffle, make_reads, {"block": 7}),
        (shuffle, make_reads, {"words": 3}),
    ],
)
def test_a_copy_is_the_same_alone_and_among_others(rng, monkeypatch, mapping, make, options):
    monkeypatch.setattr(core, "_PIECE", 5000)
    batch = make(rng)
    together = list_copies(mapping, batch, entcli.Chance(5, 3), **options)
    assert len(together) == 3 * len(batch)
    for index, record in enumerate(batch):
        own, chance = batch.select(slice(index, index + 1)), entcli.Chance(5, first=2)
        (alone,) = list_copies(mapping, own, chance, index, **options)
        among = together[3 * index + 2]
        np.testing.assert_array_equal(among.values, alone.values)
        np.testing.assert_array_equal(getattr(among, "time", 0), getattr(record, "time", 0))


def test_shuffle_gives_the_order_that_numpy_does(rng):
    batch, chance = make_series(rng), entcli.Chance(7, 2, (3, 4))
    copies = iter(list_copies(shuffle, batch, chance, 10))
    for position, record in enumerate(batch, 10):
        for generator in chance.child(position):
            expected, known = record.values.copy(), ~np.isnan(record.values)
            expected[known] = generator.permutation(expected[known])
            np.testing.assert_array_equal(next(copies).values, expected)


@pytest.mark.parametrize("seed", [0, 1, 2**32, 2**64 + 5, 3**100])
@pytest.mark.parametrize("key", [(), (0,), (2**32 - 1, 2**40)])
def test_a_stream_has_the_bits_of_its_generator(seed, key):
    chance = entcli.Chance(seed, 3, key, first=4, position=2**32 - 1)
    for index, streams in enumerate(chance.streams(np.arange(2))):
        for stream, generator in zip(streams, chance.child(2**32 - 1 + index), strict=True):
            bits = [entcli.draw_bits(stream) for _ in range(20)]
            assert bits == generator.bit_generator.random_raw(20).tolist()


def test_normals_are_normal():
    normals = np.empty(20_001)
    draw_normals(entcli.Chance(1).streams(np.arange(1))[0, 0], normals)
    assert kstest(normals, "norm").pvalue > 0.01
    assert abs(np.corrcoef(normals[1:] ** 2, normals[:-1] ** 2)[0, 1]) < 0.03


def test_stacks_transform_each_row(rng):
    stacks = Stacks(rng.integers(12, size=60), spare=3)
    values = rng.normal(size=stacks.size)
    spectra = stacks.transform(values)
    back = stacks.invert(spectra)
    for start, length, (first, end) in zip(
        stacks.starts, stacks.lengths, stacks.edges, strict=True
    ):
        row = values[start : start + length]
        assert spectra[first:end] == pytest.approx(np.fft.rfft(row) if length else [])
        assert back[start : start + length] == pytest.approx(row)


def test_each_record_has_its_own_grid(rng):
    steps, lengths = rng.choice([0, 0.05, 0.125], 50), rng.integers(100, 600, 50)
    values, each = rng.normal(size=lengths.sum()) / 2, steps.repeat(lengths)
    values = np.where(each, each * np.rint(values / np.where(each, each, 1)), values)
    values[rng.random(len(values)) < 0.05] = np.nan
    grids = find_grids(entcli.SeriesBatch.from_lengths(values, lengths))
    assert grids.steps == pytest.approx(steps)
