"""`marginal` and `higuchi`."""

import numpy as np
import pytest

import entcli
from tests.samples import random_series


def test_marginal_equals_the_definition(rng):
    values = np.array([random_series(rng, 30, gaps=0.1) + 1e6 for _ in range(12)])
    values[0, 20:] = np.nan
    table = entcli.run("marginal", [values[0, :20], *values[1:]])
    variances = np.nanvar(values, axis=0, ddof=1)
    assert table["mean"] == pytest.approx(np.nanmean(values, axis=0), rel=1e-14)
    assert table["variance"] == pytest.approx(variances, rel=1e-8)
    assert table["entropy"] == pytest.approx(
        np.log2(np.sqrt(variances * 2 * np.pi * np.e)), abs=1e-8
    )


def test_marginal_keeps_sweeps_apart_and_survives_a_pipe(shell):
    source = "entcli fibm --alpha 0.25,0.75 -n 100 --replicates 3000 --seed 1"
    rows = shell(f"{source} then marginal").rows
    assert rows == shell(f"{source} | entcli marginal").rows
    found = [float(row["variance"]) for row in rows if row["time"] == "1.0"]
    assert found == pytest.approx([0.8115, 0.4736], rel=0.08)


def test_marginal_refuses_records_at_different_times(cli):
    assert cli("fibm --alpha 0.5 --replicates 9 then decimate --random then marginal").fails(
        1, "same times"
    )


@pytest.mark.parametrize("gaps", [0, 0.05])
def test_higuchi_equals_the_definition(rng, gaps):
    values = random_series(rng, int(rng.integers(400, 999)), gaps=gaps)
    lags = np.arange(1, rng.choice([4, 11, 70]))
    steps = [[abs(np.diff(values[offset::k])) for offset in range(k)] for k in lags]
    lengths = [
        np.mean([np.nanmean(x) for x in own if np.isfinite(x).any()]) / len(own) ** 2
        for own in steps
    ]
    expected = -np.polyfit(np.log(lags), np.log(lengths), 1)[0]
    assert entcli.run("higuchi", values, max_lag=lags[-1])["higuchi"][0] == pytest.approx(expected)


def test_higuchi_of_fibm():
    table = entcli.run("higuchi", entcli.run("fibm", alpha="0:0.3:0.1,0.7:1:0.1", n=1e5, seed=1))
    assert table["higuchi"] == pytest.approx(np.maximum(1, 1.5 - table["alpha"]), abs=0.03)


def test_higuchi_says_why():
    assert entcli.run("higuchi", [np.ones(50), np.arange(9.0)])["status"].tolist() == [
        "no length",
        "too short",
    ]
