import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.signal import lfilter

import entcli
from entcli_plugins.numerics.common.random import draw_normals
from entcli_plugins.numerics.surrogates.autoregression import Autoregressions, build_filters
from entcli_plugins.numerics.surrogates.filling import fill_gaps
from entcli_plugins.numerics.surrogates.values import make_batch_of_one
from tests.benchmarks.surrogates import add_gaps


def draw_oscillation(rng, length):
    return lfilter([1], [1, -1.5, 0.8], rng.normal(size=length + 100))[100:]


def fit(values, highest_order, penalty):
    return Autoregressions.fit(make_batch_of_one(values), highest_order, np.full(1, float(penalty)))


def find_filter(model):
    filters = model.allocate_filters()
    build_filters(model.deviations[0], model.reflections[0], model.orders[0], filters)
    return filters[-1]


def make_streams(count):
    return entcli.Chance(1).streams(np.arange(count))[:, 0]


def fill(model, values, count):
    rows = np.tile(values, (count, 1))
    records = entcli.SeriesBatch.from_lengths(rows.ravel(), [len(values)] * count)
    fill_gaps(records, model.select(np.zeros(count, int)), make_streams(count), len(values))
    return rows


def compute_covariances(model, length):
    """Of the stationary process that the model's highest order stands for."""
    response = lfilter([1], find_filter(model), np.eye(1, 4000)[0])
    return toeplitz([response[lag:] @ response[: 4000 - lag] for lag in range(length)])


@pytest.mark.parametrize("length", [20_000, 100_000])
@pytest.mark.parametrize("gaps", [(0, 1), (0.1, 1), (0.2, 30)])
def test_the_fit_finds_the_process(rng, length, gaps):
    values = add_gaps(rng, draw_oscillation(rng, length), *gaps)
    model = fit(values, 16, penalty=15)
    assert find_filter(model) * model.errors == pytest.approx([1, -1.5, 0.8], abs=0.02)
    assert model.errors == pytest.approx(1, abs=0.04)
    assert model.measure_memories(np.array([length])) == pytest.approx(-4 / np.log(0.8), rel=0.25)


@pytest.mark.parametrize("places", [[0, 1, 5, 39], [3], range(10, 30), range(0, 40, 2), range(40)])
def test_the_gaps_are_drawn_from_their_conditional_law(rng, places):
    model = fit(draw_oscillation(rng, 2000), 5, penalty=0)
    values, gaps = draw_oscillation(rng, 40), np.isin(np.arange(40), places)
    values[gaps] = np.nan
    covariances = compute_covariances(model, 40)
    across = covariances[gaps][:, ~gaps]
    weights = across @ np.linalg.inv(covariances[~gaps][:, ~gaps])

    filled, noise = fill(model, values, 100), np.empty((100, len(places)))
    assert (filled[:, ~gaps] == values[~gaps]).all()
    for stream, row in zip(make_streams(100), noise, strict=True):
        draw_normals(stream, row)
    # The draws are linear in the noise.
    terms = np.linalg.lstsq(np.column_stack([np.ones(100), noise]), filled[:, gaps])[0]
    mean, responses = terms[0], terms[1:]
    assert mean == pytest.approx(weights @ values[~gaps])
    expected = covariances[gaps][:, gaps] - weights @ across.T
    assert responses.T @ responses == pytest.approx(expected, abs=1e-9)


def test_a_long_gap_in_a_smooth_signal_keeps_its_digits(rng):
    wave = np.sin(np.arange(4000) / 9)
    values = np.where(abs(np.arange(4000) - 2000) < 100, np.nan, wave)
    filled = fill(fit(values, 16, penalty=8), values, 1)[0]
    assert filled == pytest.approx(wave, abs=1e-3)
