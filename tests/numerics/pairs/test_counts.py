import numpy as np
import pytest

from entcli_plugins.numerics.pairs import pair_kernels
from entcli_plugins.numerics.pairs.counts import count_pairs
from entcli_plugins.numerics.symbols.frequencies import count_symbols
from tests import oracles
from tests.samples import batch_of, random_symbols

METHODS = [
    pair_kernels.count_directly,
    pair_kernels.count_by_bit_planes,
    pair_kernels.count_by_transforms,
]


def counted(records, lags, pooled=False):
    batch = batch_of(records, pooled)
    return count_pairs(batch, count_symbols(batch), lags)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_each_method_equals_brute_force(rng, method, gaps):
    for length in (2, 63, 64, 65, 1025, int(rng.integers(2000, 70_000))):
        size, lags = int(rng.choice([1, 2, 4, 7])), int(rng.integers(1, min(length, 700)))
        codes = random_symbols(rng, length, size, gaps).values
        assert np.array_equal(method(codes, size, lags), oracles.pair_counts(codes, size, lags))


@pytest.mark.parametrize("method", METHODS)
def test_pairs_that_cross_from_piece_to_piece(method):
    codes = random_symbols(np.random.default_rng(0), 2_300_001, 3, gaps=0.01).values
    assert np.array_equal(method(codes, 3, 66), oracles.pair_counts(codes, 3, 66))


@pytest.mark.parametrize("gaps", [0, 0.05])
@pytest.mark.parametrize("size", [2, 4, 27, 200])
def test_records_alone_and_pooled(rng, size, gaps):
    records = [random_symbols(rng, length, size, gaps) for length in (0, 1, 9, 300, 30_000, 5000)]
    expected = np.array([oracles.pair_counts(each.values, size, 40) for each in records])
    alone = counted(records, 40)
    own = np.ix_(range(6), range(40), alone.symbols[0], alone.symbols[0])
    assert np.array_equal(alone.pairs, expected[own])
    pooled = counted(records[:3], 40, pooled=True) + counted(records[3:], 40, pooled=True)
    assert np.array_equal(pooled.pairs[0], expected[own].sum(axis=0))
    assert np.array_equal(pooled.places[0], alone.places.sum(axis=0))


def test_counts_do_not_saturate():
    record = random_symbols(np.random.default_rng(0), 70_000, 1)
    assert counted([record], 69_999).pairs.ravel().tolist() == list(range(69_999, 0, -1))
