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
