"""The sweeps of fuzzy entropy, against the sum over every pair."""

import numpy as np
import pytest

import entcli
from entcli_plugins.numerics.templates.similarity import sum_similarities
from tests import oracles
from tests.samples import random_series


def sum_over_pairs(values, tolerance, m, delay):
    rows, sums = oracles.templates(values, m + 1, delay), []
    for own in (rows[:, :m], rows):
        own = own - own[:, :1]
        steps = [np.subtract.outer(column, column) for column in own.T]
        distances = abs(steps - np.mean(steps, axis=0)).max(axis=0)[np.triu_indices(len(own), 1)]
        with np.errstate(over="ignore"):
            sums.append(np.exp(-distances / tolerance).sum())
    return [*sums, len(rows)]


def assert_sums(rows, tolerance, m, delay=1, error=1e-12):
    found = sum_similarities(rows, np.full(len(rows), float(tolerance)), m, delay, 1)
    expected = [sum_over_pairs(row, tolerance, m, delay) for row in rows]
    np.testing.assert_allclose(found.T, expected, rtol=error, atol=1e-305)


@pytest.mark.parametrize("m", [1, 2])
@pytest.mark.parametrize("ties", [False, True])
def test_ties_and_gaps(rng, m, ties):
    for length in 9, 34, 35, 300:
        rows = np.array([random_series(rng, length, ties, gaps) for gaps in (0, 0.1)])
        assert_sums(rows, rng.choice([0.05, 0.2, 1]), m, rng.integers(1, 4))


@pytest.mark.parametrize("step", [1, 0.1, 1 / 3])
def test_pairs_on_the_boundary_of_two_cases_count_once(rng, step):
    assert_sums(step * rng.integers(3, size=(1, 300)) + 0.7, step, 2)


@pytest.mark.parametrize("m", [1, 2])
@pytest.mark.parametrize("tolerance", [1e-300, 1e-4, 1e-3, 1e-2, 1e6, 1e300])
def test_tiny_and_huge_tolerances(rng, m, tolerance):
    # A distance of 1e4 tolerances has only twelve digits after the point.
    assert_sums(rng.normal(size=(1, 200)), tolerance, m, error=1e-10)


@pytest.mark.parametrize("distance", [255, 257, 513, 690])
def test_a_sum_of_one_distant_pair_does_not_underflow(distance):
    assert_sums(np.array([[0, 0, 0, 1.5 * distance], [0, 1.5 * distance, 0, 0]]), 1, 2)


@pytest.mark.parametrize("m", [1, 2])
@pytest.mark.parametrize("outlier", [1e3, -1e17, 1e300])
def test_outliers_and_offsets_leave_the_rest_undisturbed(rng, m, outlier):
    values = random_series(rng, 200, ties=True)
    assert_sums(values[None] + 1e13, 0.2, m)
    values[[20, 90]] = outlier, 3 * outlier
    assert_sums(values[None], 0.2, m)


@pytest.mark.parametrize("unit", [2.0**-1040, 2.0**1020])
def test_the_units_play_no_part(unit):
    values = np.random.default_rng(0).integers(-15, 16, 200)
    found, expected = (entcli.run("fuzzy", values * each, tolerance=2 * each) for each in (unit, 1))
    assert found["fuzzy"] == pytest.approx(expected["fuzzy"], rel=1e-14)


def test_a_tolerance_of_zero_counts_the_equal_templates():
    rows = np.array([[1.0, 2, 4, 5, 7, 8, 8]])
    assert sum_similarities(rows, np.zeros(1), 2, 1, 1).ravel().tolist() == [4, 2, 5]


def test_a_long_series_is_the_same_on_any_threads_and_backwards():
    values = random_series(np.random.default_rng(1), 100_000, ties=True)
    one, two = (entcli.run("fuzzy", values, threads=threads)["fuzzy"] for threads in (1, 2))
    assert one == two
    forwards, backwards = (
        sum_similarities(each[None].copy(), np.ones(1), 2, 1, 1)[1]
        for each in (values, values[::-1])
    )
    assert forwards == pytest.approx(backwards, rel=1e-11)
