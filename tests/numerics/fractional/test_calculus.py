from math import gamma

import numpy as np
import pytest

import entcli


def error(command, alpha, power, steps):
    time = np.linspace(0, 2, steps + 1)
    (found,) = entcli.run(command, entcli.Series(time**power, time), alpha=alpha)
    order = alpha if command == "integrate" else -alpha
    expected = gamma(power + 1) / gamma(power + 1 + order) * time[1:] ** (power + order)
    return abs(found.values[1:] - expected).max()


@pytest.mark.parametrize("alpha", [0, 0.1, 0.5, 0.9, 1])
def test_straight_lines_are_exact(alpha):
    assert error("integrate", alpha, 0, 50) < 1e-13
    assert error("integrate", alpha, 1, 200_000) < 1e-11
    assert error("differentiate", alpha, 1, 50) < 1e-13


@pytest.mark.parametrize("alpha", [0.3, 0.5, 0.9, 1])
@pytest.mark.parametrize("power", [2, 3.5])
def test_the_order_of_accuracy(alpha, power):
    for command, order in (("integrate", 2), ("differentiate", 2 - alpha)):
        gain = error(command, alpha, power, 2000) / error(command, alpha, power, 4000)
        assert np.log2(gain) == pytest.approx(order, abs=0.06)


def test_what_follows_a_gap_is_a_gap():
    (found,) = entcli.run("integrate", [np.nan, 1, 1, 1, np.nan, 1], alpha=1, dt=0.5)
    np.testing.assert_allclose(found.values, [np.nan, 0, 0.5, 1, np.nan, np.nan])


def test_uneven_times_are_refused():
    with pytest.raises(entcli.DataError, match="--dt"):
        entcli.run("integrate", entcli.Series([1, 2, 3], time=[0, 1, 5]), alpha=0.5)


def sum_directly(values, order, places):
    ages, rises = np.arange(len(values), dtype=np.longdouble), np.diff(values.astype(np.longdouble))
    weights = np.diff(ages ** (np.longdouble(order) + 1)) / gamma(order + 2)
    level = values[0] / gamma(order + 1) if order > 0 else 0
    return [float(rises[:n][::-1] @ weights[:n] + level * n**order) for n in places]


@pytest.mark.parametrize("order", [1e-9, 0.02, 0.5, 0.97, 1, -1e-9, -0.3, -0.999])
def test_the_modes_equal_the_direct_sum(rng, order):
    values, places = rng.normal(size=20_000).cumsum(), [*range(1, 140), 1000, 19_999]
    (found,) = entcli.run("integrate" if order > 0 else "differentiate", values, alpha=abs(order))
    expected = sum_directly(values, order, places)
    assert found.values[places] == pytest.approx(expected, rel=1e-11, abs=1e-11)


@pytest.mark.parametrize("command", ["integrate", "differentiate"])
def test_a_result_depends_on_its_own_past_alone(rng, command):
    values = rng.normal(size=400)
    values[300], time = 1e200, np.arange(400) / 8
    stops = np.r_[0, 1, 31, 32, 33, 64, 65, 299, 400]
    batch = entcli.SeriesBatch(values=values, time=time, starts=0 * stops, stops=stops, labels={})
    *_, whole = found = entcli.run(command, batch, alpha=0.4)
    for record in found:
        np.testing.assert_array_equal(record.values, whole.values[: len(record)])
