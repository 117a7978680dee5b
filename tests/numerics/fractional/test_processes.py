import numpy as np
import pytest
from scipy import integrate, signal, special, stats

import entcli
from entcli_plugins.numerics.fractional.paths import Process
from entcli_plugins.numerics.fractional.response import compute_coefficients
from tests import oracles


def all_coefficients(alpha, mu, dt, steps):
    long, short = compute_coefficients(alpha, mu, dt, steps)
    return np.vstack([long, np.pad(short, [(0, 0), (0, steps - short.shape[1])])])


def implied_covariance(rows, first, second):
    return np.sum(rows[:, :first] * rows[:, second - first : second])


def paths(source, **options):
    return np.array([record.values for record in entcli.run(source, seed=1, **options)])


@pytest.mark.parametrize("alpha", [0, 1e-6, 0.01, 0.3, 0.5, 0.99, 1 - 1e-6, 1])
@pytest.mark.parametrize("rate", [0, 1e-7, 1e-4, 0.01, 1, 8, 30, 1e4])
def test_the_implied_covariance_matches_quadrature(alpha, rate):
    dt, places = 0.01, [1, 2, 3, 31, 33, 1000, 40_000, 100_000]
    rows = all_coefficients(alpha, rate / dt, dt, places[-1])
    assert len(rows) <= 9
    for first in places:
        for second in (place for place in places if place >= first):
            expected = oracles.fiou_covariance(alpha, rate / dt, first * dt, second * dt)
            # At α = 0 a correlation dies out exponentially, and then has no digits to compare.
            floor = 1e-15 * implied_covariance(rows, first, first) * (alpha == 0)
            assert implied_covariance(rows, first, second) == pytest.approx(
                expected, rel=1e-9, abs=floor
            )


@pytest.mark.parametrize(
    ("alpha", "mu", "variance", "covariance"),
    [
        (0.25, 0, 0.81145898520, 1.08412570766),
        (0.5, 0, 0.63661977237, 1.06992454807),
        (0.75, 0, 0.47355439716, 0.97656665637),
        (0.25, 1, 0.34845607924, 0.24003096787),
        (0.5, 1, 0.28642292235, 0.29110038422),
        (0.75, 1, 0.22575755437, 0.30795649011),
    ],
)
def test_reference_covariances(alpha, mu, variance, covariance):
    rows = all_coefficients(alpha, mu, 0.01, 200)
    found = [implied_covariance(rows, 100, second) for second in (100, 200)]
    assert found == pytest.approx([variance, covariance], abs=2e-11)


@pytest.mark.parametrize("steps", [1, 33, 300, 100_001])
def test_a_path_is_its_noise_convolved(steps):
    rows = all_coefficients(0.3, 2.0, 0.01, steps)
    noise = np.random.default_rng(0).normal(size=(2, *rows.shape))

    def shape(drawn, span):
        drawn[:] = noise[..., span]

    found, _ = Process(0.3, 2.0, steps, 0.01).drive(np.random.default_rng(0).spawn(2), shape)
    expected = signal.fftconvolve(noise, rows[None], axes=2)[..., :steps].sum(axis=1)
    assert abs(found - expected).max() < 1e-12


def assert_law(samples, covariance, mean=0):
    """The paper's method makes paths from the Cholesky factor; undoing it leaves white noise."""
    white = np.linalg.solve(np.linalg.cholesky(covariance), (samples - mean).T)
    assert abs(np.cov(white) - np.eye(len(white))).max() < 6 / np.sqrt(len(samples))
    assert stats.kstest(white.ravel(), "norm").pvalue > 1e-4


@pytest.mark.parametrize("alpha", [0, 0.3, 1])
def test_fibm_against_cholesky(alpha):
    covariance = oracles.fibm_covariance(alpha, 0.01 * np.arange(1, 21))
    assert_law(paths("fibm", alpha=alpha, n=20, replicates=5000), covariance)
    assert_law(paths("gauss-markov", alpha=alpha, n=20, replicates=5000), covariance)


def fiou_law(alpha, mu, times):
    covariance = [
        [oracles.fiou_covariance(alpha, mu, *sorted((s, t))) for s in times] for t in times
    ]
    decay = oracles.fiou_response(alpha, mu, times)
    return np.array(covariance), times**alpha / special.gamma(alpha + 1), decay


@pytest.mark.parametrize("alpha", [0, 0.4])
def test_fiou_and_its_kin_against_cholesky(alpha):
    covariance, level, decay = fiou_law(alpha, 3, 0.05 * np.arange(1, 11))
    common = {"alpha": alpha, "n": 10, "dt": 0.05, "replicates": 5000}
    fiou = {"mu": 3, "sigma": 2, "beta": 5} | common
    assert_law(paths("fiou", initial=1, **fiou), 4 * covariance, 5 * level - 4 * decay)
    started = 4 * covariance + 4 / 6 * np.outer(decay, decay)
    assert_law(paths("fiou", stationary=True, **fiou), started, 5 * level)
    formulas = {"m": "5", "h1": "4/6 * exp(3*t)", "h2": "exp(-3*t)"}
    assert_law(paths("gauss-markov", **formulas, **common), started, 5 * level)
    cell = {"capacitance": 2, "conductance": 0.5, "rest": -4, "tau": 1 / 3, "current": 5}
    voltages = paths("neuron", initial=7, initial_current=1, **cell, **common)
    assert_law(voltages, (3 / 2) ** 2 * covariance, 7 + (3 * level - 4 * decay) / 2)


def test_the_neuron_follows_its_stimulus():
    (voltage,) = paths("neuron", alpha=0.6, tau=0.5, sigma=0, stimulus="sin(3*t)", n=200)
    expected, _ = integrate.quad(
        lambda s: oracles.fiou_response(0.6, 2, 2 - s) * 2 * np.sin(3 * s), 0, 2
    )
    assert voltage[-1] == pytest.approx(expected, abs=1e-7)


def test_one_seed_gives_every_alpha_the_same_noise():
    brownian, smooth = entcli.run("fibm", alpha=[0, 1], n=70_000, seed=1)
    assert smooth.time[[0, 6, -1]].tolist() == [0.01, 0.07, 700]
    assert np.corrcoef(np.diff(smooth.values), brownian.values[1:])[0, 1] > 0.999


@pytest.mark.parametrize("n", [300, 70_000])
def test_threads_and_the_number_of_replicates_change_nothing(n):
    few = paths("fiou", alpha=0.3, n=n, replicates=2, threads=1)
    assert np.array_equal(
        few, paths("fiou", alpha=0.3, n=n, replicates=3 + 10**5 // n, threads=3)[:2]
    )


@pytest.mark.parametrize(
    ("source", "n", "dt", "expected"),
    [
        ("fibm", 100, 0.01, [0.496, 0.478, 0.426, 0.286, 0.184, 0.117]),
        ("fibm", 300, 0.01, [0.659, 0.473, 0.328, 0.157, 0.089, 0.053]),
        ("fiou", 100, 0.01, [0.484, 0.498, 0.465, 0.337, 0.217, 0.146]),
        ("fiou", 300, 0.01, [0.796, 0.664, 0.501, 0.273, 0.161, 0.097]),
        ("fiou", 100, 0.1, [0.367, 0.415, 0.450, 0.466, 0.391, 0.300]),
    ],
)
def test_the_experiment_of_the_paper(cli, source, n, dt, expected):
    line = f"{source} --alpha 0.1,0.2,0.3:0.9:0.2 -n {n} --dt {dt} --replicates 1000 --seed 1"
    rows = cli(f"{line} then apen -r 0.1 --ddof 1 --mean").rows
    for row, value in zip(rows, expected, strict=True):
        assert float(row["apen"]) == pytest.approx(value, abs=0.005 + 3 * float(row["apen_se"]))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("fibm --alpha 0.5,1.1", "at most 1"),
        ("fibm --alpha 0.5 -n 10,1e13", "memory"),
        ("fiou --alpha 0.5 --mu 0 --stationary", "--mu"),
        ("gauss-markov --h1 sin(t)", "t = 1.58"),
        ("neuron --alpha 1 --stimulus x", "it knows t"),
    ],
)
def test_refused_before_any_work(cli, line, words):
    outcome = cli(line)
    assert outcome.fails(2, words)
    assert not outcome.out
