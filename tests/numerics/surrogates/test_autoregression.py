from types import SimpleNamespace

import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.signal import lfilter

from entcli_plugins.numerics.surrogates.autoregression import Autoregression
from tests.benchmarks.surrogates import add_gaps


def draw_oscillation(rng, length):
    return lfilter([1], [1, -1.5, 0.8], rng.normal(size=length + 100))[100:]


def compute_covariances(model, length):
    """Of the stationary process that the model's highest order stands for."""
    response = lfilter([1], model.filters[-1], np.eye(1, 4000)[0])
    return toeplitz([response[lag:] @ response[: 4000 - lag] for lag in range(length)])


@pytest.mark.parametrize("length", [20_000, 100_000])
@pytest.mark.parametrize("gaps", [(0, 1), (0.1, 1), (0.2, 30)])
def test_the_fit_finds_the_process(rng, length, gaps):
    values = add_gaps(rng, draw_oscillation(rng, length), *gaps)
    model = Autoregression.fit(values, 16, penalty=15)
    assert model.filters[-1] * model.error == pytest.approx([1, -1.5, 0.8], abs=0.02)
    assert model.error == pytest.approx(1, abs=0.04)
    assert model.measure_memory(length) == pytest.approx(-4 / np.log(0.8), rel=0.25)


@pytest.mark.parametrize("places", [[0, 1, 5, 39], [3], range(10, 30), range(0, 40, 2), range(40)])
def test_the_gaps_are_drawn_from_their_conditional_law(rng, places):
    model = Autoregression.fit(draw_oscillation(rng, 2000), 5, penalty=0)
    values, gaps = draw_oscillation(rng, 40), np.isin(np.arange(40), places)
    values[gaps] = np.nan
    covariances = compute_covariances(model, 40)
    across = covariances[gaps][:, ~gaps]
    weights = across @ np.linalg.inv(covariances[~gaps][:, ~gaps])

    def fill(noise):
        filled = model.fill_gaps(values, SimpleNamespace(standard_normal=lambda _: noise))
        assert np.array_equal(filled[~gaps], values[~gaps])
        return filled[gaps]

    mean = fill(np.zeros(len(places)))
    responses = np.array([fill(noise) - mean for noise in np.eye(len(places))])
    assert mean == pytest.approx(weights @ values[~gaps])
    expected = covariances[gaps][:, gaps] - weights @ across.T
    assert responses.T @ responses == pytest.approx(expected, abs=1e-9)


def test_a_long_gap_in_a_smooth_signal_keeps_its_digits(rng):
    wave = np.sin(np.arange(4000) / 9)
    values = np.where(abs(np.arange(4000) - 2000) < 100, np.nan, wave)
    filled = Autoregression.fit(values, 16, penalty=8).fill_gaps(values, rng)
    assert filled == pytest.approx(wave, abs=1e-3)
