"""A few of the hardest cells of the study in the benchmarks, and the statuses that guard it."""

import numpy as np
import pytest

import entcli
from entcli_plugins.mappings.iaaft import iaaft
from entcli_plugins.mappings.phase import phase
from tests.benchmarks import surrogates as study
from tests.data import real


@pytest.mark.parametrize(
    ("null", "process", "correlation", "gaps", "most"),
    [
        ("phase", "AR", 0.99, (0, 1), 0.08),
        ("phase", "AR", 0.9, (0.05, 1), 0.08),
        ("phase", "rounded AR", 0.9, (0.05, 10), 0.08),
        ("iaaft", "exp of AR", 0.9, (0.05, 10), 0.1),
        ("shuffle --block 16", "blocks of AR", 0.99, (0.2, 60), 0.08),
        ("shuffle --words 2", "binary chain", 0, (0.05, 10), 0.08),
    ],
)
def test_a_true_null_is_seldom_rejected(null, process, correlation, gaps, most):
    tested, rejected = study.run_cell(null, process, correlation, 300, gaps)
    assert (tested > study.RECORDS / 2).all()
    assert (rejected <= most * tested).all()


@pytest.mark.parametrize("null", ["phase", "iaaft"])
def test_a_noisy_logistic_map_is_rejected(null):
    _, rejected = study.run_cell(null, "logistic", 0.3, 300, (0.05, 1), records=20)
    assert (rejected[:2] >= 19).all()


def test_stopping_early_decides_as_all_the_surrogates_do(rng):
    rows = np.array([study.draw_logistic(rng, 200, noise=1) for _ in range(40)])
    null = study.NULLS["phase"]
    _, rejected = study.find_rejections(null, rows, seed=1)
    for index, (row, own) in enumerate(zip(rows, study.measure(rows), strict=True)):
        found = study.measure(null.draw(row, entcli.Chance(1, 39, (index,))))
        assert np.array_equal(rejected[index], (found < own).all(0) | (found > own).all(0))
    assert 0 < rejected.sum() < rejected.size


@pytest.mark.parametrize("length", [1000, 5000])
def test_too_few_correlation_times(rng, length):
    slow, fast = (np.exp(study.draw_autoregression(rng, length, each)) for each in (0.99, 0.9))
    assert iaaft.null_status(entcli.Series(slow)) == "too few correlation times"
    assert iaaft.null_status(entcli.Series(fast)) == phase.null_status(entcli.Series(slow)) == "ok"


@pytest.mark.parametrize("mapping", [phase, iaaft])
def test_gaps_that_leave_no_neighbours(rng, mapping):
    values = study.draw_autoregression(rng, 600, 0.9)
    values[::2] = np.nan
    assert mapping.null_status(entcli.Series(values)) == "too many gaps"


def test_values_too_coarse_for_random_phases(rng):
    signs = entcli.Series(np.sign(study.draw_autoregression(rng, 600, 0.9)))
    assert phase.null_status(signs) == "coarse values"
    assert len(set(entcli.run("phase", signs, seed=1)[0].values)) == 600


@pytest.mark.parametrize("name", ["rr_nsr001.txt", "rr_nsr004"])
@pytest.mark.parametrize(("mapping", "least"), [(phase, 0.9), (iaaft, 0.6)])
def test_most_windows_of_heartbeats_get_a_p(name, mapping, least):
    windows = entcli.run("window", entcli.run("numbers", real(name), rr="s"), size="5min")
    assert np.mean([mapping.null_status(window) == "ok" for window in windows]) > least
