import numpy as np
import pytest

from entcli_plugins.numerics.common.deviations import compute_deviations
from entcli_plugins.numerics.common.sorting import sort_with_order
from entcli_plugins.numerics.templates import matches
from entcli_plugins.numerics.templates.matches import Templates, count_matches
from tests import oracles
from tests.samples import random_series


def assert_matches(rows, tolerance, m, delay=1, circular=False):
    counts, _ = count_matches(rows, np.full(len(rows), tolerance), Templates(m, delay, circular))
    for values, own in zip(rows, counts, strict=True):
        for found, length in zip(own, (m, m + 1), strict=True):
            expected = oracles.matches(values, length, tolerance, delay, circular)
            assert sorted(found[found > 0]) == sorted(expected)


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("gaps", [0, 0.05])
def test_short_series_equal_brute_force(rng, ties, gaps):
    for length in (4, 7, 64, 256, 257, 600):
        rows = np.array([random_series(rng, length, ties, gaps) for _ in range(3)])
        m, delay, circular = rng.integers(1, 7), rng.integers(1, 4), rng.random() < 0.3
        # 0.3 is not a multiple of 0.1 in binary, so ties fall on both sides of the tolerance.
        assert_matches(rows, rng.choice([0, 0.1, 0.3, 1, 100]), m, delay, circular and length > 20)


@pytest.mark.parametrize("length", [2048, 2049, 8192, 8193])
def test_both_sides_of_each_switch(length):
    rng = np.random.default_rng(length)
    assert_matches(rng.integers(6, size=(1, length)).astype(float), 1.0, 2)


def test_long_series_equal_brute_force(rng):
    values = random_series(rng, 8500, ties=rng.random() < 0.5, gaps=0.01)
    assert_matches(values[None], 0.3, rng.integers(1, 5), rng.integers(1, 3), rng.random() < 0.5)


@pytest.mark.parametrize("m", [1, 2, 4])
def test_the_grid_and_the_tiles_equal_brute_force(rng, monkeypatch, m):
    monkeypatch.setattr(matches, "_MANY_CANDIDATES", 0)
    values = random_series(rng, rng.integers(8193, 9300), ties=rng.random() < 0.5, gaps=0.01)
    assert_matches(values[None], rng.choice([0.3, 2]), m, rng.integers(1, 3), rng.random() < 0.5)


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("length", [2**15, 150_001])
@pytest.mark.parametrize("least_m", [1, 3])
def test_the_grid_and_the_tiles_equal_the_plain_method(rng, monkeypatch, length, whole, least_m):
    values = random_series(rng, length, ties=rng.random() < 0.5, gaps=rng.choice([0, 0.1]))
    rows = (np.nancumsum(values) / 99 + 0 * values if rng.random() < 0.4 else values)[None]
    shape = Templates(least_m + rng.integers(2), rng.choice([1, 7]), rng.random() < 0.5, whole)
    counts = []
    for threshold in (0, np.inf):
        monkeypatch.setattr(matches, "_MANY_CANDIDATES", threshold)
        counts.append(count_matches(rows, np.array([0.4]), shape)[0])
    assert np.array_equal(*counts)


@pytest.mark.parametrize("length", [1, 5000, 2**16, 300_000])
def test_sorting_by_buckets(rng, length):
    values = random_series(rng, length, ties=rng.random() < 0.5, gaps=rng.choice([0, 0.6]))
    ordered, order = sort_with_order(values)
    assert np.array_equal(ordered, np.sort(np.fmin(values, np.inf)))
    assert np.array_equal(np.fmin(values, np.inf)[order], ordered)
    assert np.array_equal(np.sort(order), np.arange(length))


@pytest.mark.parametrize(("m", "delay", "circular"), [(1, 1, False), (3, 2, True), (45, 1, False)])
def test_series_in_which_only_equal_values_match(m, delay, circular):
    rng = np.random.default_rng(m)
    values = np.tile(rng.choice([0, 0.1, 5, 9, np.nan], 2100, p=[0.4, 0.3, 0.2, 0.095, 0.005]), 4)
    assert_matches(values[None], 0.5, m, delay, circular)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_deviations(rng, scale):
    rows = np.array([random_series(rng, 500, gaps=0.1) for _ in range(3)])
    assert compute_deviations(rows * scale, 1) / scale == pytest.approx(
        np.nanstd(rows, 1, ddof=1), 1e-14
    )
